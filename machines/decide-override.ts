import { acceptRound, tasksAtFault } from "./check-records.ts";
import { recordedClaim } from "./decide-late.ts";
import type { Event } from "./events.ts";
import type { Execution } from "./execution-context.ts";
import { nextMove } from "./graph.ts";
import type { ControlInput, Edit, Proposal } from "./inputs.ts";
import { isSettled, taskById } from "./plan.ts";
import { hasUnapprovedAudit } from "./plan-edits.ts";
import { noSuchTask, whyIllegal } from "./plan-rules.ts";
import { failedStep } from "./program.ts";
import type { Files } from "./schemas.ts";
import { evolve, isInFlight, type State } from "./state.ts";
import { awaitedTask, hasLostWork, stuckTask } from "./steps.ts";

type Override = Extract<ControlInput, { type: "retry" | "accept" | "skip" }>;

export const PAUSE_FIRST = "The plan is running. Pause it first, with /waymark pause.";

/** The user's ways past a failure. They also take up a program that has failed on a step. */
export function proposeOverride(state: State, input: Override, attempt: string): Proposal {
	if (isInFlight(state)) return PAUSE_FIRST;
	const reopens: Event[] = canReopen(state) ? [{ type: "plan.reopened" }] : [];
	const held = evolve(state, reopens)?.state ?? state;
	if (!held.execution.hasTag("open")) return `No paused or failed plan has anything to ${input.type}.`;
	const resumed: Event = { type: "plan.resumed", attempt, grants: input.grants };
	const events =
		input.type === "skip"
			? skip(held, input, attempt)
			: input.type === "retry"
				? retry(held, input.edit, resumed)
				: accept(held, input.files, resumed);
	return typeof events === "string" ? events : [...reopens, ...events];
}

/** Tries the move without making it, so that nothing is offered that would be refused. */
export function canSkip(state: State, task: number): boolean {
	return typeof proposeOverride(state, { type: "skip", task, grants: [] }, "") !== "string";
}

export function canReopen({ planning, execution }: State): boolean {
	const hasFailed = planning.matches("idle") && execution.matches({ closed: "failed" });
	const { plan, program } = execution.context;
	const failure = failedStep(program);
	// A program that went on to another step had got past that failure.
	return (
		hasFailed && !program.byModel && failure !== undefined && (plan.tasks.at(-1)?.step?.effect ?? 0) <= failure.index
	);
}

/** The work is all claimed, and only an audit that did not approve it keeps it open. */
function isHeldByAudit({ execution }: State): boolean {
	const { plan } = execution.context;
	if (plan.kind === "program" || !execution.matches({ paused: "resting" })) return false;
	return hasUnapprovedAudit(plan) && ["audit", "repair"].includes(nextMove(plan).kind);
}

/** The pause waits for a choice or a consent, and not only for a resume. */
export function holdsQuestion({ execution }: State): boolean {
	const { pause } = execution.context;
	return execution.matches({ paused: "stuck" }) || (pause?.tools ?? pause?.checks) !== undefined;
}

/** What `/waymark accept` would overrule. */
export function verdictInTheWay(state: State): "checks" | "audit" | undefined {
	const { context } = state.execution;
	const isStuck = state.execution.matches({ paused: "stuck" }) || canReopen(state);
	if (isStuck && hasLostWork(context)) return undefined;
	if (isStuck && failedStep(context.program)?.effect.kind === "audit") return "audit";
	const task = stuckTask(context);
	const isStillThere = isStuck ? task?.status === "failed" && !task.isRolledBack : canTakeClaim(context);
	if (context.failedRound && isStillThere) return "checks";
	return isHeldByAudit(state) ? "audit" : undefined;
}

/** The plan may have moved on since the claim: its task is settled, blocked or waiting, or its program is past it. */
function canTakeClaim(context: Execution): boolean {
	const { plan, claim } = context;
	if (claim?.type === "task.updated") return !whyIllegal(plan, claim);
	return claim?.type !== "task.reported" || awaitedTask(context)?.id === claim.task;
}

function retry(state: State, edit: Edit | undefined, resumed: Event): Event[] {
	if (edit) return [{ type: "program.edited", ...edit }, resumed];
	if (isHeldByAudit(state)) return [{ type: "audit.reopened" }, resumed];
	const { context } = state.execution;
	const { claim, failedRound } = context;
	// An ended program has no step left in which to mend what broke, so the step whose check fails is handed back.
	const broken =
		claim?.type === "program.ended" && failedRound ? tasksAtFault(context, failedRound).at(-1) : undefined;
	return broken && !awaitedTask(context) ? [{ type: "task.reopened", task: broken.id }, resumed] : [resumed];
}

function accept(state: State, files: Files, resumed: Event): Proposal {
	const verdict = verdictInTheWay(state);
	if (verdict === "audit") return [{ type: "audit.accepted", fingerprint: files.fingerprint }, resumed];
	if (!verdict) return "No failed check or audit holds up work that is still there, so there is nothing to accept.";
	const accepted: Event = { type: "checks.accepted", ...(files.tree && { tree: files.tree }) };
	return [accepted, resumed, ...acceptedClaim(state.execution.context, files)];
}

/** An audit and a program's end come again by themselves. So must a closing, if the files have changed since. */
function acceptedClaim(context: Execution, files: Files): Event[] {
	const { claim, failedRound: before } = context;
	const { plan, failedRound } = acceptRound(context, files.tree);
	if (!claim || failedRound) return [];
	const closes = claim.type === "plan.completed" && before?.files.fingerprint === files.fingerprint;
	return "task" in claim || closes ? recordedClaim(plan, claim, files) : [];
}

function skip(
	{ execution }: State,
	{ task: id, grants }: Extract<Override, { type: "skip" }>,
	attempt: string,
): Proposal {
	const { context } = execution;
	const task = taskById(context.plan, id);
	if (!task) return noSuchTask(context.plan, id);
	if (isSettled(task)) return `Task ${id} is ${task.status} already.`;
	if (context.plan.kind === "program") {
		const atHand = execution.matches({ paused: "stuck" }) ? stuckTask(context) : awaitedTask(context);
		if (task !== atHand) return `The program has gone past task ${id}. Only the step at hand can be skipped.`;
		if (execution.matches({ paused: "stuck" }) && hasLostWork(context)) {
			return `The work before task ${id} was rolled back with it, so it cannot be skipped. /waymark retry does both again.`;
		}
		const names = task.isRepair ? [] : (task.step?.outputs ?? []).map(({ name }) => name);
		if (names.length > 0) return `Task ${id} cannot be skipped: the program needs its outputs (${names.join(", ")}).`;
	}
	return [{ type: "task.skipped", task: id, attempt, grants }];
}
