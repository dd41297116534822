import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { claimedTask, hasPassed } from "../../machines/checks.ts";
import type { JournalEntry } from "../../machines/journal.ts";
import { isSettled, type Plan, taskById } from "../../machines/plan.ts";
import { isJournalEntry } from "./entry-types.ts";

/** Where on the branch the open plan's work lies. Every number is an index into the branch. */
export interface Timeline {
	readonly start: number;
	/** Where each task ended. */
	readonly endings: readonly number[];
	/** Where the first task that is still in progress began. */
	readonly openFrom: number;
	/** Stretches that are not a task's to give up: the planner's exploration, chat in a pause, a failed check still open. */
	readonly kept: readonly (readonly [from: number, to: number])[];
}

export function timelineOf(branch: readonly SessionEntry[], plan: Plan): Timeline {
	const events = branch.flatMap((entry, at) =>
		// The plan is running, so its entries have been checked.
		isJournalEntry(entry)
			? ((entry.data as Partial<JournalEntry> | null)?.events ?? []).map((event) => ({ at, event }))
			: [],
	);
	const ofPlan = events.slice(events.findLastIndex(({ event }) => event.type === "plan.started"));
	const start = ofPlan[0]?.at ?? 0;
	const endings: number[] = [];
	const kept: [number, number][] = [];
	let openFrom = branch.length;
	let pausedAt: number | undefined;
	let claimed: number | undefined;
	for (const { at, event } of ofPlan) {
		const status = event.type === "task.updated" && event.change.status;
		if (status === "done" || event.type === "task.reported" || event.type === "task.skipped") endings.push(at);
		if (event.type === "task.updated" && status === "in_progress" && taskById(plan, event.task)?.status === status)
			openFrom = Math.min(openFrom, at);
		if (event.type === "handoff.switched") kept.push([start, at]);
		if (event.type === "checks.started") claimed = claimedTask(event.claim);
		if (event.type === "checks.reported" && !hasPassed(event.round) && !isSettled(taskById(plan, claimed ?? 0))) {
			kept.push([at, branch.findIndex((entry, index) => index > at && entry.type === "message")]);
		}
		if (event.type === "plan.paused" || event.type === "turn.escaped") pausedAt ??= at;
		if (
			pausedAt !== undefined &&
			(event.type === "plan.resumed" || event.type === "task.skipped" || event.type === "plan.replaced")
		) {
			kept.push([pausedAt, at]);
			pausedAt = undefined;
		}
	}
	return { start, endings, openFrom, kept };
}
