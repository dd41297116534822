import type { StepOccasion } from "./actions.ts";
import { type Breakers, FRESH_BREAKERS, noteTree, rearm } from "./breakers.ts";
import type { EventOf } from "./events.ts";
import type { Outage } from "./outage.ts";
import {
	addGrants,
	addTasks,
	changeTask,
	currentTask,
	isSameWork,
	NO_PLAN,
	type Plan,
	type Task,
	taskById,
} from "./plan.ts";
import { addEffect, approveTools, cutLastEffect, failedStep, NO_PROGRAM, type Program } from "./program.ts";
import type { EffectRecord, Intent, Pause } from "./schemas.ts";

/** How the model's turn on the current step is going. */
interface Turn {
	readonly reminded: boolean;
	readonly owesAnswer: boolean;
	/** Blank or cut-off replies. */
	readonly emptyReplies: number;
}

export interface Execution {
	readonly plan: Plan;
	readonly program: Program;
	/** Names the stretch of work since the last start or resume. Results of earlier ones are dropped. */
	readonly attempt: string;
	readonly scope: { readonly declared: readonly string[]; readonly withheld: readonly string[] };
	readonly turn: Turn;
	readonly breakers: Breakers;
	/** Tree ids of the workspace, when the plan began and when the current task did. */
	readonly trees: { readonly atStart?: string | undefined; readonly atTask?: string | undefined };
	readonly outage: Outage | undefined;
	readonly pause: Pause | undefined;
	/** The answer, or why the plan failed. */
	readonly result: string;
}

export const FRESH_TURN: Turn = { reminded: false, owesAnswer: false, emptyReplies: 0 };

export const NO_EXECUTION: Execution = {
	plan: NO_PLAN,
	program: NO_PROGRAM,
	attempt: "",
	scope: { declared: [], withheld: [] },
	turn: FRESH_TURN,
	breakers: FRESH_BREAKERS,
	trees: {},
	outage: undefined,
	pause: undefined,
	result: "",
};

const SKIPPED_SUMMARY = "Skipped by the user.";

export function start(event: EventOf<"plan.started">): Execution {
	const { type: _, attempt, program, tasks = [], phases = [], tree, ...facts } = event;
	const numbered = phases.map((phase, at) => ({ ...phase, id: at + 1, status: "pending" as const, revision: 0 }));
	const plan = addTasks({ ...NO_PLAN, ...facts, phases: numbered }, tasks);
	const breakers = { ...FRESH_BREAKERS, planChanged: plan.kind === "task" };
	const started = { ...NO_EXECUTION, attempt, plan, breakers, program: { ...NO_PROGRAM, ...program } };
	return tree ? markWorkspace(started, tree) : started;
}

/** The new plan keeps the old one's id and counters, so that starting over buys no fresh allowance. */
export function replace(context: Execution, event: EventOf<"plan.replaced">): Execution {
	const { attempt, objective, description, tasks } = event;
	const earlier = Map.groupBy(context.plan.tasks, ({ subject }) => subject);
	const fresh = addTasks({ ...context.plan, objective, description, tasks: [] }, tasks);
	const withHistory = (task: Task): Task => {
		const was = earlier.get(task.subject)?.find((other) => isSameWork(task, other));
		return was ? { ...task, edits: was.edits ?? 0, isRepeat: was.isRepeat || was.status === "done" } : task;
	};
	const plan = { ...fresh, tasks: fresh.tasks.map(withHistory) };
	return { ...context, attempt, plan, pause: undefined };
}

export function markWorkspace(context: Execution, tree: string): Execution {
	const trees = { atStart: context.trees.atStart ?? tree, atTask: tree };
	return { ...context, trees, breakers: noteTree(context.breakers, tree) };
}

export function resume(context: Execution, { attempt, grants, tools, redo }: EventOf<"plan.resumed">): Execution {
	return {
		...context,
		attempt,
		plan: { ...context.plan, grants: addGrants(context.plan.grants, grants) },
		program: { ...(tools ? approveTools(context.program, tools) : context.program), redo },
		// A crash or a compaction is no one's decision to give the plan another chance.
		breakers: context.pause?.reason === "interrupted" ? context.breakers : rearm(context.breakers),
		turn: FRESH_TURN,
		outage: undefined,
		pause: undefined,
	};
}

/** Consent to one write holds for the run. Each command needs its own. */
export function noteIntent(context: Execution, intent: Intent): Execution {
	const grants = addGrants(context.plan.grants, intent.needs === "allow-writes" ? [intent.needs] : []);
	return { ...context, plan: { ...context.plan, grants }, program: { ...context.program, intent, redo: undefined } };
}

export function startTask(context: Execution, id: number): Execution {
	const task = taskById(context.plan, id);
	const plan = changeTask(context.plan, task, { status: "in_progress", starts: (task?.starts ?? 0) + 1 });
	const trees = task?.starts ? context.trees : { ...context.trees, atTask: undefined };
	return { ...context, plan, trees, turn: context.outage ? context.turn : FRESH_TURN };
}

export function stepOccasion(context: Execution, id: number): StepOccasion {
	const task = taskById(context.plan, id);
	if (context.outage) return "outage";
	return task?.status === "pending" ? "retry" : "interrupted";
}

/** Ends a task, and hands its summary to the program that waits for it. */
export function finishTask(
	context: Execution,
	task: Task | undefined,
	status: "done" | "blocked" | "skipped",
	summary: string,
): Execution {
	if (!task?.step) return context;
	const result: EffectRecord["result"] =
		status === "blocked" ? { ok: false, reason: summary } : { ok: true, value: summary };
	return {
		...context,
		plan: changeTask(context.plan, task, { status, summary }),
		program: addEffect(context.program, { kind: "step", hash: task.step.hash, label: task.subject, result }),
		outage: undefined,
	};
}

/** The task behind the failed step that the program could not get past. A failed `task/N` has none. */
export function stuckTask(context: Execution): Task | undefined {
	return failedStep(context.program)?.effect.kind === "step" ? context.plan.tasks.at(-1) : undefined;
}

export function reopenFailedStep(context: Execution): Execution {
	const plan = changeTask(context.plan, stuckTask(context), { status: "pending" });
	return { ...context, plan, program: cutLastEffect(context.program), result: "" };
}

export function skipFailedStep(context: Execution, attempt: string): Execution {
	const reopened = { ...reopenFailedStep(context), attempt, pause: undefined };
	return finishTask(reopened, stuckTask(context), "skipped", SKIPPED_SUMMARY);
}

/** No task of a closed plan is still in progress. */
export function close(context: Execution, openTaskBecomes: "pending" | "failed"): Execution {
	const plan = changeTask(context.plan, currentTask(context.plan), { status: openTaskBecomes });
	return { ...context, plan, pause: undefined, outage: undefined };
}
