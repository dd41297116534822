import { assurance } from "./checks.ts";
import { present } from "./decide.ts";
import { damageToReport, type Fold } from "./journal.ts";
import type { Plan, Task, TaskStatus } from "./plan.ts";
import type { Cap, Pause, PlanKind } from "./schemas.ts";
import { currentPause, isAboutPlanning, type State } from "./state.ts";

/** What `/waymark status --json` prints. Scripts depend on this shape. */
export interface Status {
	readonly state: "idle" | "planning" | "running" | "paused" | "done" | "failed" | "cancelled";
	readonly kind?: PlanKind;
	readonly pauseReason?: Pause["reason"];
	/** `passed`: its checks passed, but the user had not approved them, or tests had been changed. */
	readonly tasks: readonly { id: number; subject: string; status: TaskStatus; verified: boolean; passed?: true }[];
	readonly changedTests?: readonly string[];
	readonly answer: string;
	readonly outputs: readonly string[];
	readonly error: string;
	readonly cost: number;
	readonly costByModel?: Readonly<Record<string, { dollars: number; tokens: number }>>;
	readonly budget?: Cap;
}

const PLANNER_GAVE_UP = "The planner stopped three times without committing a plan.";

export function lifecycle(state: State): Status["state"] {
	const { planning, execution } = state;
	if (planning.matches("paused") || execution.matches("paused")) return "paused";
	if (planning.hasTag("open")) return "planning";
	if (isAboutPlanning(state)) return planning.matches("failed") ? "failed" : "idle";
	if (execution.matches({ closed: "failed" })) return "failed";
	if (execution.hasTag("open")) return "running";
	if (execution.matches({ closed: "done" })) return "done";
	return execution.matches("idle") ? "idle" : "cancelled";
}

export function statusOf(fold: Fold, live: boolean, cost: number): Status {
	const state = present(fold, live);
	const damage = damageToReport(fold);
	const pause: Pause | undefined = damage ? { reason: "journal", detail: damage } : currentPause(state);
	const standing = lifecycle(state);
	const stage = pause ? "paused" : standing;
	const { plan, program, result } = state.execution.context;
	const showsRun = !isAboutPlanning(state);
	const { goal, proposal } = state.planning.context;
	const kind = showsRun ? plan.kind : goal ? proposal?.kind : "program";
	const failure = showsRun ? result : PLANNER_GAVE_UP;
	return {
		state: stage,
		...(standing !== "idle" && kind && { kind }),
		...(pause && { pauseReason: pause.reason }),
		tasks: showsRun ? plan.tasks.map((task) => taskStatus(plan, task)) : [],
		...(showsRun && plan.changedTests.length > 0 && { changedTests: plan.changedTests }),
		answer: stage === "done" ? result : "",
		outputs: showsRun ? program.outputs.map(({ text }) => text) : [],
		error: stage === "failed" ? failure : (pause?.detail ?? ""),
		cost,
	};
}

function taskStatus(plan: Plan, task: Task): Status["tasks"][number] {
	const { id, subject, status } = task;
	const level = assurance(plan, task);
	const passed = level === "passed" || level === "doubtful";
	return { id, subject, status, verified: level === "verified", ...(passed && { passed }) };
}
