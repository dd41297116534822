import { describePause } from "../../machines/decide-graph.ts";
import type { Execution } from "../../machines/execution-context.ts";
import { nextMove } from "../../machines/graph.ts";
import { currentTask, type Plan } from "../../machines/plan.ts";
import type { Planning } from "../../machines/planning.ts";
import type { State } from "../../machines/state.ts";
import { lifecycle } from "../../machines/status.ts";
import { headline, lines } from "../text.ts";
import { protectTerms } from "./checks.ts";
import { nextMoveText } from "./moves.ts";
import { planView, taskView } from "./plan-view.ts";
import { planningRules } from "./planner.ts";
import { howToEnd, purpose, stepTerms } from "./step.ts";

// The brief follows a compaction, so it must stay small however long the plan is.
const RECENT_TASKS = 20;
const RECENT_GUIDANCE = 10;
const SUMMARY_LENGTH = 400;

/** Where the plan stood when the conversation was compacted. */
export function briefAfterCompaction(state: State): string | undefined {
	const account = describe(state);
	return account && `Waymark's record at the time of the summary above. Where they differ, this is right.\n${account}`;
}

function describe(state: State): string | undefined {
	const { planning, execution } = state;
	const { request, savedAs } = planning.context;
	if (planning.matches("confirming")) {
		return `A plan for "${request}" is drafted. The user has not approved it, so do not carry it out.`;
	}
	if (planning.hasTag("open")) return describePlanning(planning.context, planning.matches("paused"));
	if (savedAs) return `The plan for "${request}" is saved as ${savedAs} and has not run. Only the user can run it.`;
	if (!planning.matches("idle")) return `The planning of "${request}" was dropped. Do not act on it.`;
	if (execution.hasTag("open") && execution.context.plan.kind !== "program") return describeGraph(execution.context);
	if (execution.hasTag("open")) return describeRun(execution.context, execution.matches("paused"));
	if (execution.matches("idle")) return undefined;
	return `The plan "${execution.context.plan.objective}" is over (${lifecycle(state)}). Do not go on with it.`;
}

function describePlanning(planning: Planning, isPaused: boolean): string {
	if (isPaused) return `The planning of "${planning.request}" is paused. Leave it until you are told to go on.`;
	return lines(
		`Request: ${planning.request}`,
		planning.feedback && `The user's feedback on the last draft: ${planning.feedback}`,
		planningRules(planning, true),
	);
}

function describeGraph({ plan, pause }: Execution): string {
	const move = nextMove(plan);
	return lines(
		planView(plan),
		...guidanceLines(plan),
		move.kind === "work" && `Current task: ${taskView(plan, move.task)}`,
		pause ? describePause(pause) : nextMoveText(plan),
	);
}

export function guidanceLines({ guidance }: Plan): string[] {
	return guidance.slice(-RECENT_GUIDANCE).map((text) => `The user said: ${text}`);
}

function describeRun({ plan }: Execution, isPaused: boolean): string {
	const task = currentTask(plan) ?? plan.tasks.findLast(({ status }) => status === "blocked" && isPaused);
	const finished = plan.tasks.filter((other) => other !== task && other.summary !== undefined);
	return lines(
		`The plan "${plan.objective}" is ${isPaused ? "paused; leave it until you are told to go on" : "running"}.`,
		purpose(plan),
		finished.length > RECENT_TASKS && `${finished.length - RECENT_TASKS} earlier steps are over.`,
		...finished.slice(-RECENT_TASKS).map(({ subject, status, summary = "", outputs }) => {
			return `- ${subject} (${status}): ${headline(`${JSON.stringify(outputs) ?? ""} ${summary}`, SUMMARY_LENGTH)}`;
		}),
		protectTerms(plan.protect),
		...guidanceLines(plan),
		task && lines(`Open step: ${task.subject}`, task.description, stepTerms(task), !isPaused && howToEnd(true)),
	);
}
