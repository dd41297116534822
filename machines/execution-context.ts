import { type Breakers, FRESH_BREAKERS, noteTree, rearm } from "./breakers.ts";
import type { EventOf, WorkClaim } from "./events.ts";
import type { Outage } from "./outage.ts";
import { addTasks, isSameWork, NO_PLAN, type Plan, type Task, union } from "./plan.ts";
import { approveTools, NO_PROGRAM, type Program } from "./program.ts";
import type { Intent, Pause, Round } from "./schemas.ts";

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
	/** Checkpoints: when the plan began, when the current task did, and when protected files were last in order. */
	readonly trees: Readonly<Partial<Record<"atStart" | "atTask" | "trusted", string | undefined>>>;
	/** All that a program has taken, across edits and retries, in order: the effect, and what `trusted` was then. */
	readonly checkpoints: readonly { readonly effect: number; readonly trusted: string | undefined }[];
	/** The last claim that had to be checked, and what stands against it. */
	readonly claim?: WorkClaim | undefined;
	readonly failedRound?: Round | undefined;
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
	checkpoints: [],
	outage: undefined,
	pause: undefined,
	result: "",
};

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
	return { ...markWorkspace(context, undefined), attempt, plan, pause: undefined, failedRound: undefined };
}

/** A task begins. With no checkpoint, the last task's must not pass for it. */
export function markWorkspace(context: Execution, tree: string | undefined): Execution {
	const trees = { ...context.trees, atStart: context.trees.atStart ?? tree, atTask: tree };
	return { ...context, trees, breakers: noteTree(context.breakers, tree) };
}

export function resume(context: Execution, terms: Omit<EventOf<"plan.resumed">, "type">): Execution {
	const { attempt, grants, tools, checks, redo } = terms;
	const { plan } = context;
	return {
		...context,
		attempt,
		plan: { ...plan, grants: union(plan.grants, grants), approvedChecks: union(plan.approvedChecks, checks) },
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
	const grants = union(context.plan.grants, intent.needs === "allow-writes" ? [intent.needs] : []);
	return { ...context, plan: { ...context.plan, grants }, program: { ...context.program, intent, redo: undefined } };
}

/** No task of a closed plan is still in progress. */
export function close(context: Execution, openTaskBecomes: "pending" | "failed"): Execution {
	const tasks = context.plan.tasks.map((task) =>
		task.status === "in_progress" ? { ...task, status: openTaskBecomes } : task,
	);
	const plan = { ...context.plan, tasks };
	return { ...context, plan, pause: undefined, outage: undefined };
}
