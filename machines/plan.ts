import type { Grants, PlanKind, TaskSpec } from "./schemas.ts";

export const MAX_TASKS = 2000;

export type TaskStatus = "pending" | "in_progress" | "done" | "blocked" | "failed" | "skipped";

export interface Task extends TaskSpec {
	readonly id: number;
	readonly status: TaskStatus;
	/** How often it was handed to the model. */
	readonly starts: number;
	/** What the model last reported: the result, or why it is blocked. */
	readonly summary?: string;
}

/** The one model of every kind of plan. A DML program adds its tasks as it reaches them. */
export interface Plan {
	readonly id: string;
	readonly kind: PlanKind;
	readonly objective: string;
	/** The purpose and the assumptions that every task shares. */
	readonly description: string;
	readonly grants: Grants;
	/** Numbered from 1, in order. */
	readonly tasks: readonly Task[];
	/** What the user said while the plan ran. */
	readonly guidance: readonly string[];
}

export const NO_PLAN: Plan = {
	id: "",
	kind: "program",
	objective: "",
	description: "",
	grants: [],
	tasks: [],
	guidance: [],
};

export function taskById(plan: Plan, id: number): Task | undefined {
	return plan.tasks[id - 1];
}

export function currentTask(plan: Plan): Task | undefined {
	return plan.tasks.findLast((task) => task.status === "in_progress");
}

export function addTask(plan: Plan, spec: TaskSpec): Plan {
	return { ...plan, tasks: [...plan.tasks, { ...spec, id: plan.tasks.length + 1, status: "pending", starts: 0 }] };
}

export function changeTask(plan: Plan, task: Task | undefined, change: Partial<Task>): Plan {
	return task ? { ...plan, tasks: plan.tasks.with(task.id - 1, { ...task, ...change }) } : plan;
}

export function addGrants(held: Grants, given: Grants): Grants {
	return [...new Set([...held, ...given])];
}
