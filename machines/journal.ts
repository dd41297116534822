import { Type } from "typebox";
import { Compile, type Validator } from "typebox/compile";
import { EVENT_SCHEMAS, type Event } from "./events.ts";
import { Id } from "./schemas.ts";
import { beginsPlan, evolve, INITIAL_STATE, isOpen, type State } from "./state.ts";

export const JOURNAL_FORMAT = 1;

/** One decision. `seq` counts from 1 along a branch. */
export interface JournalEntry {
	readonly format: number;
	readonly seq: number;
	readonly events: readonly Event[];
}

interface Damage {
	readonly detail: string;
	/** Entries are being ignored. Otherwise the session lost a line that was not ours. */
	readonly lostEntries: boolean;
}

/** A branch folded as far as it is sound. */
export interface Fold {
	readonly state: State;
	readonly seq: number;
	readonly lastEvents?: readonly Event[];
	readonly damage?: Damage;
}

export const EMPTY_FOLD: Fold = { state: INITIAL_STATE, seq: 0 };

const Envelope = Type.Object({
	format: Type.Literal(JOURNAL_FORMAT),
	seq: Id,
	events: Type.Array(Type.Object({ type: Type.String() }), { minItems: 1 }),
});

// Compiled on first use: a session without a plan should not pay for them.
let envelope: Validator<Record<never, never>, typeof Envelope> | undefined;
const validators = new Map<string, Validator>();

function validatorFor(type: string): Validator | undefined {
	const known = validators.get(type);
	if (known) return known;
	const schema = EVENT_SCHEMAS.find((candidate) => candidate.properties.type.const === type);
	return schema && validators.set(type, Compile(schema)).get(type);
}

function firstError(validator: Validator, value: unknown): string {
	const [error] = validator.Errors(value);
	return [error?.instancePath.slice(1), error?.message].join(" ").trim();
}

/** The entry, or what is wrong with it. */
export function readEntry(data: unknown): JournalEntry | string {
	const format = (data as { format?: unknown } | null | undefined)?.format;
	if (typeof format === "number" && format > JOURNAL_FORMAT) {
		return `has format ${format}, from a newer Waymark; upgrade to read it`;
	}
	envelope ??= Compile(Envelope);
	if (!envelope.Check(data)) return `is malformed: ${firstError(envelope, data)}`;
	for (const event of data.events) {
		const validator = validatorFor(event.type);
		if (!validator) return `has the unknown event ${event.type}`;
		if (!validator.Check(event as unknown)) return `has a malformed ${event.type}: ${firstError(validator, event)}`;
	}
	return data as JournalEntry;
}

/** Folds one stored entry. Never throws: what cannot be trusted is noted as damage and ignored. */
export function foldEntry(fold: Fold, id: string, data: unknown): Fold {
	const entry = readEntry(data);
	if (typeof entry === "string") return ignore(fold, `Journal entry ${id} ${entry}.`);
	const isRepeat = entry.seq === fold.seq && JSON.stringify(entry.events) === JSON.stringify(fold.lastEvents);
	if (isRepeat) return fold;
	const [first] = entry.events;
	const restarts = first?.type === "journal.restarted" && first.after === fold.seq;
	const follows = entry.seq === fold.seq + 1 && !fold.damage?.lostEntries;
	if (!restarts && !follows) {
		// A new plan owes nothing to what came before it, so damage cannot reach past its start.
		const fresh = entry.events.findIndex(beginsPlan);
		const state = fresh < 0 ? undefined : evolve(INITIAL_STATE, entry.events.slice(fresh))?.state;
		if (state) return { state, seq: entry.seq, lastEvents: entry.events };
		return ignore(fold, `Journal entry ${id} is number ${entry.seq}, where number ${fold.seq + 1} should be.`);
	}
	const state = evolve(fold.state, entry.events)?.state;
	if (!state) return ignore(fold, `Journal entry ${id} does not fit the entries before it.`);
	const damage = restarts || entry.events.some(beginsPlan) ? undefined : fold.damage;
	return { state, seq: entry.seq, lastEvents: entry.events, ...(damage && { damage }) };
}

/** The session file lost the line before entry `id`. */
export function noteLostLine(fold: Fold, id: string): Fold {
	const detail = `The session file lost the line before entry ${id}.`;
	return fold.damage?.lostEntries ? fold : { ...fold, damage: { detail, lostEntries: false } };
}

/** What the user must see before work goes on. A lost line of plain chat is none of our business. */
export function damageToReport(fold: Fold): string | undefined {
	return fold.damage && (fold.damage.lostEntries || isOpen(fold.state)) ? fold.damage.detail : undefined;
}

function ignore(fold: Fold, detail: string): Fold {
	return fold.damage?.lostEntries ? fold : { ...fold, damage: { detail, lostEntries: true } };
}
