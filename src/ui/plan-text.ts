import { listIds, nextMove, standingVerdict } from "../../machines/graph.ts";
import type { Auditable, Phase, Plan, TaskStatus } from "../../machines/plan.ts";
import { type StepProgress, stepProgress } from "../../machines/progress.ts";
import type { State } from "../../machines/state.ts";
import { headline } from "../text.ts";
import { describeAssurance, STATUS_MARKS } from "./format.ts";
import { doubtMark } from "./grades.ts";

const BRIEF_LENGTH = 400;

/** A task, or a step of a program. */
export interface StepItem extends StepProgress {
	readonly kind: "step";
	readonly id: number;
	/** How far its "done" can be trusted. */
	readonly assurance: string;
	readonly mark: string;
}

export interface PhaseItem {
	readonly kind: "phase";
	readonly id: number;
	readonly status: TaskStatus;
	readonly phase: Phase;
	readonly steps: readonly StepItem[];
}

export type Item = StepItem | PhaseItem;

/** What every display lists. */
export interface Outline {
	readonly steps: readonly StepItem[];
	readonly phases: readonly PhaseItem[];
	/** Each phase, followed by its tasks. */
	readonly items: readonly Item[];
	readonly current: StepItem | undefined;
}

/** Phases and tasks with their marks, the next move and the last audit. */
export function describePlan(state: State): string[] {
	const { plan } = state.execution.context;
	const { items, phases } = outlineOf(state);
	const move = describeMove(state);
	const audit = describeLastAudit(plan);
	return [
		...items.map((item) => (item.kind === "step" && phases.length > 0 ? "  " : "") + itemLabel(item)),
		...(move ? [`Next: ${move}`] : []),
		...(audit ? [audit] : []),
	];
}

export function outlineOf(state: State): Outline {
	const { plan } = state.execution.context;
	const isOpen = state.execution.hasTag("open");
	const move = isOpen && plan.kind !== "program" ? nextMove(plan) : undefined;
	// The model may go from ready straight to done, so the task in hand can still be pending.
	const inHand = move?.kind === "work" ? move.task : undefined;
	const steps = stepProgress(state).map(
		({ title, status, task, result }, at): StepItem => ({
			kind: "step",
			id: at + 1,
			title,
			mark: (task && doubtMark(plan, task)) || STATUS_MARKS[inHand && task === inHand ? "in_progress" : status],
			assurance: task ? describeAssurance(plan, task) : "",
			status: inHand && task === inHand ? "in_progress" : status,
			...(task && { task }),
			...(result && { result }),
		}),
	);
	const byPhase = Map.groupBy(steps, ({ task }) => task?.phase);
	const phases = plan.phases.map((phase): PhaseItem => {
		const status = phase.id === inHand?.phase ? "in_progress" : phase.status;
		return { kind: "phase", id: phase.id, status, phase, steps: byPhase.get(phase.id) ?? [] };
	});
	const items = phases.length > 0 ? phases.flatMap((phase) => [phase, ...phase.steps]) : steps;
	const focus = move?.kind === "unblock" ? move.tasks[0] : inHand;
	const reached = isOpen && !move ? steps.findLast(({ status }) => status !== "pending") : undefined;
	return { steps, phases, items, current: focus ? steps[focus.id - 1] : reached };
}

/** A text as it appears in a list. */
export function brief(text: string): string {
	return headline(text, BRIEF_LENGTH);
}

/** Such as `3/12`. */
export function tally(items: readonly { readonly status: TaskStatus }[]): string {
	return `${items.filter(({ status }) => status === "done" || status === "skipped").length}/${items.length}`;
}

export function itemLabel(item: Item): string {
	const mark = item.kind === "step" ? item.mark : STATUS_MARKS[item.status];
	if (item.kind === "phase") return `${mark} Phase ${item.id} (${tally(item.steps)}): ${brief(item.phase.subject)}`;
	// Commands take the task's number, and a program's steps that run outside pi have none.
	const number = item.task && item.task.id !== item.id && `task ${item.task.id}`;
	const notes = [number, item.assurance].filter(Boolean).join(", ");
	return `${mark} ${item.id}. ${brief(item.title)}${notes && ` (${notes})`}`;
}

export function scopeName(phase: Phase | undefined): string {
	return phase ? `phase ${phase.id}` : "the goal";
}

/** The next legal move and why. A program makes its own moves. */
export function describeMove({ execution }: State): string | undefined {
	const { plan } = execution.context;
	if (plan.kind === "program" || !execution.hasTag("open")) return undefined;
	const move = nextMove(plan);
	switch (move.kind) {
		case "work": {
			const { id, status, blockedBy = [] } = move.task;
			if (status === "in_progress") return `Finish task ${id}, which is in progress.`;
			return `Do task ${id}, which ${blockedBy.length > 0 ? "has its dependencies done" : "waits for nothing"}.`;
		}
		case "unblock":
			return `Unblock ${listIds(move.tasks)}, since no other task is ready.`;
		case "unblockPhase":
			return `Unblock phase ${move.phase.id}: ${brief(move.phase.summary ?? "")}`;
		case "audit":
			return execution.matches({ active: "auditing" })
				? `Wait for the audit of ${scopeName(move.phase)}.`
				: `Audit ${scopeName(move.phase)}, since all its tasks are claimed done.`;
		case "repair":
			return `Fix what the audit of ${scopeName(move.phase)} rejected, then audit again.`;
		case "close": {
			const why = (move.phase ?? plan).audit ? "it is approved" : "all its tasks are claimed done";
			return `Close ${plan.kind === "task" ? "the plan" : scopeName(move.phase)}, since ${why}.`;
		}
	}
}

export function describeLastAudit(plan: Plan): string | undefined {
	const phase = plan.audit ? undefined : plan.phases.findLast(({ audit }) => audit);
	const verdict = describeVerdict(phase ?? plan);
	return verdict && `Last audit, of ${scopeName(phase)}: ${verdict}`;
}

export function describeVerdict(scope: Auditable): string | undefined {
	const { audit } = scope;
	if (!audit) return undefined;
	if (audit.result === "rejected") return `rejected on ${describeObjection(scope)}`;
	if (audit.result === "audit_error") return `no verdict${audit.detail ? ":" : " on"} ${describeObjection(scope)}`;
	const approval = audit.acceptedByUser ? "accepted by you, not approved by the auditor" : "approved";
	return standingVerdict(scope) ? approval : `${approval}, but the plan has changed since`;
}

/** What kept the last audit from approving. */
export function describeObjection({ audit }: Auditable): string {
	if (audit?.detail) return brief(audit.detail);
	const open = audit?.findings.filter(({ met }) => met !== true) ?? [];
	const first = open.find(({ met }) => met === false) ?? open[0];
	if (!first) return "its criteria";
	return `criterion ${first.id}${open.length > 1 ? ` (and ${open.length - 1} more)` : ""}: ${brief(first.evidence)}`;
}
