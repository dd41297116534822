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
	type Plan,
	phaseById,
	revise,
	taskById,
} from "./plan.ts";

type Edit = EventOf<"task.added" | "task.updated" | "phase.updated">;

/** Past this, rewording an item or flipping its status is churn. Finishing it always counts. */
const MAX_PRODUCTIVE_EDITS = 4;

export function applyEdit(context: Execution, edit: Edit): Execution {
	const { plan, breakers } = context;
	const item =
		edit.type === "task.updated"
			? taskById(plan, edit.task)
			: phaseById(plan, "phase" in edit ? edit.phase : undefined);
	const isProgress =
		edit.type === "task.added" || edit.change.status === "done" || (item?.edits ?? 0) < MAX_PRODUCTIVE_EDITS;
	return {
		...context,
		plan: edited(plan, edit),
		breakers: isProgress ? noteProgress(breakers) : breakers,
		outage: undefined,
	};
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
	const begun =
		edit.change.status && phase?.status === "pending" ? changePhase(plan, phase, { status: "in_progress" }) : plan;
	return revise(changeTask(begun, task, { ...edit.change, edits: (task?.edits ?? 0) + 1 }), task?.phase);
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

export function recordAudit(context: Execution, change: Partial<Audit> & Pick<Audit, "result">): Execution {
	const { audit: last, revision } = currentPhase(context.plan) ?? context.plan;
	const audit: Audit = {
		fingerprint: "",
		findings: last?.findings ?? [],
		model: last?.model ?? "",
		revision,
		...change,
	};
	const { rejections } = context.breakers;
	const streak = { approved: 0, rejected: rejections + 1, audit_error: rejections }[audit.result];
	return {
		...context,
		plan: withLatestAudit(context.plan, audit),
		breakers: { ...noteProgress(context.breakers), rejections: streak },
	};
}

/** Keeps the report for the next auditor, and lets the same work be audited again. */
export function voidAudit(context: Execution): Execution {
	const audit = latestAudit(context.plan);
	return audit ? { ...context, plan: withLatestAudit(context.plan, { ...audit, revision: -1 }) } : context;
}

function withLatestAudit(plan: Plan, audit: Audit): Plan {
	const phase = currentPhase(plan);
	return phase ? changePhase(plan, phase, { audit }) : { ...plan, audit };
}
