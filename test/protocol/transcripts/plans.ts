// How plans are drafted and started.

import { confirm, propose, review, startGoal, taskPlan } from "../graph/inputs.ts";
import { DRAFT, startProgram } from "../inputs.ts";

export const SUBMIT = { type: "submitDraft", draft: DRAFT };
export const SAVE = { type: "saveDraft", path: "plans/work.dml" };
export const reviewed = (decision, items) => (session) => review(session, decision, items);

/** A task with these checks. */
export function job(subject, ...commands) {
	return { subject, description: "Why.", checks: commands.map((command) => ({ command })) };
}

export const delivering = (target) => ({ ...job("Write"), deliverables: [{ target, description: "It exists." }] });

/** Starts a Task Plan of these tasks. */
export const jobs = (...tasks) => ({ ...taskPlan(), tasks });
export const ONE_JOB = jobs(job("A"));

/** The inputs that start a Phase or Goal Plan. `terms` go into its contract. */
export function confirmed(kind, shapes, { tasks, tree, ...terms } = {}) {
	const { type, proposal } = propose(kind, shapes);
	const filled = { ...proposal, contract: { ...proposal.contract, ...terms }, tasks: tasks ?? proposal.tasks };
	return [startGoal(), { type, proposal: filled }, reviewed("approve"), confirm(tree)];
}

/** The inputs that start a Phase Plan with these tasks in its one phase. */
export function phaseOfJobs(tasks, terms) {
	return confirmed("phase", [[]], { tasks: tasks.map((task) => ({ ...task, phase: 1 })), tree: "t0", ...terms });
}

/** Starts a program with no script, so the test makes its requests. `fields` go into the program itself. */
export function run({ program: fields, ...options } = {}) {
	const start = startProgram([], options);
	return { ...start, program: { ...start.program, ...fields } };
}

export const RUN_WITH_CHECKS = run({ approvedChecks: ["unit", "lint"] });
export const RUN_BY_MODEL = run({ program: { byModel: true } });
