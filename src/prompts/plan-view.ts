import { assurance } from "../../machines/checks.ts";
import type { Criterion } from "../../machines/contract.ts";
import {
	frontier,
	listIds,
	rootBlockers,
	standingVerdict,
	unlockedBy,
	unmetDependencies,
} from "../../machines/graph.ts";
import { type Auditable, currentPhase, type Phase, type Plan, type Task, tasksOf } from "../../machines/plan.ts";
import { clip, headline, lines } from "../text.ts";
import { faultsIn } from "./audit.ts";
import { checkTerms, protectTerms } from "./checks.ts";

const MAX_LISTED_TASKS = 60;
const MAX_SUBJECT = 120;
const MAX_EVIDENCE = 4000;

/** What was agreed, without the tasks. */
export function goalView(plan: Plan): string {
	const { objective, description, contract, claim } = plan;
	return lines(
		`${{ program: "Plan", task: "Task Plan", phase: "Phase Plan", goal: "Goal Plan" }[plan.kind]}: ${objective}`,
		description,
		contract && `Verification: ${contract.verification}`,
		criteriaView(contract?.acceptanceCriteria ?? []),
		...(contract?.guardrails ?? []).map((text) => `Guardrail: ${text}`),
		...(contract?.nonGoals ?? []).map((text) => `Not a goal: ${text}`),
		protectTerms(plan.protect),
		claim && `Last claim: ${clip(claim.summary, MAX_EVIDENCE)}`,
		auditView(plan),
		`Tasks done: ${progress(plan.tasks)}`,
	);
}

/** Finished and later phases shrink to a line. */
export function planView(plan: Plan): string {
	const phase = currentPhase(plan);
	return lines(
		goalView(plan),
		...plan.phases.map((each) => (each === phase ? phaseView(plan, each) : phaseLine(plan, each))),
		plan.phases.length === 0 && taskList(plan.tasks),
		graphView(plan),
	);
}

export function phaseView(plan: Plan, phase: Phase): string {
	return lines(
		phaseLine(plan, phase),
		phase.description,
		phase.status === "blocked" && `Blocked: ${phase.summary}`,
		criteriaView(phase.acceptanceCriteria),
		auditView(phase),
		taskList(tasksOf(plan, phase)),
	);
}

export function taskView(plan: Plan, task: Task): string {
	const { status, summary, deliverables = [], deliverableEvidence = [] } = task;
	const unmet = unmetDependencies(plan, task);
	const unlocked = status === "done" ? [] : unlockedBy(plan, task);
	return lines(
		taskLine(task),
		task.description,
		unmet.length > 0 && `Waits for ${listIds(unmet)}; root blockers: ${listIds(rootBlockers(plan, task))}`,
		unlocked.length > 0 && `Finishing it unlocks ${listIds(unlocked)}`,
		...deliverables.map(({ target, description }) => `Deliverable ${target}: ${description}`),
		status === "done" ? `Standing: ${assurance(plan, task)}` : checkTerms(task),
		(status === "done" || status === "blocked") &&
			`${status === "done" ? "Evidence" : "Blocked"}: ${clip(summary ?? "", MAX_EVIDENCE)}`,
		...deliverableEvidence.map(({ target, evidence }) => `Evidence for ${target}: ${clip(evidence, MAX_EVIDENCE)}`),
	);
}

export function auditView(scope: Auditable): string | undefined {
	const { audit } = scope;
	if (!audit) return undefined;
	const isOutdated = audit.result !== "audit_error" && !standingVerdict(scope);
	const faults = audit.acceptedByUser ? [] : faultsIn(audit.findings);
	return lines(
		`Audit: ${audit.result}${audit.acceptedByUser ? " by the user" : ""}${isOutdated ? ", before the plan last changed" : ""}`,
		audit.detail,
		...faults.map((fault) => `- ${fault}`),
	);
}

function graphView(plan: Plan): string {
	const { inProgress, ready, waiting, blocked } = frontier(plan);
	const unlocks = ready.slice(0, 10).flatMap((task) => {
		const unlocked = unlockedBy(plan, task);
		return unlocked.length > 0 ? [`#${task.id} unlocks ${listIds(unlocked)}`] : [];
	});
	const roots = new Set(waiting.slice(0, MAX_LISTED_TASKS).flatMap((task) => rootBlockers(plan, task)));
	const groups = {
		"In progress": inProgress,
		Ready: ready,
		Waiting: waiting,
		Blocked: blocked,
		"Root blockers": [...roots],
	};
	return lines(
		...Object.entries(groups).map(([name, tasks]) => tasks.length > 0 && `${name}: ${listIds(tasks)}`),
		...unlocks,
	);
}

function criteriaView(criteria: readonly Criterion[]): string | undefined {
	const numbered = criteria.map(
		({ criterion, evidence, check }, at) =>
			`Criterion ${at + 1}: ${criterion} (${evidence}${check ? `; check: ${check}` : ""})`,
	);
	return lines(...numbered) || undefined;
}

function taskList(tasks: readonly Task[]): string {
	const shown =
		tasks.length > MAX_LISTED_TASKS
			? tasks.filter(({ status }) => status !== "done").slice(0, MAX_LISTED_TASKS)
			: tasks;
	return lines(
		...shown.map(taskLine),
		shown.length < tasks.length && `${tasks.length - shown.length} more are not listed.`,
	);
}

function taskLine({ id, status, subject, blockedBy = [] }: Task): string {
	return `#${id} [${status}] ${headline(subject, MAX_SUBJECT)}${blockedBy.length > 0 ? ` (after ${listIds(blockedBy)})` : ""}`;
}

function phaseLine(plan: Plan, phase: Phase): string {
	return `Phase #${phase.id} [${phase.status}, ${progress(tasksOf(plan, phase))}] ${headline(phase.subject, MAX_SUBJECT)}`;
}

function progress(tasks: readonly Task[]): string {
	return `${tasks.filter(({ status }) => status === "done").length}/${tasks.length}`;
}
