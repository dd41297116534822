import { expect, test } from "vitest";
import { JOURNAL_FORMAT } from "../../../machines/journal.ts";
import { Session, store } from "../session.ts";
import { viewOf } from "./view.ts";

const MAX_INPUT_LENGTH = 100;

function show(value) {
	const json = JSON.stringify(value) ?? "none";
	return json.replace(/([{,])"(\w+)":/g, "$1$2:").replace(/(.)\1{40,}/g, (run, letter) => `${letter}×${run.length}`);
}

function showTyped({ type, ...fields }) {
	return `${type} ${show(fields)}`.replace(/ \{\}$/, "");
}

function* changes(before, after, path = []) {
	if (before === after) return;
	if (typeof before !== "object" || typeof after !== "object" || !before || !after || before.length > after.length) {
		return yield `${path.join(".")} = ${show(after)}`;
	}
	for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
		yield* changes(before[key], after[key], [...path, key]);
	}
}

/** Plays a history, and writes down the parts that matter. An input may be a function of the session. */
class Transcript {
	session = new Session();
	lines = [];
	/** Budget facts for the decisions to come. */
	facts = {};

	/** Inputs that must be accepted, and are not written down. */
	given(...inputs) {
		for (const input of inputs)
			expect(this.session.dispatch(this.#resolve(input), this.facts).refusal).toBeUndefined();
		return this;
	}

	/** Writes down each input, then its refusal, or else its events (+), its actions (!) and what changed. */
	when(...inputs) {
		for (const each of inputs) {
			const input = this.#resolve(each);
			this.#write(showTyped(input), () => {
				const { refusal, entry, actions } = this.session.dispatch(input, this.facts);
				if (refusal !== undefined) return [`refused: ${refusal}`];
				return [
					...(entry?.events ?? []).map((event) => `+ ${showTyped(event)}`),
					...actions.map(({ type, params }) => `! ${showTyped({ ...params, type })}`),
				];
			});
		}
		return this;
	}

	/** Tries each input from here, and stays here. */
	either(...inputs) {
		for (const input of inputs) this.aside().when(input);
		return this;
	}

	/** A copy to go on with, which writes to the same transcript. */
	aside() {
		return Object.assign(new Transcript(), this, { session: this.session.copy() });
	}

	/** A restart, with this data stored after the last entry if there is any. */
	reopen(...data) {
		const { session } = this;
		const added = data.map((each, at) => store(`stored${at + 1}`, each));
		const heading = [
			"reopen",
			...data.map((each) => (each?.events?.length ? each.events.map(showTyped) : show(each))),
		];
		this.#write(heading.join(" "), () => void session.open([...session.branch, ...added]));
		return this;
	}

	/** Writes down whether the machines would take each event from a stored journal, where `decide` has no say. */
	stored(...events) {
		for (const event of events) {
			const { session } = this.aside();
			const entry = { format: JOURNAL_FORMAT, seq: session.fold.seq + 1, events: [event] };
			const { damage } = session.open([...session.branch, store("stored", entry)]).fold;
			this.lines.push(`> stored ${showTyped(event)}`, `  ${damage?.detail ?? "It fits."}`);
		}
		return this;
	}

	/** Writes down what a selector makes of the state. */
	note(label, select) {
		this.lines.push(`? ${label} = ${show(select(this.session.state))}`);
		return this;
	}

	#resolve(input) {
		return typeof input === "function" ? input(this.session) : input;
	}

	#write(heading, act) {
		const before = viewOf(this.session);
		const outcome = [...(act() ?? []), ...changes(before, viewOf(this.session))];
		const cut = heading.length > MAX_INPUT_LENGTH ? `${heading.slice(0, MAX_INPUT_LENGTH)}…` : heading;
		this.lines.push(`> ${cut}`, ...outcome.map((line) => `  ${line.replaceAll("\n", "\n    ")}`));
	}
}

/** A test whose expectation is the stored transcript. `npm test -- transcripts --update` rewrites it, for review. */
export function transcript(title, play) {
	test(title, () => {
		const played = new Transcript();
		play(played);
		expect(played.lines).not.toEqual([]);
		expect(played.lines.join("\n")).toMatchSnapshot();
	});
}
