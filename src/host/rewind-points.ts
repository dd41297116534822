import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Event } from "../../machines/events.ts";
import type { Execution } from "../../machines/execution-context.ts";
import { nextMove } from "../../machines/graph.ts";
import { taskById } from "../../machines/plan.ts";
import { noSuchTask } from "../../machines/plan-rules.ts";
import { awaitedTask } from "../../machines/steps.ts";
import { eventsOf } from "./journal.ts";

/** An entry of the conversation, and the checkpoint that goes with it. */
export interface Point {
	readonly leaf: SessionEntry | undefined;
	readonly tree: string | undefined;
}

type Located = { readonly at: number; readonly event: Event };

/** The task that the plan is on. In a program it may be one that is yet to be added. */
export function taskAtHand(context: Execution): number | undefined {
	if (context.plan.kind === "program") return awaitedTask(context)?.id ?? context.plan.tasks.length + 1;
	const move = nextMove(context.plan);
	return move.kind === "work" ? move.task.id : context.plan.tasks.findLast(({ status }) => status === "done")?.id;
}

/** Where things stood before the task began. Throws if it has not. */
export function pointBefore(branch: readonly SessionEntry[], context: Execution, id: number): Point {
	const { plan, trees } = context;
	const task = taskById(plan, id);
	const all = branch.flatMap((entry, at) => eventsOf(entry).map((event) => ({ at, event })));
	const events = all.slice(
		all.findLastIndex(({ event }) => event.type === "plan.started" || event.type === "plan.replaced"),
	);
	if (plan.kind !== "program") return pointInGraph(branch, events, context, id);
	if (!task && id === taskAtHand(context) && context.pause) return { leaf: branch.at(-1), tree: trees.atTask };
	if (!task) throw new Error(noSuchTask(plan, id));
	const added = events.find(({ event }) => event.type === "task.added" && event.task.step?.key === task.step?.key);
	const started = events.find(({ at, event }) => at === added?.at && event.type === "task.started");
	return { leaf: added && branch[added.at - 1], tree: started && treeOf(started.event) };
}

/** A task may go from ready straight to done, so it begins where the one before it ended. */
function pointInGraph(
	branch: readonly SessionEntry[],
	events: readonly Located[],
	context: Execution,
	id: number,
): Point {
	if (!taskById(context.plan, id)) throw new Error(noSuchTask(context.plan, id));
	const moves = events.filter(({ event }) => movedTask(event) === id);
	if (moves.length === 0 && id !== taskAtHand(context)) throw new Error(`Task ${id} has not begun.`);
	const begun = moves[0]?.at ?? branch.length;
	const ended = moves.find(({ event }) => isBoundary(event))?.at ?? branch.length;
	const found = events.findLastIndex(
		({ at, event }) => isBoundary(event) && at < begun && turnEnd(branch, at) < ended,
	);
	const [boundary, ...later] = found < 0 ? [] : events.slice(found);
	if (!boundary) return { leaf: undefined, tree: undefined };
	const next = later.find(({ event }) => event.type === "workspace.marked" || isBoundary(event))?.event;
	const tree = treeOf(boundary.event) ?? (next?.type === "workspace.marked" ? next.tree : undefined);
	return { leaf: branch[turnEnd(branch, boundary.at)], tree };
}

function movedTask(event: Event): number | undefined {
	if (event.type === "checks.started") return movedTask(event.claim);
	return event.type === "task.skipped" || (event.type === "task.updated" && event.change.status)
		? event.task
		: undefined;
}

function isBoundary(event: Event): boolean {
	if (event.type === "task.updated") return event.change.status === "done";
	return event.type === "plan.started" || event.type === "plan.replaced" || event.type === "task.skipped";
}

function treeOf(event: Event): string | undefined {
	return "tree" in event ? event.tree : undefined;
}

/** An entry written inside a tool sits between a call and its result, where the conversation cannot end. */
function turnEnd(branch: readonly SessionEntry[], from: number): number {
	let end = from;
	for (let at = from + 1; at < branch.length; at++) {
		const entry = branch[at];
		if (entry?.type !== "message") continue;
		if (entry.message.role !== "toolResult") break;
		end = at;
	}
	return end;
}
