import { PAUSE_FIRST, proposeOverride } from "./decide-override.ts";
import { escalate } from "./escalation.ts";
import type { Event } from "./events.ts";
import type { ControlInput, Facts, Proposal } from "./inputs.ts";
import type { Pause } from "./schemas.ts";
import { currentPause, currentPlanId, isInFlight, isOpen, type State } from "./state.ts";

/** The user's say over any kind of plan. */
export function proposeForControl(state: State, input: ControlInput, facts: Facts): Proposal {
	const isPlanning = state.planning.hasTag("open");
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
		case "accept":
		case "skip":
			return proposeOverride(state, input, attempt);
		case "beginRestore": {
			if (isInFlight(state)) return PAUSE_FIRST;
			const { restore } = input;
			const marks = restore.cause === "rewind" && state.execution.hasTag("open");
			return [
				{ type: "restore.began", restore },
				...(marks ? [{ type: "workspace.marked" as const, tree: restore.to }] : []),
			];
		}
		case "endRestore":
			return [{ type: "restore.ended" }];
		case "setBudget":
			return [{ type: "budget.set", cap: input.cap, ...(isOpen(state) && { plan: currentPlanId(state) }) }];
		case "requestModel":
			return facts.overBudget && isInFlight(state) ? [budgetPause(state, facts.overBudget)] : [];
		case "detectLoop":
			return escalate(state, input.detail) ?? pause(state, { reason: "no_progress", detail: input.detail });
		case "abandon":
			return [{ type: "plan.abandoned" }];
	}
}

export function pauseEvent(state: State, pause: Pause): Event {
	return { type: state.planning.hasTag("open") ? "planning.paused" : "plan.paused", pause };
}

export function budgetPause(state: State, detail: string): Event {
	return pauseEvent(state, { reason: "budget", detail });
}

function pause(state: State, reason: Pause): Proposal {
	const isWaiting = state.planning.matches("awaitingAnswer") || state.execution.matches("silent");
	// pi reports a shutdown or a compaction as the user's abort, and only afterwards as what it is.
	const correctsAbort = reason.reason === "interrupted" && currentPause(state)?.reason === "user";
	// A plan that a compaction interrupted would otherwise go on by itself.
	const staysPaused = reason.reason === "user" && currentPause(state)?.reason === "interrupted";
	if (isInFlight(state) || isWaiting || correctsAbort || staysPaused) return [pauseEvent(state, reason)];
	return isOpen(state) ? "The plan is already paused. Continue it with /waymark resume." : "No plan is running.";
}

function resume(
	state: State,
	attempt: string,
	terms: Omit<Extract<ControlInput, { type: "resume" }>, "type">,
): Proposal {
	const { grants, consents, edit } = terms;
	if (!isOpen(state)) return "There is no plan to resume. Start one with /dc-plan, /dc-run or /dgoal.";
	if (isInFlight(state)) return "The plan is already running.";
	if (state.planning.hasTag("open")) return [{ type: "planning.resumed", grants }];
	const { pause: asked } = state.execution.context;
	const { tools, checks } = (consents && asked) || {};
	// A --yes from before the question does not answer it.
	const redo = asked?.rollback && (consents || grants.includes("yes")) ? true : terms.redo;
	const answers = { ...(tools && { tools }), ...(checks && { checks }), ...(redo !== undefined && { redo }) };
	return [
		...(edit ? [{ type: "program.edited" as const, ...edit }] : []),
		{ type: "plan.resumed", attempt, grants, ...answers },
	];
}
