import type { StepOccasion } from "./actions.ts";
import { noteResults } from "./check-records.ts";
import { contractOf } from "./contract.ts";
import type { EventOf } from "./events.ts";
import { type Execution, FRESH_TURN, markWorkspace, resume } from "./execution-context.ts";
import { changeTask, currentTask, type Plan, revise, type Task, taskById } from "./plan.ts";
import { conclude, recordAudit, voidAudit } from "./plan-edits.ts";
import { addEffect, closingAudit, cutAt, failedStep, lastFailure, lastWork, lostWorkSince } from "./program.ts";
import type { EffectRecord } from "./schemas.ts";

const SKIPPED = { status: "skipped", summary: "Skipped by the user." } as const;
const NO_TRACE = { toolsUsed: [], errors: [], turnEntryIds: [] };

export type Ending = Pick<Task, "status" | "outputs" | "trace"> & { readonly summary: string };

/** The task that the program waits for, or the one handed back for repair. */
export function awaitedTask({ plan, program }: Execution): Task | undefined {
	const last = plan.tasks.at(-1);
	return last?.step?.effect === program.effects.length ? last : plan.tasks.find(({ isRepair }) => isRepair);
}

/** The task behind the failed step that the program could not get past. A failed `task/N` or audit has none. */
export function stuckTask(context: Execution): Task | undefined {
	return failedStep(context.program)?.effect.kind === "step" ? context.plan.tasks.at(-1) : undefined;
}

export function startTask(context: Execution, { task: id, tree }: EventOf<"task.started">): Execution {
	const task = taskById(context.plan, id);
	const afresh = !task?.isRepair && { checkpointsBefore: context.checkpoints.length, isAccepted: false };
	const plan = changeTask(context.plan, task, { status: "in_progress", starts: (task?.starts ?? 0) + 1, ...afresh });
	const begun = task?.starts ? context : { ...markWorkspace(context, tree), failedRound: undefined };
	return { ...begun, plan, turn: context.outage ? context.turn : FRESH_TURN };
}

export function stepOccasion(context: Execution, id: number): StepOccasion {
	const task = taskById(context.plan, id);
	if (!task?.starts) return "first";
	if (context.outage) return "outage";
	return task.status === "pending" ? "retry" : "interrupted";
}

/** Ends a task, and hands its result to the program that waits for it. */
export function finishTask(context: Execution, task: Task | undefined, ending: Ending): Execution {
	if (!task?.step) return context;
	// However a repair ends, the task stands again, so that closing checks it again.
	if (task.isRepair) return { ...context, plan: changeTask(context.plan, task, { status: "done", isRepair: false }) };
	const { status, summary, outputs = {}, trace = NO_TRACE } = ending;
	const value = task.step.wantsDict ? { success: status === "done", summary, outputs, ...trace } : summary;
	const result: EffectRecord["result"] =
		status === "blocked" || status === "failed" ? { ok: false, reason: summary } : { ok: true, value };
	return {
		...context,
		plan: changeTask(context.plan, task, ending),
		program: addEffect(context.program, { kind: "step", hash: task.step.hash, label: task.subject, result }),
		outage: undefined,
	};
}

export function reportTask(
	context: Execution,
	{ type: _, task, tree, ...ending }: EventOf<"task.reported">,
): Execution {
	return markWorkspace(finishTask(context, taskById(context.plan, task), ending), tree);
}

export function endWithReply(context: Execution, status: Task["status"], reply: EventOf<"reply.ended">): Execution {
	const { text: summary, trace } = reply;
	return finishTask(context, currentTask(context.plan), { status, summary, ...(trace && { trace }) });
}

export function settleEffect(context: Execution, event: EventOf<"effect.settled">): Execution {
	const { effect, round, audit } = event;
	const plan = round ? noteResults(context.plan, round) : context.plan;
	const settled = {
		...context,
		plan,
		program: addEffect({ ...context.program, redo: undefined, rollingBackTo: undefined }, effect),
		outage: undefined,
	};

	if (effect.kind === "reject") return reject(settled);
	if (effect.kind === "checkpoint") {
		const taken = { effect: event.index, trusted: context.trees.trusted };
		return { ...settled, checkpoints: [...context.checkpoints, taken] };
	}
	if (!audit) return settled;
	const { criteria, findings, model } = audit;
	const contract = contractOf(criteria);
	return recordAudit(
		{ ...settled, plan: { ...plan, contract } },
		{ result: conclude(findings), findings, model, fingerprint: round?.files.fingerprint ?? "" },
	);
}

/** `pi_reject`: the last step counts as failed, although the program has had its result. */
export function reject(context: Execution): Execution {
	const { plan, program } = context;
	const task = plan.tasks.at(-1);
	const summary = lastFailure(program)?.reason ?? "";
	if (task?.step?.effect !== lastWork(program.effects)) return context;
	const beforeRejection =
		task.status === "failed" ? task.beforeRejection : { status: task.status, summary: task.summary ?? "" };
	const rejected = changeTask(plan, task, { status: "failed", summary, beforeRejection });
	return { ...context, plan: rejected, failedRound: undefined };
}

/** No step since the checkpoint stands. Work from before an edit can still be reused, if it is older than the checkpoint. */
export function rollBack(context: Execution, checkpoint: number): Execution {
	const { plan, program, trees, checkpoints } = context;
	const taken = checkpoints.findLastIndex(({ effect }) => effect === checkpoint);
	const isOlder = ({ checkpointsBefore = 0 }: Task): boolean => checkpointsBefore <= taken;
	const undone = (task: Task): Task => {
		if ((task.step?.effect ?? 0) <= checkpoint) return task;
		// A skip left nothing in the files, so it goes with the way that failed, however old it is.
		const isRolledBack = task.status === "skipped" || !isOlder(task);
		return { ...task, status: task.status === "done" ? "failed" : task.status, isRolledBack };
	};
	const { earlier } = program;
	return {
		...context,
		plan: { ...plan, tasks: plan.tasks.map(undone) },
		program: {
			...program,
			rollingBackTo: checkpoint,
			earlier: earlier && { ...earlier, tasks: earlier.tasks.filter(isOlder) },
		},
		trees: { ...trees, trusted: checkpoints[taken]?.trusted },
	};
}

/** The failed step cannot be taken up alone, because the work before it has been rolled back too. */
export function hasLostWork({ program }: Execution): boolean {
	const failure = failedStep(program);
	return failure !== undefined && lostWorkSince(program, failure.index) !== undefined;
}

export function reopenFailedStep(context: Execution): Execution {
	const { plan, program } = context;
	const { index = program.effects.length } = failedStep(program) ?? {};
	const checkpoint = lostWorkSince(program, index);
	const reopened =
		checkpoint === undefined
			? changeTask(plan, stuckTask(context), { status: "pending", isRolledBack: false })
			: { ...plan, tasks: plan.tasks.filter(({ step }) => (step?.effect ?? 0) < checkpoint) };
	return { ...context, plan: reopened, program: cutAt(program, checkpoint ?? index), result: "" };
}

/** The audit that was to close the program runs again when the replay gets there, and the closing checks after it. */
export function dropClosingAudit(context: Execution): Execution {
	const { program } = context;
	const unaudited = cutAt(program, closingAudit(program) ?? program.effects.length);
	return { ...voidAudit(context), program: unaudited, failedRound: undefined };
}

/** The program is answered as if the audit had approved. */
export function overruleAudit(context: Execution): Execution {
	const { effect } = failedStep(context.program) ?? {};
	if (!effect) return context;
	const reopened = recordAudit(reopenFailedStep(context), { result: "approved", acceptedByUser: true });
	const result = { ok: true as const, value: { approved: true, findings: context.plan.audit?.findings ?? [] } };
	return { ...reopened, program: addEffect(reopened.program, { ...effect, result }) };
}

export function skipTask(context: Execution, { task: id, attempt, grants }: EventOf<"task.skipped">): Execution {
	const resumed = { ...resume(context, { attempt, grants }), failedRound: undefined };
	const { plan } = resumed;
	const task = taskById(plan, id);
	if (plan.kind !== "program") return markWorkspace({ ...resumed, plan: skipInGraph(plan, task) }, undefined);
	if (!task?.isRepair) return finishTask(resumed, task, SKIPPED);
	return { ...resumed, plan: changeTask(plan, task, { ...SKIPPED, isRepair: false }) };
}

function skipInGraph(plan: Plan, task: Task | undefined): Plan {
	return revise(changeTask(plan, task, SKIPPED), task?.phase, true);
}
