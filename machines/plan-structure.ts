import type { Criterion, GoalProposal } from "./contract.ts";
import { findCycle } from "./graph.ts";
import { MAX_TASKS } from "./plan.ts";
import type { TaskSpec } from "./schemas.ts";

const MAX_PROBLEMS_SHOWN = 10;

/** Code checks the structure of a plan. Whether it makes sense is for a model and the user to judge. */
export function whyMalformed(problems: readonly string[]): string | undefined {
	const more = problems.length - MAX_PROBLEMS_SHOWN;
	return (
		[...problems.slice(0, MAX_PROBLEMS_SHOWN), ...(more > 0 ? [`And ${more} more.`] : [])].join("\n") || undefined
	);
}

/** A problem for each of the fields that is there and blank. */
export function blankFields(fields: Readonly<Record<string, string | undefined>>, owner = ""): string[] {
	return Object.entries(fields).flatMap(([name, text]) => (text?.trim() === "" ? [`${owner}${name} is blank.`] : []));
}

export function taskListProblems(tasks: readonly TaskSpec[]): string[] {
	if (tasks.length === 0) return ["A plan needs at least one task."];
	if (tasks.length > MAX_TASKS) return [`A plan holds at most ${MAX_TASKS} tasks.`];
	const problems = tasks.flatMap((task, at) => taskProblems(task, at + 1, tasks));
	return problems.length > 0 ? problems : cycleProblems(tasks);
}

export function taskProblems(task: TaskSpec, id: number, tasks: readonly TaskSpec[]): string[] {
	const owner = `Task #${id}: `;
	const { subject, description, deliverables = [], blockedBy = [], checks = [] } = task;
	const isRepeated = new Set(deliverables.map(({ target }) => target.trim())).size < deliverables.length;
	return [
		...blankFields({ subject, description }, owner),
		...deliverables.flatMap((deliverable) => blankFields(deliverable, `${owner}a deliverable's `)),
		...checks.flatMap(({ command }) => blankFields({ command }, `${owner}a check's `)),
		...(isRepeated ? [`${owner}two deliverables have the same target.`] : []),
		...blockedBy.flatMap((other) => {
			const dependency = tasks[other - 1];
			if (other === id) return [`${owner}it cannot wait for itself.`];
			if (!dependency)
				return [`${owner}there is no task #${other} to wait for. Tasks are numbered 1 to ${tasks.length}.`];
			return (dependency.phase ?? 0) > (task.phase ?? 0)
				? [`${owner}it cannot wait for #${other}, in a later phase.`]
				: [];
		}),
	];
}

export function cycleProblems(tasks: readonly TaskSpec[]): string[] {
	const cycle = findCycle(tasks);
	return cycle ? [`These tasks would wait for each other: #${cycle.join(" -> #")}. Drop one dependency.`] : [];
}

export function proposalProblems({ kind, objective, description, contract, phases, tasks }: GoalProposal): string[] {
	const staffed = new Set(tasks.map(({ phase }) => phase));
	return [
		...blankFields({ objective, description, verification: contract.verification }),
		...criteriaProblems(contract.acceptanceCriteria, "The goal: "),
		...(phases.length === 0 ? ["A plan needs at least one phase."] : taskListProblems(tasks)),
		...phases.flatMap((phase, at) => {
			const owner = `Phase #${at + 1}: `;
			return [
				...blankFields({ subject: phase.subject, description: phase.description }, owner),
				...(staffed.has(at + 1) ? [] : [`${owner}it has no tasks.`]),
				...(kind === "goal" ? criteriaProblems(phase.acceptanceCriteria, owner) : []),
			];
		}),
	];
}

export function criteriaProblems(criteria: readonly Criterion[], owner: string): string[] {
	if (criteria.length === 0) return [`${owner}acceptanceCriteria needs at least one criterion.`];
	return criteria.flatMap((criterion, at) => blankFields(criterion, `${owner}criterion ${at + 1}'s `));
}
