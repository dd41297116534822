import type { Event } from "./events.ts";
import { stuckTask } from "./execution-context.ts";
import { nextMove } from "./graph.ts";
import type { ControlInput, Facts, Proposal } from "./inputs.ts";
import { latestAudit } from "./plan-edits.ts";
import type { Pause } from "./schemas.ts";
import { currentPause, isInFlight, isOpen, type State } from "./state.ts";

/** The user's say over any kind of plan. */
export function proposeForControl(state: State, input: ControlInput, facts: Facts): Proposal {
	const { planning, execution } = state;
	const isPlanning = planning.hasTag("open");
	const attempt = facts.freshId;
	switch (input.type) {
		case "pause":
			return pause(state, input.pause);
		case "escape":
			return isPlanning ? pause(state, { reason: "user", detail: "" }) : [{ type: "turn.escaped" }];
		case "resume":
			return resume(state, attempt, input);
		case "cancel":
			if (!isOpen(state)) return "There is no plan to cancel.";
			return [{ type: isPlanning ? "planning.cancelled" : "plan.cancelled" }];
		case "retryPlanning":
			return [{ type: "planning.retried" }];
		case "retry":
			if (!isHeldByAudit(state)) return resume(state, attempt, input);
			return [{ type: "audit.reopened" }, { type: "plan.resumed", attempt, grants: input.grants }];
		case "accept":
			if (!isHeldByAudit(state)) return "No verdict holds up a paused plan, so there is nothing to accept.";
			return [
				{ type: "audit.accepted", fingerprint: input.fingerprint },
				{ type: "plan.resumed", attempt, grants: input.grants },
			];
		case "skipStep": {
			const task = stuckTask(execution.context);
			return task ? [{ type: "task.skipped", task: task.id, attempt }] : "No blocked step is waiting to be skipped.";
		}
		case "abandon":
			return [{ type: "plan.abandoned" }];
	}
}

export function pauseEvent(state: State, pause: Pause): Event {
	return { type: state.planning.hasTag("open") ? "planning.paused" : "plan.paused", pause };
}

/** The work is all claimed, and only an audit that did not approve it keeps it open. */
export function isHeldByAudit({ execution }: State): boolean {
	const { plan } = execution.context;
	if (!execution.matches({ paused: "resting" }) || (latestAudit(plan)?.result ?? "approved") === "approved")
		return false;
	return ["audit", "repair"].includes(nextMove(plan).kind);
}

function pause(state: State, reason: Pause): Proposal {
	const isWaiting = state.planning.matches("awaitingAnswer") || state.execution.matches("silent");
	// pi reports a shutdown or a compaction as the user's abort, and only afterwards as what it is.
	const correctsAbort = reason.reason === "interrupted" && currentPause(state)?.reason === "user";
	if (isInFlight(state) || isWaiting || correctsAbort) return [pauseEvent(state, reason)];
	return isOpen(state) ? "The plan is already paused. Continue it with /waymark resume." : "No plan is running.";
}

function resume(
	state: State,
	attempt: string,
	terms: Omit<Extract<ControlInput, { type: "resume" }>, "type">,
): Proposal {
	const { grants, approvesTools, redo } = terms;
	if (!isOpen(state)) return "There is no plan to resume. Start one with /dc-plan, /dc-run or /dgoal.";
	if (isInFlight(state)) return "The plan is already running.";
	if (state.planning.hasTag("open")) return [{ type: "planning.resumed", grants }];
	const tools = approvesTools ? state.execution.context.pause?.tools : undefined;
	return [{ type: "plan.resumed", attempt, grants, ...(tools && { tools }), ...(redo !== undefined && { redo }) }];
}
