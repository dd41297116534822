import {
	countRun,
	MAX_EMPTY_REPLIES,
	MAX_REJECTIONS,
	MAX_RUNS_WITHOUT_PROGRESS,
	MAX_RUNS_WITHOUT_TOOLS,
	MAX_VOIDED_APPROVALS,
} from "./breakers.ts";
import { failedAttempts } from "./check-records.ts";
import { hasPassed, needsChecks } from "./checks.ts";
import type { ExecutionEvent } from "./events.ts";
import type { Execution } from "./execution-context.ts";
import { isWorthWaitingOut } from "./outage.ts";
import { currentTask, isSettled, taskById } from "./plan.ts";
import { approvalsOfRevision, conclude, hasUnapprovedAudit, rejectionsInARow } from "./plan-edits.ts";
import { type PlanEdit, whyIllegal } from "./plan-rules.ts";
import { failedStep } from "./program.ts";
import { awaitedTask, stuckTask } from "./steps.ts";

type Guard = (args: { context: Execution; event: ExecutionEvent }) => boolean;

export const guards = {
	startsProgram: ({ event }) => event.type === "plan.started" && event.kind === "program",
	startsTaskPlan: ({ event }) => event.type === "plan.started" && event.kind === "task",
	isProgram: ({ context }) => context.plan.kind === "program",
	isTaskPlan: ({ context }) => context.plan.kind === "task",
	isInTurn: ({ event }) => "inTurn" in event,
	isByModel: ({ event }) => event.type === "plan.paused" && event.byModel === true,
	isWorthWaitingOut: ({ context, event }) =>
		event.type === "provider.failed" && isWorthWaitingOut(context.outage, event.failure),

	isNextEffect: ({ context, event }) =>
		(event.type === "effect.began" ? event.intent.index : "index" in event && event.index) ===
		context.program.effects.length,
	isAwaitedStep: ({ context, event }) => "task" in event && awaitedTask(context)?.id === event.task,
	isStuckTask: ({ context, event }) => event.type === "task.skipped" && stuckTask(context)?.id === event.task,
	isOpenTask: ({ context: { plan }, event }) =>
		event.type === "task.skipped" && event.task <= plan.tasks.length && !isSettled(taskById(plan, event.task)),
	isFinishedStep: ({ context, event }) =>
		event.type === "task.reopened" && taskById(context.plan, event.task)?.status === "done",
	reusesFinishedStep: ({ context, event }) =>
		event.type === "task.reused" && isSettled(context.program.earlier?.tasks.find(({ id }) => id === event.from)),
	hasFailedStep: ({ context }) => failedStep(context.program) !== undefined,
	hasFailedAudit: ({ context }) => failedStep(context.program)?.effect.kind === "audit",
	needsReport: ({ context: { plan }, event }) => {
		const task = currentTask(plan);
		if (event.type !== "reply.ended" || event.ending !== "text" || !task) return false;
		const claim = { type: "task.reported", task: task.id, status: "done", summary: event.text } as const;
		return needsChecks(plan, claim) || (task.step?.outputs?.length ?? 0) > 0;
	},
	answeredTheUser: ({ context, event }) =>
		context.turn.owesAnswer && (event.type !== "reply.ended" || event.ending === "text"),
	earnsReminder: ({ context, event }) =>
		event.type === "reply.ended" && event.ending === "text" && event.couldReport && !context.turn.reminded,
	// Words cannot take back a report that the step is blocked: only another report can.
	isStillBlocked: ({ context, event }) =>
		event.type === "reply.ended" && event.ending === "text" && currentTask(context.plan)?.summary !== undefined,

	textCanBeSummary: ({ event }) => event.type === "reply.ended" && event.ending === "text",
	mayTryAgain: ({ context }) => context.turn.emptyReplies + 1 < MAX_EMPTY_REPLIES,
	programAnswered: ({ event }) => event.type === "program.ended" && event.ending === "answered",
	userCanRescue: ({ context, event }) =>
		event.type === "program.ended" &&
		event.ending === "failed" &&
		event.attended &&
		failedStep(context.program) !== undefined,

	passedChecks: ({ event }) => event.type === "checks.reported" && hasPassed(event.round),
	changedProtectedFiles: ({ event }) => event.type === "checks.reported" && event.round.changedProtected.length > 0,
	hasAttemptsLeft: ({ context, event }) =>
		event.type === "checks.reported" && failedAttempts(context) + 1 < event.maxAttempts,
	claimEndsStep: ({ context }) => context.claim?.type === "task.reported",
	claimEndsProgram: ({ context }) => context.claim?.type === "program.ended",
	checksStandInTheWay: ({ context }) => context.failedRound !== undefined,

	isLegal: ({ context, event }) => whyIllegal(context.plan, event as PlanEdit) === undefined,
	finishesTask: ({ event }) => event.type === "task.updated" && event.change.status === "done",
	usesNoTools: ({ context, event }) =>
		event.type === "run.ended" && countRun(context.breakers, event).runsWithoutTools >= MAX_RUNS_WITHOUT_TOOLS,
	makesNoProgress: ({ context, event }) =>
		event.type === "run.ended" && countRun(context.breakers, event).runsWithoutProgress >= MAX_RUNS_WITHOUT_PROGRESS,
	couldNotJudge: ({ event }) => {
		const report = event.type === "effect.settled" ? event.audit : event.type === "audit.reported" && event;
		return !!report && conclude(report.findings) === "audit_error";
	},
	rejectedTooOften: ({ context, event }) =>
		event.type === "audit.reported" &&
		conclude(event.findings) === "rejected" &&
		rejectionsInARow(context) + 1 >= MAX_REJECTIONS,
	approvedInVain: ({ context, event }) =>
		event.type === "audit.reported" &&
		conclude(event.findings) === "approved" &&
		approvalsOfRevision(context.plan) >= MAX_VOIDED_APPROVALS,
	auditStandsInTheWay: ({ context }) => hasUnapprovedAudit(context.plan),
} satisfies Record<string, Guard>;
