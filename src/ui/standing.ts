import { nextMove } from "../../machines/graph.ts";
import type { Outage } from "../../machines/outage.ts";
import { isSettled } from "../../machines/plan.ts";
import { stepProgress } from "../../machines/progress.ts";
import type { Pause } from "../../machines/schemas.ts";
import { currentPause, isAboutPlanning, type State } from "../../machines/state.ts";
import type { Status } from "../../machines/status.ts";
import type { Host } from "../host/host.ts";
import { headline, lines, oneLine, visible } from "../text.ts";
import { formatCheck, formatModels, formatSpend, tallyAssurance } from "./format.ts";
import { nextCommand } from "./next-command.ts";
import { describePlan } from "./plan-text.ts";

const PAUSE_WORDS: Record<Pause["reason"], string> = {
	user: "paused by you",
	interrupted: "interrupted",
	approval: "paused for approval",
	no_progress: "paused for lack of progress",
	model_error: "paused on a model error",
	checks: "paused on failing checks",
	audit: "paused by its audit",
	budget: "paused at its budget",
	blocked: "blocked",
	drift: "paused because its tools changed",
	journal: "paused on a damaged journal",
};

/** Where the plan stands and why, what it has cost, and the next command. */
export function describeStanding(host: Host): string {
	const { state, status } = host;
	const name = planName(state);
	const stage = stageWords(state, status);
	if (!name && status.state === "idle") return "No plan in this session. Start one with /dc-plan, /dc-run or /dgoal.";
	const stoppedAt = status.state === "paused" && !state.planning.hasTag("open") ? currentStep(state) : undefined;
	return lines(
		`${name || "Plan"}: ${stage}${stoppedAt ? ` ${stoppedAt}` : ""} (${formatSpend(host.spend)})`,
		formatModels(host.spend),
		status.error !== "" && status.error,
		...(currentPause(state)?.checks ?? []).map(formatCheck),
		status.state === "done" && tallyAssurance(state.execution.context.plan),
		status.changedTests && `Existing tests were changed or deleted: ${visible(status.changedTests.join(", "))}`,
		state.planning.matches("awaitingAnswer") && state.planning.context.question,
		...(status.state === "done" ? reviewItems(state) : []),
		nextCommand(host, status),
	);
}

export function describeStatus(host: Host): string {
	const { state, status } = host;
	return lines(
		describeStanding(host),
		...(isAboutPlanning(state) ? [] : describePlan(state)),
		status.answer || undefined,
	);
}

export function planName({ planning, execution }: State): string {
	const { request, draft, proposal } = planning.context;
	return headline(
		planning.matches("idle")
			? execution.context.plan.objective
			: (draft?.title ?? proposal?.objective ?? (request || "New goal")),
		80,
	);
}

export function stageWords({ planning, execution }: State, status: Status): string {
	if (status.pauseReason) return PAUSE_WORDS[status.pauseReason];
	if (planning.matches("awaitingAnswer")) return "the planner waits for your answer";
	if (planning.matches("confirming")) return "the draft waits for your approval";
	if (execution.matches("silent")) return "waiting for you";
	if (planning.matches("saved")) return `saved as ${planning.context.savedAs}`;
	return planning.matches("cancelled") ? "planning cancelled" : status.state;
}

function reviewItems({ execution }: State): string[] {
	return (execution.context.plan.contract?.userReviewItems ?? []).map((item) => `For you to review: ${oneLine(item)}`);
}

function currentStep(state: State): string | undefined {
	const { plan } = state.execution.context;
	if (plan.kind !== "program") {
		const move = nextMove(plan);
		return move.kind === "work" ? `at task ${move.task.id}, "${headline(move.task.subject, 80)}"` : undefined;
	}
	const steps = stepProgress(state);
	const index = steps.findLastIndex(({ status }) => status !== "pending");
	const { title, task } = steps[index] ?? {};
	const number = task && task.id !== index + 1 ? ` (task ${task.id})` : "";
	return title && `${isSettled(steps[index]) ? "after" : "at"} step ${index + 1}${number}, "${oneLine(title)}"`;
}

export function describeOutage({ retryAt, message }: Outage): string {
	return `Next try at ${new Date(retryAt).toLocaleTimeString()}. The provider said: ${oneLine(message)}`;
}
