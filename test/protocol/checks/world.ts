import { isOpen } from "../../../machines/state.ts";
import { Session } from "../session.ts";
import { assertPromisesKept } from "./invariants.ts";
import { NEW_LEDGER, note } from "./ledger.ts";

/** `broken` holds the checks that fail. The numbers count changes: to tests, to protected files, by the user, by work. */
const SOUND_FILES = { broken: [], lacksDeliverable: false, tests: 0, guarded: 0, byUser: 0, work: 0 };

/** A session, a workspace that stays as it is when the session goes back, and a ledger of what was seen on the branch. */
export class CheckedWorld {
	session = new Session();
	files = SOUND_FILES;
	ledger = NEW_LEDGER;
	points = [{ branch: [], ledger: NEW_LEDGER }];

	constructor({ maxAttempts = 3, hasCheckpoints = true } = {}) {
		Object.assign(this, { maxAttempts, hasCheckpoints });
	}

	get context() {
		return this.session.state.execution.context;
	}

	get phase() {
		const { state } = this.session;
		if (state.undo.matches("restoring")) return "restoring";
		if (state.planning.hasTag("open")) return "planning";
		if (!isOpen(state)) return this.session.status.state;
		const { value } = state.execution;
		return value.active ?? value.paused ?? value;
	}

	/** A checkpoint holds the files themselves. */
	get tree() {
		return this.hasCheckpoints ? JSON.stringify(this.files) : undefined;
	}

	get facts() {
		return { fingerprint: JSON.stringify(this.files), tree: this.tree, stamp: this.tree };
	}

	change(how) {
		this.files = { ...this.files, ...how };
	}

	/** Every input is held to the invariants. */
	send(input, budgetFacts) {
		const before = this.copy();
		const outcome = { ...this.session.dispatch(input, budgetFacts), input, before };
		if (!outcome.entry) return outcome;
		this.ledger = note(this, outcome);
		this.points = [...this.points, { branch: this.session.branch, ledger: this.ledger, tree: this.tree }];
		assertPromisesKept(this, outcome);
		return outcome;
	}

	open({ branch, ledger }) {
		this.session.open(branch);
		this.ledger = ledger;
	}

	reload() {
		this.session.open(this.session.branch);
	}

	copy() {
		return Object.assign(new this.constructor(), this, { session: this.session.copy() });
	}
}
