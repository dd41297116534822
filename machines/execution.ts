import { assign, setup } from "xstate";
import { adapterActions } from "./actions.ts";
import type { ExecutionEvent } from "./events.ts";
import {
	close,
	type Execution,
	FRESH_TURN,
	finishTask,
	NO_EXECUTION,
	reopenFailedStep,
	resume,
	skipFailedStep,
	start,
	startTask,
	stepOccasion,
	stuckTask,
} from "./execution-context.ts";
import { extendOutage, isWorthWaitingOut } from "./outage.ts";
import { addTask, currentTask, taskById } from "./plan.ts";
import { addEffect, addOutputs, failedStep } from "./program.ts";
import type { Pause } from "./schemas.ts";

const MAX_EMPTY_REPLIES = 3;

const machine = setup({
	types: { context: {} as Execution, events: {} as ExecutionEvent, tags: {} as "open" },
	actions: {
		...adapterActions(
			"evaluate",
			"promptStep",
			"nudge",
			"waitOutOutage",
			"abortTurn",
			"syncJournal",
			"announceStanding",
			"announceResult",
		),
		notePause: assign({ pause: (_, pause: Pause) => pause }),
		noteTurn: assign({ turn: ({ context }, change: Partial<Execution["turn"]>) => ({ ...context.turn, ...change }) }),
		noteResult: assign({ result: (_, result: string) => result }),
		keepGuidance: assign({
			plan: ({ context }, text: string) => ({ ...context.plan, guidance: [...context.plan.guidance, text] }),
		}),
	},
	guards: {
		isNextEffect: ({ context, event }) =>
			event.type === "effect.settled" && event.index === context.program.effects.length,
		isAwaitedStep: ({ context, event }) =>
			event.type === "task.started" &&
			taskById(context.plan, event.task)?.step?.effect === context.program.effects.length,
		joinsUsersTurn: ({ context, event }) =>
			event.type === "task.started" &&
			event.inTurn === true &&
			taskById(context.plan, event.task)?.step?.effect === context.program.effects.length,
		isCurrentTask: ({ context, event }) =>
			event.type === "task.reported" && currentTask(context.plan)?.id === event.task,
		isStuckTask: ({ context, event }) => event.type === "task.skipped" && stuckTask(context)?.id === event.task,
		answeredTheUser: ({ context, event }) =>
			event.type === "reply.ended" && event.ending === "text" && context.turn.owesAnswer,
		earnsReminder: ({ context, event }) =>
			event.type === "reply.ended" && event.ending === "text" && event.couldReport && !context.turn.reminded,
		textCanBeSummary: ({ event }) => event.type === "reply.ended" && event.ending === "text",
		mayTryAgain: ({ context }) => context.turn.emptyReplies + 1 < MAX_EMPTY_REPLIES,
		isWorthWaitingOut: ({ context, event }) =>
			event.type === "provider.failed" &&
			event.failure.kind !== "credentials" &&
			isWorthWaitingOut(extendOutage(context.outage, event.failure)),
		programAnswered: ({ event }) => event.type === "program.ended" && event.ending === "answered",
		userCanRescue: ({ context, event }) =>
			event.type === "program.ended" &&
			event.ending === "failed" &&
			event.attended &&
			failedStep(context.program) !== undefined,
	},
});

const evaluating = machine.createStateConfig({
	entry: "evaluate",
	on: {
		"effect.settled": {
			guard: "isNextEffect",
			actions: [
				assign({ program: ({ context, event }) => addEffect(context.program, event.effect), outage: undefined }),
				"evaluate",
			],
		},
		"program.printed": {
			actions: assign({ program: ({ context, event }) => addOutputs(context.program, event.lines) }),
		},
		"task.added": { actions: assign({ plan: ({ context, event }) => addTask(context.plan, event.task) }) },
		"tools.scoped": { actions: assign({ scope: ({ event: { declared, withheld } }) => ({ declared, withheld }) }) },
		"task.started": [
			{
				guard: "joinsUsersTurn",
				target: "working",
				actions: assign(({ context, event }) => startTask(context, event.task)),
			},
			{
				guard: "isAwaitedStep",
				target: "working",
				actions: [
					{
						type: "promptStep",
						params: ({ context, event }) => ({ occasion: stepOccasion(context, event.task) }),
					},
					assign(({ context, event }) => startTask(context, event.task)),
				],
			},
		],
		"program.ended": [
			{
				guard: "programAnswered",
				target: "#done",
				actions: { type: "noteResult", params: ({ event }) => event.text },
			},
			{
				guard: "userCanRescue",
				target: "#stuck",
				actions: { type: "noteResult", params: ({ event }) => event.text },
			},
			{ target: "#failed", actions: { type: "noteResult", params: ({ event }) => event.text } },
		],
	},
});

const working = machine.createStateConfig({
	on: {
		"task.reported": {
			guard: "isCurrentTask",
			target: "evaluating",
			actions: [
				assign(({ context, event }) => finishTask(context, currentTask(context.plan), event.status, event.summary)),
				"syncJournal",
			],
		},
		"reply.ended": [
			{
				guard: "answeredTheUser",
				actions: [
					{ type: "noteTurn", params: FRESH_TURN },
					{ type: "nudge", params: { why: "answered" } },
				],
			},
			{
				guard: "earnsReminder",
				actions: [
					{ type: "noteTurn", params: { reminded: true } },
					{ type: "nudge", params: { why: "unreported" } },
				],
			},
			{
				guard: "textCanBeSummary",
				target: "evaluating",
				actions: [
					assign(({ context, event }) => finishTask(context, currentTask(context.plan), "done", event.text)),
					"syncJournal",
				],
			},
			{
				guard: "mayTryAgain",
				actions: [
					{ type: "noteTurn", params: ({ context }) => ({ emptyReplies: context.turn.emptyReplies + 1 }) },
					{
						type: "nudge",
						params: ({ event }) => ({ why: event.ending === "cut_off" ? "cut_off" : "unreported" }),
					},
				],
			},
			{
				target: "#paused",
				actions: {
					type: "notePause",
					params: {
						reason: "no_progress",
						detail: `The model's reply was blank or cut off ${MAX_EMPTY_REPLIES} times.`,
					},
				},
			},
		],
		"user.spoke": {
			actions: [
				{ type: "keepGuidance", params: ({ event }) => event.text },
				{ type: "noteTurn", params: { owesAnswer: true } },
			],
		},
		"plan.paused": {
			target: "#paused",
			actions: [{ type: "notePause", params: ({ event }) => event.pause }, "abortTurn"],
		},
		"plan.cancelled": { target: "#cancelled", actions: "abortTurn" },
	},
});

const active = machine.createStateConfig({
	id: "active",
	tags: "open",
	initial: "evaluating",
	states: {
		evaluating,
		working,
		waiting: { entry: "waitOutOutage", on: { "provider.retried": "evaluating" } },
	},
	on: {
		"user.spoke": { actions: { type: "keepGuidance", params: ({ event }) => event.text } },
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
		"plan.paused": { target: "#paused", actions: { type: "notePause", params: ({ event }) => event.pause } },
		"plan.cancelled": "#cancelled",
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
				"plan.resumed": { target: "#active", actions: assign(({ context, event }) => resume(context, event)) },
				"plan.paused": { actions: { type: "notePause", params: ({ event }) => event.pause } },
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
	on: { "plan.cancelled": "#cancelled" },
});

export const execution = machine.createMachine({
	id: "execution",
	context: NO_EXECUTION,
	initial: "idle",
	states: {
		idle: { on: { "plan.started": { target: "active", actions: assign(({ event }) => start(event)) } } },
		active,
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
