import type { Action } from "./actions.ts";
import { proposeForProgram } from "./decide-program.ts";
import { proposeForTurn } from "./decide-turn.ts";
import type { Event } from "./events.ts";
import { stuckTask } from "./execution-context.ts";
import type { Facts, Input, Launch, Proposal } from "./inputs.ts";
import { damageToReport, type Fold, JOURNAL_FORMAT, type JournalEntry } from "./journal.ts";
import type { Pause } from "./schemas.ts";
import { beginsPlan, evolve, isInFlight, isOpen, type State } from "./state.ts";

export type Decision =
	| { readonly refusal: string }
	/** There is no entry when the input changes nothing. */
	| { readonly entry?: JournalEntry; readonly actions: readonly Action[] };

const INTERRUPTED: Pause = { reason: "interrupted", detail: "" };

/** The state as it really stands: work in flight with no live run, or on a damaged journal, is paused. */
export function present(fold: Fold, live: boolean): State {
	return evolve(fold.state, unrecordedPause(fold, live))?.state ?? fold.state;
}

/** Opening a session writes nothing, so this pause goes into the journal with the next decision. */
function unrecordedPause(fold: Fold, live: boolean): Event[] {
	const damage = damageToReport(fold);
	if (damage) {
		const pause = pauseEvent(fold.state, { reason: "journal", detail: damage });
		return evolve(fold.state, [pause]) ? [pause] : [];
	}
	return isInFlight(fold.state) && !live ? [pauseEvent(fold.state, INTERRUPTED)] : [];
}

export function decide(fold: Fold, input: Input, facts: Facts): Decision {
	const state = present(fold, facts.live);
	const damage = damageToReport(fold);
	const proposal = propose(state, input, facts);
	const acceptsDamage = input.type === "resume" || input.type === "cancel";
	if (typeof proposal === "string" && !(damage && acceptsDamage)) return { refusal: proposal };

	const events = typeof proposal === "string" ? [] : proposal;
	if (damage && !acceptsDamage && !events.some(beginsPlan)) {
		return events.length === 0 ? { actions: [] } : { refusal: `${damage} Use /waymark resume or /waymark cancel.` };
	}
	const next = evolve(state, events);
	if (!next) return { refusal: "The plan has moved on. See /waymark status." };

	const recorded = [...unrecordedPause(fold, facts.live), ...events];
	if (fold.damage && (damage || recorded.length > 0)) recorded.unshift({ type: "journal.restarted", after: fold.seq });
	if (recorded.length === 0) return { actions: [] };
	return { entry: { format: JOURNAL_FORMAT, seq: fold.seq + 1, events: recorded }, actions: next.actions };
}

/** Why no new plan can start now. */
export function whyBusy(state: State): string | undefined {
	if (!isOpen(state)) return undefined;
	const { planning, execution } = state;
	const subject = planning.hasTag("open")
		? "A plan is being drafted"
		: `"${execution.context.plan.objective}" is open`;
	const wayOn = isInFlight(state) ? "Let it finish" : "Continue it with /waymark resume";
	return `${subject}, and only one plan runs at a time. ${wayOn}, or end it with /waymark cancel.`;
}

function propose(state: State, input: Input, facts: Facts): Proposal {
	const isPlanning = state.planning.hasTag("open");
	const attempt = facts.freshId;
	switch (input.type) {
		case "startPlanning":
			return whyBusy(state) ?? [{ type: "planning.started", id: facts.freshId, ...input.request }];
		case "submitDraft":
			if (!isPlanning) return "No plan is being drafted. Only the user can start one, with /dc-plan.";
			return [{ type: "planning.drafted", draft: input.draft }];
		case "reviseDraft":
			return [{ type: "planning.revised", feedback: input.feedback }];
		case "saveDraft": {
			const saved = { type: "planning.saved" as const, path: input.path };
			return input.run ? [saved, planStarted(input.run, state.planning.context.id, attempt)] : [saved];
		}
		case "startProgram": {
			// A plan that runs straight after its planning shares the id, and so the bill.
			const { savedAs, id } = state.planning.context;
			return whyBusy(state) ?? [planStarted(input, savedAs === input.program.path ? id : facts.freshId, attempt)];
		}
		case "pause":
			return proposePause(state, input.pause);
		case "resume": {
			if (!isOpen(state)) return "There is no plan to resume. Start one with /dc-plan or /dc-run.";
			if (isInFlight(state)) return "The plan is already running.";
			if (isPlanning) return [{ type: "planning.resumed", grants: input.grants }];
			const tools = input.approvesTools ? state.execution.context.pause?.tools : undefined;
			return [{ type: "plan.resumed", attempt, grants: input.grants, ...(tools && { tools }) }];
		}
		case "cancel":
			if (!isOpen(state)) return "There is no plan to cancel.";
			return [{ type: isPlanning ? "planning.cancelled" : "plan.cancelled" }];
		case "skipStep": {
			const task = stuckTask(state.execution.context);
			return task ? [{ type: "task.skipped", task: task.id, attempt }] : "No blocked step is waiting to be skipped.";
		}
		case "abandon":
			return [{ type: "plan.abandoned" }];
		default:
			return "attempt" in input ? proposeForProgram(state, input, facts) : proposeForTurn(state, input, facts);
	}
}

function planStarted(launch: Launch, id: string, attempt: string): Event {
	const { objective, description, grants, program } = launch;
	return { type: "plan.started", id, attempt, kind: "program", objective, description, grants, program };
}

function proposePause(state: State, pause: Pause): Proposal {
	if (isInFlight(state) || state.planning.matches("awaitingAnswer")) return [pauseEvent(state, pause)];
	// pi reports a shutdown or a compaction as the user's abort, and only afterwards as what it is.
	const correctsAbort = pause.reason === "interrupted" && currentPause(state)?.reason === "user";
	if (correctsAbort) return [pauseEvent(state, pause)];
	return isOpen(state) ? "The plan is already paused. Continue it with /waymark resume." : "No plan is running.";
}

function pauseEvent(state: State, pause: Pause): Event {
	return { type: state.planning.hasTag("open") ? "planning.paused" : "plan.paused", pause };
}

export function currentPause(state: State): Pause | undefined {
	return state.planning.matches("paused") ? state.planning.context.pause : state.execution.context.pause;
}
