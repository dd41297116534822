import { and, assign } from "xstate";
import { FRESH_TURN, finishTask, noteIntent, startTask, stepOccasion } from "./execution-context.ts";
import { MAX_EMPTY_REPLIES, machine } from "./execution-setup.ts";
import { addTasks, currentTask } from "./plan.ts";
import { addEffect, addOutputs } from "./program.ts";

/** The engine computes, or waits for a model call. */
export const evaluating = machine.createStateConfig({
	entry: "evaluate",
	on: {
		"effect.began": {
			guard: "isNextEffect",
			actions: [assign(({ context, event }) => noteIntent(context, event.intent)), "syncJournal"],
		},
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
		"task.added": { actions: assign({ plan: ({ context, event }) => addTasks(context.plan, [event.task]) }) },
		"tools.scoped": { actions: assign({ scope: ({ event: { declared, withheld } }) => ({ declared, withheld }) }) },
		"task.started": [
			{
				guard: and(["isAwaitedStep", "isInTurn"]),
				target: "working",
				actions: assign(({ context, event }) => startTask(context, event.task)),
			},
			{
				guard: and(["isAwaitedStep", "isFirstStart"]),
				target: "working",
				actions: [
					{ type: "promptStep", params: { occasion: "first" } },
					assign(({ context, event }) => startTask(context, event.task)),
					"markWorkspace",
				],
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

/** pi works on one of the program's steps. */
export const working = machine.createStateConfig({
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
				guard: "isStillBlocked",
				target: "evaluating",
				actions: assign(({ context, event }) =>
					finishTask(context, currentTask(context.plan), "blocked", event.text),
				),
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
