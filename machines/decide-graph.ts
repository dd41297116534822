import { checked } from "./checks.ts";
import { holdsTaskPlan } from "./decide-planning.ts";
import type { Event, EventOf } from "./events.ts";
import { standingVerdict } from "./graph.ts";
import type { Facts, GraphInput, Proposal, Update } from "./inputs.ts";
import { currentPhase, type Plan, phaseById, taskById } from "./plan.ts";
import { noSuchPhase, noSuchTask, type PlanEdit, whyIllegal } from "./plan-rules.ts";
import { blankFields, taskListProblems, whyMalformed } from "./plan-structure.ts";
import type { Pause, PhaseChange, TaskChange } from "./schemas.ts";
import { isOpen, type State } from "./state.ts";

/** Pauses that no one chose. They must not keep the model from starting over when the user asks for something new. */
const REPLACEABLE: readonly Pause["reason"][] = ["no_progress", "interrupted", "model_error", "checks"];

/** The model's own moves in a Task, Phase or Goal Plan. */
export function proposeForGraph(state: State, input: GraphInput, facts: Facts): Proposal {
	if (input.type === "startTaskPlan") return startTaskPlan(state, input, facts);
	const { execution } = state;
	const { plan, pause } = execution.context;
	const unavailable = whyNoGraph(state);
	if (unavailable) return unavailable;
	const closesGoal = input.type === "updatePlan" && input.update.target === "goal" && input.update.status === "done";
	if (pause && !(closesGoal && plan.kind === "task" && pause.reason === "no_progress")) return describePause(pause);

	const events = proposeEdits(plan, input);
	if (typeof events === "string" || events.length === 0) return events;
	const wakes: Event[] = execution.matches({ active: "choosing" })
		? []
		: [{ type: "plan.resumed", attempt: facts.freshId, grants: [], inTurn: true }];
	return [...wakes, ...events];
}

/** Why the plan tools have nothing to work on. */
export function whyNoGraph({ planning, execution }: State): string | undefined {
	if (planning.hasTag("open")) return "The plan is still being drafted, and the user has not confirmed it.";
	if (!execution.hasTag("open")) return "No plan is open. For work of several steps, start one with task_plan.";
	return execution.context.plan.kind === "program"
		? "The open plan is a DML program, which these tools cannot change."
		: undefined;
}

export function describePause({ reason, detail }: Pause): string {
	return `The plan is paused (${reason}${detail && `: ${detail}`}) and read-only. Only the user can go on, with /waymark resume.`;
}

function startTaskPlan(state: State, input: Extract<GraphInput, { type: "startTaskPlan" }>, facts: Facts): Proposal {
	const { objective, description, tasks } = input;
	const { pause, attempt } = state.execution.context;
	const replaces = holdsTaskPlan(state);
	if (isOpen(state) && !replaces) {
		return "The user's own plan is open, and task_plan cannot replace it. Only the user can end it, with /waymark cancel.";
	}
	if (replaces && pause && !REPLACEABLE.includes(pause.reason)) return describePause(pause);
	const malformed = whyMalformed([...blankFields({ objective, description }), ...taskListProblems(tasks)]);
	if (malformed) return malformed;
	const id = facts.freshId;
	if (replaces) return [{ type: "plan.replaced", attempt: facts.live ? attempt : id, objective, description, tasks }];
	return [{ type: "plan.started", id, attempt: id, kind: "task", objective, description, grants: [], tasks }];
}

function proposeEdits(plan: Plan, input: Exclude<GraphInput, { type: "startTaskPlan" }>): Proposal {
	switch (input.type) {
		case "addTask":
			return addTask(plan, input);
		case "updatePlan": {
			const { update, fingerprint, tree, failedSibling } = input;
			if (update.status === "done" && failedSibling) return whyClaimIsEarly(failedSibling);
			if (update.target === "task") return updateTask(plan, update, tree);
			return update.target === "phase" ? updatePhase(plan, update, fingerprint) : updateGoal(plan, input);
		}
		case "requestAudit": {
			const { audit, exactFingerprint, failedSibling } = input;
			const started = legal(plan, { type: "audit.started", ...audit });
			if (typeof started === "string") return started;
			// Asking again about unchanged work gets the same answer, or audits could be repeated until one passes.
			const scope = phaseById(plan, audit.phase) ?? plan;
			if (exactFingerprint && standingVerdict(scope, exactFingerprint)) return [];
			return failedSibling ? whyClaimIsEarly(failedSibling) : started;
		}
	}
}

export function whyClaimIsEarly(failedTool: string): string {
	return `Not recorded: the ${failedTool} call before this one failed. Deal with that, then send this again.`;
}

function legal(plan: Plan, edit: PlanEdit): Proposal {
	const isEdit = edit.type === "task.added" || edit.type === "phase.updated";
	const isClaim = !isEdit && (edit.type !== "task.updated" || edit.change.status === "done");
	return whyIllegal(plan, edit) ?? [isClaim ? checked(plan, edit) : edit];
}

function addTask(plan: Plan, { task, phaseId }: Extract<GraphInput, { type: "addTask" }>): Proposal {
	if (plan.kind === "task") return legal(plan, { type: "task.added", task });
	const id = phaseId ?? currentPhase(plan)?.id ?? plan.phases.length;
	const added: EventOf<"task.added"> = { type: "task.added", task: { ...task, phase: id } };
	const phase = phaseById(plan, id);
	if (phase?.status !== "done" || plan.audit?.result !== "rejected") return legal(plan, added);
	// Repair work after a rejection reopens its phase, which saves the model a call.
	const reopened = { ...plan, phases: plan.phases.with(id - 1, { ...phase, status: "in_progress" }) };
	return (
		whyIllegal(reopened, added) ?? [{ type: "phase.updated", phase: id, change: { status: "in_progress" } }, added]
	);
}

function updateTask(plan: Plan, update: Update, tree: string | undefined): Proposal {
	const task = taskById(plan, update.id ?? 0);
	if (!task) return noSuchTask(plan, update.id);
	if (update.status === "paused") return "Only the goal can be paused. A task can be blocked, with a reason.";
	const { addBlockedBy = [], removeBlockedBy = [], deliverableEvidence } = update;
	const before = task.blockedBy ?? [];
	const blockedBy = [...new Set([...before, ...addBlockedBy])].filter((id) => !removeBlockedBy.includes(id));
	const change: TaskChange = {
		...differences(task, update),
		...(blockedBy.join() !== before.join() && { blockedBy }),
		...(update.status === "done" && { status: "done", summary: update.evidence ?? "" }),
		...(update.status === "done" && deliverableEvidence?.length && { deliverableEvidence }),
	};
	if (Object.keys(change).length > 0)
		return legal(plan, { type: "task.updated", task: task.id, change, ...(tree && { tree }) });
	return update.evidence && !update.status ? "Evidence is recorded only with status done." : [];
}

function updatePhase(plan: Plan, update: Update, fingerprint: string | undefined): Proposal {
	const phase = phaseById(plan, update.id);
	if (!phase) return noSuchPhase(plan, update.id);
	if (update.status === "paused") return "Only the goal can be paused. A phase can be blocked, with a reason.";
	const change = differences(phase, update);
	if (Object.keys(change).length === 0) return [];
	return legal(plan, { type: "phase.updated", phase: phase.id, change, ...(fingerprint && { fingerprint }) });
}

/** Models repeat what is already so. That is no edit, so it voids no approval and counts as no progress. */
function differences(now: { subject: string; description: string; status: string }, update: Update): PhaseChange {
	const { subject, description, status, reason = "" } = update;
	const moves = status !== undefined && status !== "paused" && status !== now.status;
	return {
		...(subject !== undefined && subject !== now.subject && { subject }),
		...(description !== undefined && description !== now.description && { description }),
		...(moves && { status }),
		...(moves && status === "blocked" && { summary: reason }),
	};
}

function updateGoal(
	plan: Plan,
	{ update, fingerprint, changedTests }: Extract<GraphInput, { type: "updatePlan" }>,
): Proposal {
	const { status, reason = "", summary = "", verification = "" } = update;
	if (status === "done") {
		return legal(plan, {
			type: "plan.completed",
			claim: { summary, verification },
			...(changedTests?.length && { changedTests }),
			...(fingerprint && { fingerprint }),
		});
	}
	if (status !== "paused" && status !== "blocked") {
		const rewording = plan.kind === "task" ? "To reword it, send task_plan again." : "Its wording is frozen.";
		return `The goal can only be set to done or paused. ${rewording}`;
	}
	if (!reason.trim()) return "Pausing needs a reason: what the user must decide or do.";
	return [{ type: "plan.paused", pause: { reason: "blocked", detail: reason.trim() }, byModel: true }];
}
