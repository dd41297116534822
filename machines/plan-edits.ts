import { noteProgress } from "./breakers.ts";
import type { Finding } from "./contract.ts";
import type { EventOf } from "./events.ts";
import type { Execution } from "./execution-context.ts";
import {
	type Audit,
	addTasks,
	changePhase,
	changeTask,
	currentPhase,
	isSameWork,
	type Plan,
	phaseById,
	revise,
	taskById,
} from "./plan.ts";

type Edit = EventOf<"task.added" | "task.updated" | "phase.updated">;

/** Past this, rewording an item or flipping its status is churn. Finishing it always counts. */
const MAX_PRODUCTIVE_EDITS = 4;

export function applyEdit(context: Execution, edit: Edit): Execution {
	const { plan } = context;
	const breakers = isProgress(plan, edit) ? noteProgress(context.breakers) : context.breakers;
	return { ...context, plan: edited(plan, edit), breakers, outage: undefined };
}

function isProgress(plan: Plan, edit: Edit): boolean {
	if (edit.type === "task.added") return !plan.tasks.some((task) => isSameWork(task, edit.task));
	const task = edit.type === "task.updated" ? taskById(plan, edit.task) : undefined;
	const { edits = 0 } = (edit.type === "phase.updated" ? phaseById(plan, edit.phase) : task) ?? {};
	return !task?.isRepeat && (edit.change.status === "done" || edits < MAX_PRODUCTIVE_EDITS);
}

function edited(plan: Plan, edit: Edit): Plan {
	if (edit.type === "task.added") return revise(addTasks(plan, [edit.task]), edit.task.phase);
	if (edit.type === "phase.updated") {
		const phase = phaseById(plan, edit.phase);
		const changed = changePhase(plan, phase, { ...edit.change, edits: (phase?.edits ?? 0) + 1 });
		// Closing a phase leaves its approval standing.
		return revise(changed, edit.change.status === "done" ? undefined : edit.phase);
	}
	const task = taskById(plan, edit.task);
	const phase = phaseById(plan, task?.phase);
	const begun = edit.change.status ? changePhase(plan, phase, { status: "in_progress" }) : plan;
	return revise(
		changeTask(begun, task, { ...edit.change, edits: (task?.edits ?? 0) + 1 }),
		task?.phase,
		edit.change.status === "done",
	);
}

/** Code, and not the auditor, concludes. */
export function conclude(findings: readonly Finding[]): Audit["result"] {
	if (findings.some(({ met }) => met === false)) return "rejected";
	return findings.length > 0 && findings.every(({ met }) => met === true) ? "approved" : "audit_error";
}

/** The audit of what is up for audit: the open phase, or the goal once all phases are closed. */
export function latestAudit(plan: Plan): Audit | undefined {
	return (currentPhase(plan) ?? plan).audit;
}

export function hasUnapprovedAudit(plan: Plan): boolean {
	return (latestAudit(plan)?.result ?? "approved") !== "approved";
}

export function rejectionsInARow({ plan, breakers }: Execution): number {
	return breakers.rejections[currentPhase(plan) ? "phase" : "goal"];
}

export function approvalsOfRevision(plan: Plan): number {
	const { audit, revision } = currentPhase(plan) ?? plan;
	return audit?.revision === revision ? audit.approvals : 0;
}

export function recordAudit(context: Execution, change: Partial<Audit> & Pick<Audit, "result">): Execution {
	const { plan, breakers } = context;
	const phase = currentPhase(plan);
	const { audit: last, revision, finished = 0 } = phase ?? plan;
	const approvals = change.result === "approved" ? approvalsOfRevision(plan) + 1 : 0;
	const carried = { findings: last?.findings ?? [], model: last?.model ?? "" };
	const audit: Audit = { fingerprint: "", ...carried, revision, finished, approvals, ...change };
	const before = rejectionsInARow(context);
	const streak = { approved: 0, rejected: before + 1, audit_error: before }[audit.result];
	return {
		...context,
		plan: withLatestAudit(plan, audit),
		breakers: {
			...noteProgress(breakers),
			rejections: { ...breakers.rejections, [phase ? "phase" : "goal"]: streak },
		},
	};
}

/** Keeps the report for the next auditor, and lets the same work be audited again. */
export function voidAudit(context: Execution): Execution {
	const audit = latestAudit(context.plan);
	return audit ? { ...context, plan: withLatestAudit(context.plan, { ...audit, finished: -1 }) } : context;
}

function withLatestAudit(plan: Plan, audit: Audit): Plan {
	const phase = currentPhase(plan);
	return phase ? changePhase(plan, phase, { audit }) : { ...plan, audit };
}
