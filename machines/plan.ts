import type { Claim, Contract, Finding, PhaseSpec } from "./contract.ts";
import type { CheckResult, Grants, PlanKind, StepTrace, TaskChange, TaskSpec } from "./schemas.ts";

export const MAX_TASKS = 2000;

export type TaskStatus = "pending" | "in_progress" | "done" | "blocked" | "failed" | "skipped";

export interface Task extends TaskSpec {
	readonly id: number;
	readonly status: TaskStatus;
	/** How often it was handed to the model. */
	readonly starts: number;
	/** It was done already in a plan that this one replaced. */
	readonly isRepeat?: boolean;
	/** How often the model has changed it. */
	readonly edits?: number;
	/** What the model last reported: the result, or why it is blocked. */
	readonly summary?: string;
	readonly deliverableEvidence?: NonNullable<TaskChange["deliverableEvidence"]>;
	readonly outputs?: Readonly<Record<string, unknown>>;
	readonly trace?: StepTrace;
	/** The user let it stand although its checks failed. */
	readonly isAccepted?: boolean;
	/** A finished step, handed back because its checks failed at closing. Its program has its result already. */
	readonly isRepair?: boolean;
	readonly isRolledBack?: boolean;
	/** How it had ended when its program rejected it. An edited program judges that afresh. */
	readonly beforeRejection?: Pick<Task, "status" | "summary"> | undefined;
	/** How many checkpoints its program had taken when it was last started. An edit changes its place, but not this. */
	readonly checkpointsBefore?: number;
}

/** The latest result of one command. */
export interface KnownCheck extends CheckResult {
	readonly stamp: string | undefined;
	/** Tests or protected files had been changed, so a pass proves less. */
	readonly isDoubtful: boolean;
	/** The user has let this failure stand. */
	readonly isWaived?: true;
}

/** The last audit of a phase or of the goal. It holds only for the revision and the files that it saw. */
export interface Audit {
	readonly result: "approved" | "rejected" | "audit_error";
	readonly revision: number;
	/** How many of its tasks had been finished. */
	readonly finished: number;
	/** Approvals of this same revision. Only changing files calls for more than one. */
	readonly approvals: number;
	readonly fingerprint: string;
	readonly findings: readonly Finding[];
	/** The last model that gave a verdict. It is tried first next time. */
	readonly model: string;
	/** Why there is no verdict. */
	readonly detail?: string;
	readonly acceptedByUser?: true;
}

/** A phase or the whole goal. Every edit within it raises its revision. */
export interface Auditable {
	readonly revision: number;
	/** How many of its tasks have been finished. */
	readonly finished?: number;
	readonly audit?: Audit;
}

export interface Phase extends PhaseSpec, Auditable {
	readonly id: number;
	readonly status: "pending" | "in_progress" | "done" | "blocked";
	readonly edits?: number;
	/** Why it is blocked. */
	readonly summary?: string;
}

/** The one model of every kind of plan. A DML program adds its tasks as it reaches them. */
export interface Plan extends Auditable {
	readonly id: string;
	readonly kind: PlanKind;
	readonly objective: string;
	/** The purpose and the assumptions that every task shares. */
	readonly description: string;
	readonly grants: Grants;
	/** Numbered from 1, in order. */
	readonly tasks: readonly Task[];
	/** Only an audited plan has phases and a contract. */
	readonly phases: readonly Phase[];
	readonly contract?: Contract;
	readonly approvedChecks: readonly string[];
	/** By `$ ` and the command. */
	readonly checks: Readonly<Record<string, KnownCheck>>;
	/** Globs of files that only the user may agree to change. */
	readonly protect: readonly string[];
	/** Tests that were there at the start, and were changed or gone at the last round of checks. */
	readonly changedTests: readonly string[];
	/** The model's latest word that the goal is met. */
	readonly claim?: Claim;
	/** What the user said while the plan ran. */
	readonly guidance: readonly string[];
}

export const NO_PLAN: Plan = {
	id: "",
	kind: "program",
	objective: "",
	description: "",
	grants: [],
	tasks: [],
	phases: [],
	approvedChecks: [],
	checks: {},
	protect: [],
	changedTests: [],
	revision: 0,
	guidance: [],
};

export function taskById(plan: Plan, id: number): Task | undefined {
	return plan.tasks[id - 1];
}

/** Nothing more is asked of it. */
export function isSettled(task: Pick<Task, "status"> | undefined): boolean {
	return task?.status === "done" || task?.status === "skipped";
}

export function currentTask(plan: Plan): Task | undefined {
	return plan.tasks.findLast((task) => task.status === "in_progress");
}

export function phaseById(plan: Plan, id: number | undefined): Phase | undefined {
	return id === undefined ? undefined : plan.phases[id - 1];
}

/** The only phase that may be worked on. */
export function currentPhase(plan: Plan): Phase | undefined {
	return plan.phases.find((phase) => phase.status !== "done");
}

/** With no phase, all of the plan's. */
export function tasksOf(plan: Plan, phase: Phase | undefined): readonly Task[] {
	return phase ? plan.tasks.filter((task) => task.phase === phase.id) : plan.tasks;
}

export function isSameWork(left: TaskSpec, right: TaskSpec): boolean {
	return left.subject === right.subject && left.description === right.description;
}

export function addTasks(plan: Plan, specs: readonly TaskSpec[]): Plan {
	const added = specs.map(
		(spec, at): Task => ({ ...spec, id: plan.tasks.length + at + 1, status: "pending", starts: 0 }),
	);
	return { ...plan, tasks: plan.tasks.concat(added) };
}

export function changePhase(plan: Plan, phase: Phase | undefined, change: Partial<Phase>): Plan {
	return phase ? { ...plan, phases: plan.phases.with(phase.id - 1, { ...phase, ...change }) } : plan;
}

/** Voids the goal's approval, and that of the phase in which the edit was made. */
export function revise(plan: Plan, phaseId: number | undefined, finishesTask = false): Plan {
	const phase = phaseById(plan, phaseId);
	const raised = ({ revision, finished = 0 }: Auditable): Auditable => ({
		revision: revision + 1,
		finished: finished + Number(finishesTask),
	});
	return changePhase({ ...plan, ...raised(plan) }, phase, raised(phase ?? plan));
}

export function changeTask(plan: Plan, task: Task | undefined, change: Partial<Task>): Plan {
	return task ? { ...plan, tasks: plan.tasks.with(task.id - 1, { ...task, ...change }) } : plan;
}

export function union<Item>(held: readonly Item[], given: readonly Item[] = []): Item[] {
	return [...new Set([...held, ...given])];
}
