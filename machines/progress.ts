import type { TaskStatus } from "./plan.ts";
import type { State } from "./state.ts";

export interface StepProgress {
	readonly title: string;
	readonly status: TaskStatus;
}

/**
 * The steps to show. A program only adds a task when it gets there, so where its source announces numbered steps,
 * those give the whole picture: the ones ahead, and the ones that run outside pi.
 */
export function stepProgress({ execution }: State): StepProgress[] {
	const { plan, program } = execution.context;
	const isAnnounced = program.outline.length > 0 && program.outline.every((step) => step.heading !== undefined);
	if (!isAnnounced) return plan.tasks.map(({ subject, status }) => ({ title: subject, status }));

	const reachedAfter = new Map(program.outputs.map((line) => [line.text, line.afterEffects]));
	return program.outline.map(({ title, heading = "", executor }) => {
		const from = reachedAfter.get(heading);
		if (from === undefined) return { title, status: "pending" };
		const task = executor === "pi" ? plan.tasks.find(({ step }) => step && step.effect >= from) : undefined;
		if (task) return { title, status: task.status };
		const result = program.effects[from]?.result;
		if (result) return { title, status: result.ok ? "done" : "failed" };
		return { title, status: execution.hasTag("open") ? "in_progress" : "pending" };
	});
}
