import type { Action } from "./actions.ts";
import { firstBudget } from "./budget.ts";
import { budgetPause, pauseEvent, proposeForControl } from "./decide-control.ts";
import { proposeForGraph } from "./decide-graph.ts";
import { proposeForHandoff } from "./decide-handoff.ts";
import { proposeForLateResult } from "./decide-late.ts";
import { proposeForPlanning } from "./decide-planning.ts";
import { proposeForTurn } from "./decide-turn.ts";
import { followPlan } from "./escalation.ts";
import type { Event } from "./events.ts";
import type { Facts, Input, Proposal } from "./inputs.ts";
import { damageToReport, type Fold, JOURNAL_FORMAT, type JournalEntry } from "./journal.ts";
import type { Pause } from "./schemas.ts";
import { beginsPlan, currentPlanId, type Evolved, evolve, isInFlight, type State } from "./state.ts";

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
	const next = withConsequences(state, events, facts);
	if (!next) return { refusal: "The plan has moved on. See /waymark status." };

	if (state.undo.matches("restoring") && !isInFlight(state) && isInFlight(next.state)) {
		return { refusal: "The files are only partly restored. Finish that with /waymark resume." };
	}

	const recorded = [...unrecordedPause(fold, facts.live), ...next.events];
	if (fold.damage && (damage || recorded.length > 0)) recorded.unshift({ type: "journal.restarted", after: fold.seq });
	if (recorded.length === 0) return { actions: [] };
	return { entry: { format: JOURNAL_FORMAT, seq: fold.seq + 1, events: recorded }, actions: next.actions };
}

/** The budget and the handoff bear on every kind of plan, so they have their say here, in the same decision. */
function withConsequences(state: State, events: Event[], facts: Facts): (Evolved & { events: Event[] }) | undefined {
	const planned = evolve(state, events);
	if (!planned) return undefined;
	const halt = haltOverBudget(state, planned, facts);
	const halted = evolve(planned.state, halt);
	if (!halted) return undefined;
	const further = [...firstBudget(state, events, facts), ...followPlan(state, halted.state, events)];
	const next = evolve(halted.state, further);
	if (!next) return undefined;
	const wanted = planned.actions.filter((action) => isInFlight(next.state) || !asksModel(action));
	const actions = [...halted.actions, ...next.actions, ...wanted];
	return { state: next.state, events: [...events, ...halt, ...further], actions };
}

/** A new plan has spent nothing, but one that follows its planning has the same id, and so the same bill. */
function haltOverBudget(before: State, { state, actions }: Evolved, { overBudget }: Facts): Event[] {
	const goesOnSpending =
		currentPlanId(state) === currentPlanId(before) && isInFlight(state) && actions.some(asksModel);
	return overBudget && goesOnSpending ? [budgetPause(state, overBudget)] : [];
}

function asksModel({ type }: Action): boolean {
	return ["promptPlanner", "remindPlanner", "promptStep", "nudge", "promptPlan", "continuePlan"].includes(type);
}

function propose(state: State, input: Input, facts: Facts): Proposal {
	switch (input.type) {
		case "startPlanning":
		case "startProgram":
		case "submitDraft":
		case "reviseDraft":
		case "saveDraft":
		case "proposeGoal":
		case "reviewProposal":
		case "failReview":
		case "confirmGoal":
			return proposeForPlanning(state, input, facts);
		case "startTaskPlan":
		case "addTask":
		case "updatePlan":
		case "requestAudit":
			return proposeForGraph(state, input, facts);
		case "reportStep":
		case "endReply":
		case "failTurn":
		case "hearUser":
			return proposeForTurn(state, input, facts);
		case "arm":
		case "disarm":
		case "retarget":
		case "chooseModel":
		case "beginRun":
		case "endTurn":
			return proposeForHandoff(state, input);
		default:
			return "attempt" in input ? proposeForLateResult(state, input, facts) : proposeForControl(state, input, facts);
	}
}
