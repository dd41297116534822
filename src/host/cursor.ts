import type { CustomEntry, SessionEntry } from "@earendil-works/pi-coding-agent";
import { EMPTY_FOLD, type Fold, foldEntry, type JournalEntry, noteLostLine } from "../../machines/journal.ts";
import { REPORT_TOOL, withheldTools } from "../../machines/scope.ts";
import { currentPlanId, isClosedByModel, isInFlight, type State, waitsForProvider } from "../../machines/state.ts";
import { isJournalEntry, isMask } from "./entry-types.ts";
import type { Ledger, Meter, Unbilled } from "./ledger.ts";

/** What the session says at one entry. All of it can be read again from the entries. */
export interface Cursor {
	readonly fold: Fold;
	readonly meter: Meter | undefined;
	/** What a step withheld when pi last saved the tool set. pi restores that narrow set, so these are owed. */
	readonly owedTools: readonly string[];
	/** The set that pi last saved is a step's. pi can save it after a pause has already ended that step. */
	readonly savedStepsTools?: boolean;
	readonly stateAtCompaction: State | undefined;
	readonly hasMasks?: true;
	readonly unbilled?: Unbilled | undefined;
}

const START: Cursor = { fold: EMPTY_FOLD, meter: undefined, owedTools: [], stateAtCompaction: undefined };

export function advance(cursor: Cursor, entry: SessionEntry, ledger: Ledger): Cursor {
	if (isJournalEntry(entry)) return advanceJournal(cursor, entry, ledger);
	const role = entry.type === "message" ? entry.message.role : undefined;
	const earlier = role === "user" ? undefined : cursor.unbilled;
	const unbilled = role === "assistant" && !cursor.meter ? { entry, earlier } : earlier;
	const next = { ...cursor, unbilled, meter: ledger.book(cursor.meter, entry) };
	if (entry.type === "compaction") return { ...next, stateAtCompaction: cursor.fold.state };
	if (isMask(entry)) return { ...next, hasMasks: true };
	const [added, removed] = [toolsIn(entry, "toolsAdded"), toolsIn(entry, "toolsRemoved")];
	if (added.length + removed.length === 0) return next;
	const { state, damage } = cursor.fold;
	const savedStepsTools =
		added.includes(REPORT_TOOL) || (cursor.savedStepsTools === true && !removed.includes(REPORT_TOOL));
	const withheld = savedStepsTools ? state.execution.context.scope.withheld : withheldTools(state);
	if (!damage) return { ...next, savedStepsTools, owedTools: withheld };
	// With the journal in doubt, what pi saw taken away is the best record of it.
	return { ...next, savedStepsTools, owedTools: [...cursor.owedTools, ...removed] };
}

function advanceJournal(cursor: Cursor, entry: CustomEntry, ledger: Ledger): Cursor {
	const fold = foldEntry(cursor.fold, entry.id, entry.data);
	if (fold.damage?.lostEntries) return { ...cursor, fold, meter: undefined };
	for (const event of (entry.data as JournalEntry).events) {
		if (event.type === "budget.set" && event.plan) ledger.of(event.plan).cap = event.cap;
		if (event.type !== "plan.started" || event.kind !== "task") continue;
		if (cursor.meter?.isEpilogue) ledger.share(event.id, cursor.meter.planId);
		ledger.backdate(event.id, cursor.unbilled);
	}
	if (cursor.meter && !recordsInterruption(entry.data as JournalEntry)) ledger.clock(cursor.meter, entry);
	const stopped = cursor.meter && { planId: cursor.meter.planId, isEpilogue: isClosedByModel(fold.state) };
	const running = {
		planId: currentPlanId(fold.state),
		lastSeen: Date.parse(entry.timestamp),
		isWaiting: waitsForProvider(fold.state),
	};
	return isInFlight(fold.state)
		? { ...cursor, fold, meter: running, unbilled: undefined }
		: { ...cursor, fold, meter: stopped };
}

/** Such an entry is written when the session is next used, which can be days after the work stopped. */
function recordsInterruption({ events: [first] }: JournalEntry): boolean {
	return first?.type === "journal.restarted" || (!!first && "pause" in first && first.pause.reason === "interrupted");
}

function toolsIn(entry: SessionEntry, change: "toolsAdded" | "toolsRemoved"): string[] {
	const tools = entry.type === "message" && entry.message.role === "system" ? entry.message[change] : [];
	return tools?.map(({ name }) => name) ?? [];
}

/** Reads every branch, since spend is summed over all of them, and gives the cursor at the leaf. */
export function readTree(entries: readonly SessionEntry[], leafId: string | null, ledger: Ledger): Cursor {
	const lastChild = new Map(entries.map((entry) => [entry.parentId, entry.id]));
	const cursors = new Map<string | null, Cursor>([[null, START]]);
	let previous = START;
	for (const entry of entries) {
		// When the parent's line is lost, the sound part of the branch ends with the line before it.
		const parent = cursors.get(entry.parentId) ?? { ...previous, fold: noteLostLine(previous.fold, entry.id) };
		previous = advance(parent, entry, ledger);
		cursors.set(entry.id, previous);
		// Holding every past state would take memory that grows with the square of the plan.
		if (lastChild.get(entry.parentId) === entry.id && entry.parentId !== leafId) cursors.delete(entry.parentId);
	}
	return cursors.get(leafId) ?? START;
}
