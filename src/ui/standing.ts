import { isHeldByAudit } from "../../machines/decide-control.ts";
import { nextMove } from "../../machines/graph.ts";
import type { Outage } from "../../machines/outage.ts";
import { stepProgress } from "../../machines/progress.ts";
import type { Pause } from "../../machines/schemas.ts";
import { currentPause, type State } from "../../machines/state.ts";
import type { Status } from "../../machines/status.ts";
import type { Host } from "../host/host.ts";
import { headline, lines, oneLine } from "../text.ts";
import { formatSpend } from "./format.ts";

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
		`${name || "Plan"}: ${stage}${stoppedAt ? ` at ${stoppedAt}` : ""} (${formatSpend(host.spend)})`,
		status.error !== "" && status.error,
		state.planning.matches("awaitingAnswer") && state.planning.context.question,
		...(status.state === "done" ? reviewItems(state) : []),
		nextCommand(host, status),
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

export function nextCommand(host: Host, status: Status): string | undefined {
	const { state } = host;
	const { planning, execution } = state;
	const command = (text: string): string => (host.ctx.hasUI ? text : `pi -c -p "${text}"`);
	const orCancel = `or end it with ${command("/waymark cancel")}.`;
	const answer = `Answer ${host.ctx.hasUI ? "in a message" : `with ${command("<answer>")}`}`;
	if (execution.matches("silent")) return `Send a message, continue with ${command("/waymark resume")}, ${orCancel}`;
	if (status.state === "paused") {
		if (execution.matches({ paused: "stuck" }))
			return `Answer it in a message, choose how to go on with ${command("/waymark resume")}, ${orCancel}`;
		if (isHeldByAudit(state) && status.pauseReason === "audit") {
			return `Go on with ${command("/waymark resume")}, audit again with ${command("/waymark retry")}, overrule with ${command("/waymark accept")}, ${orCancel}`;
		}
		if (status.pauseReason === "blocked")
			return `${answer}, continue with ${command("/waymark resume")}, ${orCancel}`;
		return `Continue with ${command(`/waymark resume${host.ctx.hasUI ? "" : missingGrant(currentPause(state))}`)}, ${orCancel}`;
	}
	if (planning.matches("awaitingAnswer")) return `${answer}, ${orCancel}`;
	if (planning.matches("confirming")) {
		return host.ctx.hasUI
			? `Review it with /waymark resume, ${orCancel}`
			: `Approve it with ${command("/waymark resume --yes")}, ${orCancel}`;
	}
	if (planning.matches("saved"))
		return `Run it with ${command(`/dc-run ${planning.context.savedAs}${host.ctx.hasUI ? "" : " --yes"}`)}`;
	if (planning.matches("failed") || planning.matches("cancelled"))
		return `Start again with ${planning.context.goal ? "/dgoal" : "/dc-plan"}.`;
	return execution.matches("closed") && planning.matches("idle")
		? `See what happened with ${command("/waymark log")}`
		: undefined;
}

function missingGrant(pause: Pause | undefined): string {
	if (pause?.flag) return ` ${pause.flag}`;
	if (!pause?.tools) return "";
	return pause.reason === "drift" ? " --allow-drift" : " --yes";
}

function reviewItems({ execution }: State): string[] {
	return (execution.context.plan.contract?.userReviewItems ?? []).map((item) => `For you to review: ${oneLine(item)}`);
}

function currentStep(state: State): string | undefined {
	const { plan } = state.execution.context;
	if (plan.kind !== "program") {
		const move = nextMove(plan);
		return move.kind === "work" ? `task ${move.task.id}, "${headline(move.task.subject, 80)}"` : undefined;
	}
	const steps = stepProgress(state);
	const index = steps.findLastIndex(({ status }) => status !== "pending");
	return steps[index] && `step ${index + 1}, "${oneLine(steps[index].title)}"`;
}

export function describeOutage({ retryAt, message }: Outage): string {
	return `Next try at ${new Date(retryAt).toLocaleTimeString()}. The provider said: ${oneLine(message)}`;
}
