import { assign } from "xstate";
import {
	close,
	type Execution,
	markWorkspace,
	NO_EXECUTION,
	reopenFailedStep,
	replace,
	resume,
	skipFailedStep,
	start,
} from "./execution-context.ts";
import { auditing, choosing } from "./execution-graph.ts";
import { evaluating, working } from "./execution-program.ts";
import { machine } from "./execution-setup.ts";
import { extendOutage } from "./outage.ts";
import { recordAudit, voidAudit } from "./plan-edits.ts";
import { failedStep } from "./program.ts";

function dropped({ context: { plan } }: { context: Execution }): { objective: string; unfinished: string[] } {
	const unfinished = plan.tasks.filter(({ status }) => status !== "done").map(({ subject }) => subject);
	return { objective: plan.objective, unfinished };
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
		auditing,
		waiting: {
			entry: "waitOutOutage",
			on: {
				"provider.retried": [
					{ guard: "isProgram", target: "evaluating" },
					{ target: "choosing", actions: { type: "promptPlan", params: { occasion: "outage" } } },
				],
				// The user's own turn got through, and the model has gone back to the plan in it.
				"plan.resumed": {
					guard: "isInTurn",
					target: "choosing",
					actions: assign(({ context, event }) => resume(context, event)),
				},
			},
		},
	},
	on: {
		...givesWay,
		"user.spoke": { actions: { type: "keepGuidance", params: ({ event }) => event.text } },
		"workspace.marked": { actions: assign(({ context, event }) => markWorkspace(context, event.tree)) },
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
		"plan.paused": { target: "#paused", actions: { type: "notePause", params: ({ event }) => event.pause } },
		"plan.cancelled": "#cancelled",
	},
});

/** What a plan that is not running accepts, whether it is silent or paused. */
const atRest = machine.createStateConfig({
	on: {
		...givesWay,
		"plan.resumed": [
			{ guard: "isProgram", target: "#active", actions: assign(({ context, event }) => resume(context, event)) },
			{ guard: "isInTurn", target: "#choosing", actions: assign(({ context, event }) => resume(context, event)) },
			{
				target: "#choosing",
				actions: [
					assign(({ context, event }) => resume(context, event)),
					{ type: "promptPlan", params: { occasion: "resume" } },
				],
			},
		],
		"plan.cancelled": "#cancelled",
	},
}).on;

/** A Task Plan after Esc. It is still the plan, but nothing pushes it on until the model takes it up again. */
const silent = machine.createStateConfig({
	id: "silent",
	tags: "open",
	on: {
		...atRest,
		"plan.paused": { target: "#paused", actions: { type: "notePause", params: ({ event }) => event.pause } },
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
				"plan.paused": { actions: { type: "notePause", params: ({ event }) => event.pause } },
				"audit.accepted": {
					guard: "auditStandsInTheWay",
					actions: assign(({ context, event: { fingerprint } }) =>
						recordAudit(context, { result: "approved", fingerprint, acceptedByUser: true }),
					),
				},
				"audit.reopened": {
					guard: "auditStandsInTheWay",
					actions: assign(({ context }) => voidAudit(context)),
				},
			},
		},
		// A step failed and the program had no other way on. The user decides before the plan fails.
		stuck: {
			id: "stuck",
			entry: {
				type: "notePause",
				params: ({ context }) => ({ reason: "blocked", detail: failedStep(context.program)?.reason ?? "" }),
			},
			on: {
				"plan.resumed": {
					target: "#active",
					actions: assign(({ context, event }) => resume(reopenFailedStep(context), event)),
				},
				"task.skipped": {
					guard: "isStuckTask",
					target: "#active",
					actions: assign(({ context, event }) => skipFailedStep(context, event.attempt)),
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
					{ guard: "startsProgram", target: "active", actions: assign(({ event }) => start(event)) },
					{
						guard: "startsTaskPlan",
						target: "#choosing",
						actions: [assign(({ event }) => start(event)), "markWorkspace"],
					},
					{
						target: "#choosing",
						actions: [assign(({ event }) => start(event)), { type: "promptPlan", params: { occasion: "start" } }],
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
				failed: { id: "failed", entry: assign(({ context }) => close(context, "failed")) },
				cancelled: { id: "cancelled", entry: assign(({ context }) => close(context, "pending")) },
			},
		},
	},
});
