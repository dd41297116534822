import type { EventOf } from "./events.ts";
import { listIds, needsAudit, standingVerdict, unmetDependencies } from "./graph.ts";
import {
	currentPhase,
	isSettled,
	MAX_TASKS,
	type Phase,
	type Plan,
	phaseById,
	type Task,
	taskById,
	tasksOf,
} from "./plan.ts";
import { blankFields, cycleProblems, taskProblems, whyMalformed } from "./plan-structure.ts";
import type { TaskChange, TaskSpec } from "./schemas.ts";

export type PlanEdit = EventOf<"task.added" | "task.updated" | "phase.updated" | "plan.completed" | "audit.started">;

/** Why the model may not do this to its plan. The machine's guard and the tool's refusal both come from here. */
export function whyIllegal(plan: Plan, edit: PlanEdit): string | undefined {
	switch (edit.type) {
		case "task.added":
			return whyNotAdd(plan, edit.task);
		case "task.updated": {
			const task = taskById(plan, edit.task);
			return task ? whyNotChangeTask(plan, task, edit.change) : noSuchTask(plan, edit.task);
		}
		case "phase.updated": {
			const phase = phaseById(plan, edit.phase);
			return phase ? whyNotChangePhase(plan, phase, edit) : noSuchPhase(plan, edit.phase);
		}
		case "plan.completed":
			return (
				whyUnfinished(plan, undefined) ??
				whyUnclaimed(edit.claim) ??
				whyUnapproved(plan, undefined, edit.fingerprint)
			);
		case "audit.started":
			return whyNotAudit(plan, edit);
	}
}

export function noSuchTask(plan: Plan, id: number | undefined): string {
	return `${id === undefined ? "id is missing" : `There is no task #${id}`}. Tasks are numbered 1 to ${plan.tasks.length}.`;
}

export function noSuchPhase(plan: Plan, id: number | undefined): string {
	if (plan.phases.length === 0) return "A Task Plan has no phases.";
	return `${id === undefined ? "id is missing" : `There is no phase #${id}`}. Phases are numbered 1 to ${plan.phases.length}.`;
}

function whyNotAdd(plan: Plan, task: TaskSpec): string | undefined {
	const phase = phaseById(plan, task.phase);
	if (plan.tasks.length >= MAX_TASKS) return `A plan holds at most ${MAX_TASKS} tasks.`;
	if (!phase && plan.phases.length > 0) return noSuchPhase(plan, task.phase);
	if (phase?.status === "done") return whyNotReopen(plan, phase);
	return whyMalformed(taskProblems(task, plan.tasks.length + 1, plan.tasks));
}

function whyNotChangeTask(plan: Plan, task: Task, change: TaskChange): string | undefined {
	if (isSettled(task))
		return `Task #${task.id} is ${task.status}, and that is final. For more work, add a task with plan_create.`;
	const changed = { ...task, ...change };
	const problems = taskProblems(changed, task.id, plan.tasks);
	if (problems.length === 0 && change.blockedBy)
		problems.push(...cycleProblems(plan.tasks.with(task.id - 1, changed)));
	if (problems.length > 0) return whyMalformed(problems);

	const unmet = unmetDependencies(plan, changed);
	const isWorkedOn = changed.status === "in_progress" || changed.status === "done";
	const outOfTurn = change.status && whyOutOfTurn(plan, phaseById(plan, task.phase));
	if (outOfTurn) return outOfTurn;
	if (isWorkedOn && unmet.length > 0) return `Task #${task.id} cannot be under way or done before ${listIds(unmet)}.`;
	if (change.status === "blocked" && !change.summary?.trim()) return "Blocking a task needs a reason.";
	if (change.status !== "done") return undefined;
	if (task.status === "blocked") return `Task #${task.id} is blocked. Set it to in_progress first.`;
	if (!change.summary?.trim()) return `Task #${task.id} needs evidence: what you ran or saw that shows it is done.`;
	return whyDeliverablesUnproven(task, change.deliverableEvidence ?? []);
}

function whyDeliverablesUnproven(
	task: Task,
	proofs: NonNullable<TaskChange["deliverableEvidence"]>,
): string | undefined {
	const targets = (task.deliverables ?? []).map(({ target }) => target.trim());
	const proven = new Set(proofs.filter(({ evidence }) => evidence.trim()).map(({ target }) => target.trim()));
	if (proofs.length === targets.length && targets.every((target) => proven.has(target))) return undefined;
	if (targets.length === 0) return `Task #${task.id} declares no deliverables. Leave deliverableEvidence out.`;
	return `deliverableEvidence needs exactly one entry, with evidence, for each of: ${JSON.stringify(targets)}.`;
}

function whyOutOfTurn(plan: Plan, phase: Phase | undefined): string | undefined {
	const current = currentPhase(plan);
	if (current && phase !== current)
		return `Phase #${phase?.id} is not open. Phases go in order, and #${current.id} comes first.`;
	return current?.status === "blocked" ? `Phase #${current.id} is blocked. Set it to in_progress first.` : undefined;
}

function whyNotChangePhase(
	plan: Plan,
	phase: Phase,
	{ change, fingerprint }: EventOf<"phase.updated">,
): string | undefined {
	const blank = whyMalformed(blankFields({ subject: change.subject, description: change.description }));
	if (blank) return blank;
	if (phase.status === "done") {
		return change.status === "in_progress" && plan.audit?.result === "rejected"
			? undefined
			: whyNotReopen(plan, phase);
	}
	const unblocks = phase.status === "blocked" && change.status !== "done";
	if (!change.status || unblocks) return undefined;
	if (change.status === "blocked" && !change.summary?.trim()) return "Blocking a phase needs a reason.";
	if (change.status !== "done") return whyOutOfTurn(plan, phase);
	const reworded = (change.subject ?? change.description) !== undefined && needsAudit(plan, phase);
	if (reworded)
		return "Rewording a phase voids its approval. Close it as it stands, or reword it and have it audited again.";
	return whyOutOfTurn(plan, phase) ?? whyUnfinished(plan, phase) ?? whyUnapproved(plan, phase, fingerprint);
}

function whyNotReopen(plan: Plan, phase: Phase): string {
	const way =
		plan.audit?.result === "rejected"
			? "Set it to in_progress first."
			: "It reopens only after goal_check rejects the goal.";
	return `Phase #${phase.id} is done. ${way}`;
}

function whyUnfinished(plan: Plan, phase: Phase | undefined): string | undefined {
	const open = tasksOf(plan, phase).filter((task) => !isSettled(task));
	if (open.length > 0) return `These tasks are not done: ${listIds(open)}.`;
	const openPhase = phase ? undefined : currentPhase(plan);
	return openPhase && `Phase #${openPhase.id} is not closed.`;
}

function whyUnclaimed(claim: { summary: string; verification: string }): string | undefined {
	if (blankFields(claim).length === 0) return undefined;
	return "Give both summary (what was achieved) and verification (how you checked every task and deliverable).";
}

function whyUnapproved(plan: Plan, phase: Phase | undefined, fingerprint: string | undefined): string | undefined {
	const scope = phase ?? plan;
	if (!needsAudit(plan, phase) || standingVerdict(scope, fingerprint ?? "") === "approved") return undefined;
	const tool = phase ? "phase_check" : "goal_check";
	if (scope.audit?.result !== "approved") return `It closes only after ${tool} approves it.`;
	return `The ${scope.audit.revision === scope.revision ? "files" : "plan"} changed after ${tool} approved, so the approval is void.`;
}

function whyNotAudit(plan: Plan, { phase: id, claim }: EventOf<"audit.started">): string | undefined {
	const phase = phaseById(plan, id);
	if (plan.kind === "task") return "A Task Plan has no audits.";
	if (id === undefined) return whyUnfinished(plan, undefined) ?? (claim && whyUnclaimed(claim));
	if (plan.kind !== "goal") return "A Phase Plan's phases are not audited.";
	if (!phase) return noSuchPhase(plan, id);
	return phase.status === "done"
		? `Phase #${id} is already closed.`
		: (whyOutOfTurn(plan, phase) ?? whyUnfinished(plan, phase));
}
