import type { PlanOccasion } from "../../machines/actions.ts";
import type { Execution } from "../../machines/execution-context.ts";
import { lines } from "../text.ts";
import { openFailure } from "./checks.ts";
import { frame } from "./frame.ts";
import { nextMoveText } from "./moves.ts";
import { planView } from "./plan-view.ts";
import { interruptionNote } from "./step.ts";

const HOW_TO_STOP = "If you need the user, pause the goal with plan_update and a reason.";

export const PLAN_CLOSED = "The plan is closed. Give the user your final answer.";
export const PLAN_PAUSED = "Paused until the user answers.";
export const PLAN_UNCHANGED = "That is already so.";
export const AUDIT_REPEATED = "Nothing has changed since the last audit, so its verdict stands.";
export const AUDIT_DEFERRED =
	"The auditor could not be reached, so there is no verdict yet. You will be told when to ask again.";
export const CHECKS_VOIDED_APPROVAL =
	"The checks passed but changed files, so the approval is void. Call goal_check again, and close straight after it.";
export const BUDGET_SPENT =
	"The plan has spent its budget and is paused. Do none of its work. If asked to go on, tell the user to raise the budget with /waymark budget and then use /waymark resume.";
export const AUDIT_PAUSED = "The plan is paused for the user.";

export function planPrompt(
	context: Execution,
	occasion: PlanOccasion,
	changedFiles: readonly string[] | undefined,
): string {
	const { plan } = context;
	const preface = {
		start: `The user confirmed the plan, and its contract is frozen. Record each task with plan_update as you finish it, and keep going until the goal is closed. ${HOW_TO_STOP}`,
		resume: lines(planView(plan), interruptionNote(changedFiles), openFailure(context)),
		outage: "The last request failed at the provider.",
	}[occasion];
	return frame(
		`${occasion === "start" ? "Start" : "Continue"}: ${plan.objective}`,
		lines(preface, nextMoveText(plan)),
	);
}

/** For a model that stopped with the plan open. It gets firmer when the last run achieved nothing. */
export function continuation({ plan, breakers }: Execution, answered: boolean): string {
	if (answered) {
		return lines(
			"Go on with the plan, following what the user said. If they want it stopped, pause the goal.",
			nextMoveText(plan),
		);
	}
	const isStalled = breakers.runsWithoutProgress > 0;
	const opening = isStalled
		? `Your last run changed nothing. Act now instead of reporting. ${HOW_TO_STOP}`
		: "The plan is still open.";
	return lines(opening, nextMoveText(plan));
}
