import { decide, present } from "../../machines/decide.ts";
import { EMPTY_FOLD, foldEntry, readEntry } from "../../machines/journal.ts";
import { isInFlight } from "../../machines/state.ts";
import { statusOf } from "../../machines/status.ts";

/** An entry as the session file holds it. */
export function store(id, data) {
	return { id, json: JSON.stringify(data) };
}

export function refold(branch) {
	return branch.reduce((fold, { id, json }) => foldEntry(fold, id, JSON.parse(json)), EMPTY_FOLD);
}

/** The host's loop without pi: a branch of stored entries, and whether a run is alive. It knows no kind of plan. */
export class Session {
	/** Never changed in place, so an earlier value is a point in the tree that `open` can return to. */
	branch = [];
	fold = EMPTY_FOLD;
	live = false;
	attended = true;
	#decisions = 0;

	get state() {
		return present(this.fold, this.live);
	}

	get status() {
		return statusOf(this.fold, this.live, 0);
	}

	dispatch(input, budgetFacts) {
		const facts = { live: this.live, attended: this.attended, freshId: `id${++this.#decisions}`, ...budgetFacts };
		const { refusal, entry, actions = [] } = decide(this.fold, input, facts);
		if (entry) {
			const stored = store(`entry${this.#decisions}`, entry);
			const read = readEntry(JSON.parse(stored.json));
			if (typeof read === "string") throw new Error(`${input.type} made an entry that ${read}.`);
			this.branch = [...this.branch, stored];
			this.fold = foldEntry(this.fold, stored.id, read);
			this.live = isInFlight(this.fold.state);
		}
		return { facts, refusal, entry, actions };
	}

	/** Dispatches inputs that must be accepted. */
	given(...inputs) {
		for (const input of inputs) {
			const { refusal } = this.dispatch(input);
			if (refusal !== undefined) throw new Error(`${input.type} was refused: ${refusal}`);
		}
		return this;
	}

	/** A restart, a fork or a move in the tree: nothing survives but the entries. */
	open(branch) {
		this.branch = branch;
		this.fold = refold(branch);
		this.live = false;
		return this;
	}

	/** For trying something out without disturbing this session. */
	copy() {
		const copy = Object.assign(new Session(), this);
		copy.#decisions = this.#decisions;
		return copy;
	}
}
