import { listIds, type Move, nextMove } from "../../machines/graph.ts";
import type { Phase, Plan, Task } from "../../machines/plan.ts";
import { clip, lines } from "../text.ts";
import { checkTerms } from "./checks.ts";

/** The model wrote these itself, and plan_read has them whole. */
const MAX_DESCRIPTION = 600;

/** The next legal move. Every result and refusal ends with it, so that no request is spent on asking. */
export function nextMoveText(plan: Plan, fingerprint?: string): string {
	return `Next: ${describeMove(plan, nextMove(plan, fingerprint))}`;
}

function describeMove(plan: Plan, move: Move): string {
	switch (move.kind) {
		case "work":
			return describeWork(move.task);
		case "unblock":
			return `nothing is ready, because ${listIds(move.tasks)} is blocked. Resolve that and set it to in_progress, or pause the goal with a reason.`;
		case "unblockPhase":
			return `phase #${move.phase.id} is blocked. Resolve that and set it to in_progress, or pause the goal with a reason.`;
		case "audit":
			return `${move.phase ? "add a task if work remains, else " : ""}call ${auditCall(move.phase)}.`;
		case "repair":
			return `fix what the audit found, then call ${auditCall(move.phase)} again.`;
		case "close":
			return describeClosing(plan, move.phase);
	}
}

function describeWork(task: Task): string {
	const { id, subject, description, deliverables = [] } = task;
	return lines(
		`task #${id}, ${clip(subject, MAX_DESCRIPTION)}: ${clip(description, MAX_DESCRIPTION)}`,
		deliverables.length > 0 &&
			`It needs deliverableEvidence for ${JSON.stringify(deliverables.map(({ target }) => target))}.`,
		checkTerms(task),
	);
}

function auditCall(phase: Phase | undefined): string {
	return phase ? `phase_check for phase #${phase.id}` : "goal_check";
}

function describeClosing(plan: Plan, phase: Phase | undefined): string {
	if (phase) {
		const close = `close phase #${phase.id} with plan_update (target phase, status done).`;
		return plan.kind === "goal" ? close : `add a task if work remains, else ${close}`;
	}
	const close = "close the goal with plan_update (target goal, status done, summary, verification).";
	if (plan.kind !== "task") return `change no more files, and ${close}`;
	return `check the work against every task's description and deliverables. Add a task for anything missing, else ${close}`;
}
