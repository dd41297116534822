import type { Task, TaskStatus } from "./plan.ts";
import type { Program } from "./program.ts";
import type { EffectRecord } from "./schemas.ts";
import type { State } from "./state.ts";

export interface StepProgress {
	readonly title: string;
	readonly status: TaskStatus;
	/** Once the step has been handed to pi. */
	readonly task?: Task;
	/** Of a step that ran outside pi. */
	readonly result?: EffectRecord["result"];
}

/**
 * The steps to show. A program only adds a task when it gets there, so where its source announces numbered steps,
 * those give the whole picture: the ones ahead, and the ones that run outside pi.
 */
export function stepProgress({ execution }: State): StepProgress[] {
	const { plan, program } = execution.context;
	if (!isAnnounced(program)) return plan.tasks.map((task) => ({ title: task.subject, status: task.status, task }));

	const reachedAfter = new Map<string | undefined, number>(
		program.outputs.map((line) => [line.text, line.afterEffects]),
	);
	return program.outline.map(({ title, heading, executor }, at) => {
		const from = reachedAfter.get(heading);
		if (from === undefined) return { title, status: "pending" };
		const until = reachedAfter.get(program.outline[at + 1]?.heading) ?? Number.POSITIVE_INFINITY;
		// Of a step's alternatives, the last one tried.
		const last = plan.tasks[tasksBefore(plan.tasks, until) - 1];
		const task = executor === "pi" && last?.step && last.step.effect >= from ? last : undefined;
		if (task) return { title, status: task.status, task };
		const result = taskResultFrom(program.effects, from);
		if (result) return { title, status: result.ok ? "done" : "failed", result };
		return { title, status: execution.hasTag("open") ? "in_progress" : "pending" };
	});
}

/** A model turn that leaves calls to run is not the task's last. */
function taskResultFrom(effects: readonly EffectRecord[], from: number): EffectRecord["result"] | undefined {
	for (let index = from; index < effects.length; index++) {
		const { kind, result } = effects[index] ?? {};
		if (kind === "task" && result && !(result.ok && Object.hasOwn(Object(result.value), "calls"))) return result;
	}
	return undefined;
}

/** A program's tasks are in the order of their effects, so this can bisect. */
function tasksBefore(tasks: readonly Task[], effect: number): number {
	let low = 0;
	for (let high = tasks.length; low < high; ) {
		const middle = (low + high) >> 1;
		if ((tasks[middle]?.step?.effect ?? -1) < effect) low = middle + 1;
		else high = middle;
	}
	return low;
}

/** A program that does not announce its steps may be a loop, which is likely to go on for a while yet. */
export function tasksLeft(state: State): number {
	const { plan, program } = state.execution.context;
	const open = stepProgress(state).filter(({ status }) => status === "pending" || status === "in_progress").length;
	if (plan.kind !== "program" || isAnnounced(program)) return open;
	const written = program.outline.length;
	return written >= plan.tasks.length ? written - plan.tasks.length : Math.floor(plan.tasks.length / 2);
}

function isAnnounced({ outline }: Program): boolean {
	return outline.length > 0 && outline.every((step) => step.heading !== undefined);
}
