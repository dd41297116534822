import { and, assign, not } from "xstate";
import type { Dropped } from "./actions.ts";
import { acceptRound } from "./check-records.ts";
import { commandsOf, knownCheck } from "./checks.ts";
import type { ExecutionEvent } from "./events.ts";
import { checked, checking } from "./execution-checks.ts";
import { close, type Execution, NO_EXECUTION, replace, resume } from "./execution-context.ts";
import { auditing, choosing } from "./execution-graph.ts";
import { evaluating, working } from "./execution-program.ts";
import { machine } from "./execution-setup.ts";
import { extendOutage } from "./outage.ts";
import { changeTask, isSettled, taskById } from "./plan.ts";
import { recordAudit, voidAudit } from "./plan-edits.ts";
import { failedStep } from "./program.ts";
import { editProgram } from "./program-edits.ts";
import type { Pause } from "./schemas.ts";
import { overruleAudit, reopenFailedStep, skipTask, stuckTask } from "./steps.ts";

function dropped({ context: { plan }, event }: { context: Execution; event: ExecutionEvent }): Dropped {
	const kept = new Set(commandsOf(event.type === "plan.replaced" ? event.tasks : []));
	const isFailing = (command: string): boolean => (knownCheck(plan, command)?.outcome ?? "pass") !== "pass";
	return {
		objective: plan.objective,
		unfinished: plan.tasks.filter((task) => !isSettled(task)).map(({ subject }) => subject),
		failingChecks: commandsOf(plan.tasks).filter((command) => !kept.has(command) && isFailing(command)),
	};
}

function whyStuck({ context }: { context: Execution }): Pause {
	const failure = failedStep(context.program);
	const cause = stuckTask(context)?.status === "failed" && context.failedRound ? "checks" : "blocked";
	return { reason: failure?.effect.kind === "audit" ? "audit" : cause, detail: failure?.reason ?? "" };
}

/** A Task Plan gives way to the next one, or to a plan that the user starts. */
const givesWay = machine.createStateConfig({
	on: {
		"plan.replaced": {
			guard: "isTaskPlan",
			target: "#choosing",
			actions: [
				{ type: "announceDropped", params: dropped },
				assign(({ context, event }) => replace(context, event)),
				"markWorkspace",
			],
		},
		"plan.superseded": {
			guard: "isTaskPlan",
			target: "#idle",
			actions: [{ type: "announceDropped", params: dropped }, assign(NO_EXECUTION)],
		},
	},
}).on;

const active = machine.createStateConfig({
	id: "active",
	tags: "open",
	initial: "evaluating",
	states: {
		evaluating,
		working,
		choosing,
		checking,
		checked,
		auditing,
		waiting: {
			entry: "waitOutOutage",
			on: {
				"provider.retried": [
					{ guard: "isProgram", target: "evaluating" },
					{ target: "choosing", actions: { type: "promptPlan", params: { occasion: "outage" } } },
				],
				// The user's own turn got through, and the model has gone back to the plan in it.
				"plan.resumed": { guard: "isInTurn", target: "choosing", actions: "noteResume" },
			},
		},
	},
	on: {
		...givesWay,
		"user.spoke": { actions: "noteGuidance" },
		"workspace.marked": { actions: "noteWorkspace" },
		"workspace.seen": {
			actions: assign({
				program: ({ context: { program }, event: { tree, isForeign } }) => ({
					...program,
					watch: { tree, disturbedAt: isForeign ? program.effects.length : (program.watch?.disturbedAt ?? 0) },
				}),
			}),
		},
		"provider.failed": [
			{
				guard: "isWorthWaitingOut",
				target: ".waiting",
				actions: assign({ outage: ({ context, event }) => extendOutage(context.outage, event.failure) }),
			},
			{
				target: "#paused",
				actions: {
					type: "notePause",
					params: ({ event }) => ({ reason: "model_error", detail: event.failure.message }),
				},
			},
		],
		"turn.escaped": [
			{ guard: "isTaskPlan", target: "#silent" },
			{ target: "#paused", actions: { type: "notePause", params: { reason: "user", detail: "" } } },
		],
		"plan.paused": { target: "#paused", actions: "noteGivenPause" },
		"plan.cancelled": "#cancelled",
	},
});

/** What a plan that is not running accepts, whether it is silent or paused. */
const atRest = machine.createStateConfig({
	on: {
		...givesWay,
		"plan.resumed": [
			{ guard: "isInTurn", target: "#choosing", actions: "noteResume" },
			{
				target: "#choosing",
				actions: ["noteResume", { type: "promptPlan", params: { occasion: "resume" } }],
			},
		],
		"task.skipped": {
			guard: and([not("isProgram"), "isOpenTask"]),
			target: "#choosing",
			actions: [
				assign(({ context, event }) => skipTask(context, event)),
				"markWorkspace",
				{ type: "promptPlan", params: { occasion: "resume" } },
			],
		},
		"checks.accepted": {
			guard: "checksStandInTheWay",
			actions: assign(({ context, event }) => acceptRound(context, event.tree)),
		},
		"workspace.marked": { actions: "noteWorkspace" },
		"plan.cancelled": "#cancelled",
	},
}).on;

/** A Task Plan after Esc. It is still the plan, but nothing pushes it on until the model takes it up again. */
const silent = machine.createStateConfig({
	id: "silent",
	tags: "open",
	on: {
		...atRest,
		"plan.paused": { target: "#paused", actions: "noteGivenPause" },
	},
});

const paused = machine.createStateConfig({
	id: "paused",
	tags: "open",
	entry: "announceStanding",
	initial: "resting",
	states: {
		resting: {
			on: {
				"plan.resumed": { guard: "isProgram", target: "#active", actions: "noteResume" },
				"task.skipped": {
					guard: and(["isProgram", "isAwaitedStep"]),
					target: "#active",
					actions: assign(({ context, event }) => skipTask(context, event)),
				},
				"program.edited": {
					guard: "isProgram",
					actions: assign(({ context, event }) => editProgram(context, event)),
				},
				"task.reopened": {
					guard: and(["isProgram", "isFinishedStep"]),
					actions: assign({
						plan: ({ context: { plan }, event }) =>
							changeTask(plan, taskById(plan, event.task), { status: "pending", isRepair: true }),
					}),
				},
				"plan.paused": { actions: "noteGivenPause" },
				"audit.accepted": {
					guard: "auditStandsInTheWay",
					actions: assign(({ context, event: { fingerprint } }) =>
						recordAudit(context, { result: "approved", fingerprint, acceptedByUser: true }),
					),
				},
				"audit.reopened": { guard: "auditStandsInTheWay", actions: assign(({ context }) => voidAudit(context)) },
			},
		},
		// A step failed and the program had no other way on. The user decides before the plan fails.
		stuck: {
			id: "stuck",
			entry: { type: "notePause", params: whyStuck },
			on: {
				"program.edited": {
					target: "resting",
					actions: assign(({ context, event }) => editProgram(reopenFailedStep(context), event)),
				},
				"audit.accepted": {
					guard: "hasFailedAudit",
					target: "resting",
					actions: assign(({ context }) => overruleAudit(context)),
				},
				"plan.resumed": {
					target: "#active",
					actions: assign(({ context, event }) => resume(reopenFailedStep(context), event)),
				},
				"task.skipped": {
					guard: "isStuckTask",
					target: "#active",
					actions: assign(({ context, event }) => skipTask(reopenFailedStep(context), event)),
				},
				"plan.abandoned": "#failed",
			},
		},
	},
	on: { ...atRest },
});

export const execution = machine.createMachine({
	id: "execution",
	context: NO_EXECUTION,
	initial: "idle",
	states: {
		idle: {
			id: "idle",
			on: {
				"plan.started": [
					{ guard: "startsProgram", target: "active", actions: "noteStart" },
					{ guard: "startsTaskPlan", target: "#choosing", actions: ["noteStart", "markWorkspace"] },
					{
						target: "#choosing",
						actions: ["noteStart", { type: "promptPlan", params: { occasion: "start" } }],
					},
				],
			},
		},
		active,
		silent,
		paused,
		closed: {
			entry: ["syncJournal", "announceResult"],
			initial: "done",
			states: {
				done: { id: "done" },
				failed: {
					id: "failed",
					entry: assign(({ context }) => close(context, "failed")),
					on: { "plan.reopened": { guard: "hasFailedStep", target: "#stuck" } },
				},
				cancelled: { id: "cancelled", entry: assign(({ context }) => close(context, "pending")) },
			},
		},
	},
});
