import { claimedTask, hasPassed } from "./checks.ts";
import type { Event } from "./events.ts";
import { isSettled, type Plan, taskById } from "./plan.ts";

/** One entry of a branch: a message of the conversation, or else the events that it records, if any. */
export type Moment = "message" | readonly Event[];

type Stretch = readonly [from: number, to: number];

/** Where on the branch the open plan's work lies. Every number is an index into the branch. */
export interface Timeline {
	readonly start: number;
	/** Where each task ended. */
	readonly endings: readonly number[];
	/** Where the first task that is still in progress began. */
	readonly openFrom: number;
	/** What is never masked: the planner's exploration, chat in a pause, and a failed check that is still open. */
	readonly kept: readonly Stretch[];
}

interface Placed {
	readonly at: number;
	readonly event: Event;
}

export function timelineOf(branch: readonly Moment[], plan: Plan): Timeline {
	const all = branch.flatMap((moment, at) => (moment === "message" ? [] : moment.map((event) => ({ at, event }))));
	const events = all.slice(all.findLastIndex(({ event }) => event.type === "plan.started"));
	const start = events[0]?.at ?? 0;
	const placesOf = (isWanted: (event: Event) => boolean): number[] =>
		events.filter(({ event }) => isWanted(event)).map(({ at }) => at);
	return {
		start,
		endings: placesOf(endsTask),
		openFrom: placesOf((event) => beginsOpenTask(event, plan))[0] ?? branch.length,
		kept: [
			...placesOf(({ type }) => type === "handoff.switched").map((at): Stretch => [start, at]),
			...pauses(events),
			// The failure reaches the model in the next message.
			...openFailures(events, plan).map((at): Stretch => [at, branch.indexOf("message", at)]),
		],
	};
}

function endsTask(event: Event): boolean {
	if (event.type === "task.updated") return event.change.status === "done";
	return event.type === "task.reported" || event.type === "task.skipped";
}

function beginsOpenTask(event: Event, plan: Plan): boolean {
	if (event.type !== "task.updated" || event.change.status !== "in_progress") return false;
	return taskById(plan, event.task)?.status === "in_progress";
}

function pauses(events: readonly Placed[]): Stretch[] {
	const stretches: Stretch[] = [];
	let from: number | undefined;
	for (const { at, event } of events) {
		if (event.type === "plan.paused" || event.type === "turn.escaped") from ??= at;
		const goesOn = event.type === "plan.resumed" || event.type === "task.skipped" || event.type === "plan.replaced";
		if (from === undefined || !goesOn) continue;
		stretches.push([from, at]);
		from = undefined;
	}
	return stretches;
}

function openFailures(events: readonly Placed[], plan: Plan): number[] {
	const places: number[] = [];
	let claimed: number | undefined;
	for (const { at, event } of events) {
		if (event.type === "checks.started") claimed = claimedTask(event.claim);
		const hasFailed = event.type === "checks.reported" && !hasPassed(event.round);
		if (hasFailed && !isSettled(taskById(plan, claimed ?? 0))) places.push(at);
	}
	return places;
}
