import type { Event } from "../../../machines/events.ts";
import { EMPTY_FOLD, foldEntry } from "../../../machines/journal.ts";
import type { State } from "../../../machines/state.ts";

/** One journal entry, with the state in which it was decided. */
export interface Decision {
	readonly events: readonly Event[];
	readonly before: State["execution"];
}

/** What the journal knows of the last plan, and its state no longer shows. */
export interface History {
	/** The entries in which the user may have overruled something. */
	readonly decisions: readonly Decision[];
	/** The last checkpoint taken while the plan was open, other than the one that it began with. */
	readonly lastTree: string | undefined;
}

const USERS_EVENTS: ReadonlySet<Event["type"]> = new Set([
	"checks.accepted",
	"audit.accepted",
	"audit.reopened",
	"task.skipped",
	"task.reopened",
	"plan.resumed",
	"plan.abandoned",
	"program.edited",
	"restore.began",
]);

/** Folds the journal as the session does, so that a damaged or repeated entry counts for nothing here either. */
export function readHistory(entries: readonly { readonly id: string; readonly data?: unknown }[]): History {
	let fold = EMPTY_FOLD;
	let decisions: Decision[] = [];
	let lastTree: string | undefined;
	for (const { id, data } of entries) {
		const { state, lastEvents } = fold;
		fold = foldEntry(fold, id, data);
		const events = fold.lastEvents;
		if (!events || events === lastEvents) continue;
		const before = state.execution;
		if (events.some(({ type }) => type === "plan.started")) {
			decisions = [];
			lastTree = undefined;
			continue;
		}
		if (events.some(({ type }) => USERS_EVENTS.has(type))) decisions.push({ events, before });
		if (before.hasTag("open") && before.context.trees.atStart)
			lastTree = events.map(treeOf).findLast(Boolean) ?? lastTree;
	}
	return { decisions, lastTree };
}

function treeOf(event: Event): string | undefined {
	if (event.type === "restore.began") return event.restore.to;
	if (event.type === "checks.started") return treeOf(event.claim);
	if ("round" in event) return event.round?.files.tree;
	if ("fingerprint" in event) return /^[0-9a-f]{40,}/.exec(event.fingerprint ?? "")?.[0];
	return "tree" in event ? event.tree : undefined;
}
