import {
	type Auditable,
	currentPhase,
	isSettled,
	type Phase,
	type Plan,
	type Task,
	taskById,
	tasksOf,
} from "./plan.ts";
import type { TaskSpec } from "./schemas.ts";

/** The open tasks of the current phase. Ready means that the dependencies are done, and nothing more. */
export interface Frontier {
	readonly inProgress: readonly Task[];
	readonly ready: readonly Task[];
	readonly waiting: readonly Task[];
	readonly blocked: readonly Task[];
}

/** The next legal move in a plan that the model leads. With no `phase`, it concerns the whole goal. */
export type Move =
	| { readonly kind: "work"; readonly task: Task }
	| { readonly kind: "unblock"; readonly tasks: readonly Task[] }
	| { readonly kind: "unblockPhase"; readonly phase: Phase }
	| { readonly kind: "audit" | "repair" | "close"; readonly phase: Phase | undefined };

export function unmetDependencies(plan: Plan, task: TaskSpec): number[] {
	return (task.blockedBy ?? []).filter((id) => !isSettled(taskById(plan, id)));
}

export function frontier(plan: Plan): Frontier {
	const tasks = tasksOf(plan, currentPhase(plan));
	const pending = Object.groupBy(
		tasks.filter(({ status }) => status === "pending"),
		(task) => (unmetDependencies(plan, task).length === 0 ? "ready" : "waiting"),
	);
	return {
		inProgress: tasks.filter(({ status }) => status === "in_progress"),
		ready: pending.ready ?? [],
		waiting: pending.waiting ?? [],
		blocked: tasks.filter(({ status }) => status === "blocked"),
	};
}

/** The tasks at the bottom of what this one waits for: blocked themselves, or waiting for nothing. */
export function rootBlockers(plan: Plan, task: Task): Task[] {
	const roots: Task[] = [];
	const reached = new Set(unmetDependencies(plan, task));
	for (const id of reached) {
		const dependency = taskById(plan, id);
		if (!dependency) continue;
		const below = dependency.status === "blocked" ? [] : unmetDependencies(plan, dependency);
		if (below.length === 0) roots.push(dependency);
		for (const next of below) reached.add(next);
	}
	return roots;
}

/** The tasks that wait for this one alone. */
export function unlockedBy(plan: Plan, task: Task): Task[] {
	return plan.tasks.filter((other) => {
		const unmet = new Set(unmetDependencies(plan, other));
		return other.status === "pending" && unmet.size === 1 && unmet.has(task.id);
	});
}

/** The ids along one cycle, if there is any. */
export function findCycle(tasks: readonly TaskSpec[]): number[] | undefined {
	const cleared = new Set<number>();
	const path = new Set<number>();
	const visit = (id: number): number[] | undefined => {
		if (path.has(id)) return [...[...path].slice([...path].indexOf(id)), id];
		if (cleared.has(id)) return undefined;
		path.add(id);
		for (const next of tasks[id - 1]?.blockedBy ?? []) {
			const cycle = visit(next);
			if (cycle) return cycle;
		}
		path.delete(id);
		cleared.add(id);
		return undefined;
	};
	return tasks.reduce<number[] | undefined>((cycle, _, at) => cycle ?? visit(at + 1), undefined);
}

/**
 * The verdict that still holds. Any edit voids an approval, but only finished work answers a rejection. The files count
 * only if `fingerprint` says how they stand.
 */
export function standingVerdict(scope: Auditable, fingerprint?: string): "approved" | "rejected" | undefined {
	const { audit, revision, finished = 0 } = scope;
	if (!audit || audit.result === "audit_error") return undefined;
	if (audit.result === "approved" ? audit.revision !== revision : audit.finished !== finished) return undefined;
	return fingerprint === undefined || fingerprint === audit.fingerprint ? audit.result : undefined;
}

export function needsAudit(plan: Plan, phase: Phase | undefined): boolean {
	return phase ? plan.kind === "goal" : plan.kind !== "task";
}

export function nextMove(plan: Plan, fingerprint?: string): Move {
	const phase = currentPhase(plan);
	if (phase?.status === "blocked") return { kind: "unblockPhase", phase };
	const { inProgress, ready, blocked } = frontier(plan);
	const task = inProgress[0] ?? ready[0];
	if (task) return { kind: "work", task };
	if (blocked.length > 0) return { kind: "unblock", tasks: blocked };
	const verdict = needsAudit(plan, phase) ? standingVerdict(phase ?? plan, fingerprint) : "approved";
	return { kind: verdict === "approved" ? "close" : verdict === "rejected" ? "repair" : "audit", phase };
}

/** Such as `#1, #4 and 12 more`. */
export function listIds(items: readonly (number | { readonly id: number })[]): string {
	const shown = items.slice(0, 20).map((item) => `#${typeof item === "number" ? item : item.id}`);
	return shown.join(", ") + (items.length > shown.length ? ` and ${items.length - shown.length} more` : "");
}
