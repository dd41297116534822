import { and, assign } from "xstate";
import { MAX_EMPTY_REPLIES } from "./breakers.ts";
import { FRESH_TURN, noteIntent } from "./execution-context.ts";
import { machine } from "./execution-setup.ts";
import { addTasks } from "./plan.ts";
import { addOutputs } from "./program.ts";
import { reuseEffect, reuseTask } from "./program-edits.ts";
import { dropClosingAudit, endWithReply, rollBack, settleEffect, stepOccasion } from "./steps.ts";

/** The engine computes, or waits for a model call. */
export const evaluating = machine.createStateConfig({
	entry: "evaluate",
	on: {
		"effect.began": {
			guard: "isNextEffect",
			actions: [assign(({ context, event }) => noteIntent(context, event.intent)), "syncJournal"],
		},
		"effect.settled": [
			{
				guard: and(["isNextEffect", "couldNotJudge"]),
				target: "#stuck",
				actions: assign(({ context, event }) => settleEffect(context, event)),
			},
			{ guard: "isNextEffect", actions: [assign(({ context, event }) => settleEffect(context, event)), "evaluate"] },
		],
		"effect.reused": {
			guard: "isNextEffect",
			actions: [assign(({ context, event }) => reuseEffect(context, event.index)), "evaluate"],
		},
		"task.reused": [
			{
				guard: and(["isAwaitedStep", "reusesFinishedStep"]),
				actions: [assign(({ context, event }) => reuseTask(context, event)), "evaluate"],
			},
			{ guard: "isAwaitedStep", actions: assign(({ context, event }) => reuseTask(context, event)) },
		],
		// A claim that the user has accepted.
		"task.reported": { guard: "isAwaitedStep", actions: ["noteReport", "syncJournal"] },
		"checks.started": { target: "checking", actions: "noteClaim" },
		"program.rolledBack": { actions: assign(({ context, event }) => rollBack(context, event.checkpoint)) },
		"audit.reopened": { actions: assign(({ context }) => dropClosingAudit(context)) },
		"program.printed": {
			actions: assign({ program: ({ context, event }) => addOutputs(context.program, event.lines) }),
		},
		"task.added": { actions: assign({ plan: ({ context, event }) => addTasks(context.plan, [event.task]) }) },
		"tools.scoped": { actions: assign({ scope: ({ event: { declared, withheld } }) => ({ declared, withheld }) }) },
		"task.started": [
			{ guard: and(["isAwaitedStep", "isInTurn"]), target: "working", actions: "noteTaskStart" },

			{
				guard: "isAwaitedStep",
				target: "working",
				actions: [
					{
						type: "promptStep",
						params: ({ context, event }) => ({ occasion: stepOccasion(context, event.task) }),
					},
					"noteTaskStart",
				],
			},
		],
		"program.ended": [
			{
				guard: "programAnswered",
				target: "#done",
				actions: [
					"noteEnding",
					assign({ plan: ({ context, event: { changedTests = [] } }) => ({ ...context.plan, changedTests }) }),
				],
			},
			{ guard: "userCanRescue", target: "#stuck", actions: "noteEnding" },
			{ target: "#failed", actions: "noteEnding" },
		],
	},
});

/** pi works on one of the program's steps. */
export const working = machine.createStateConfig({
	on: {
		"task.reported": { guard: "isAwaitedStep", target: "evaluating", actions: ["noteReport", "syncJournal"] },
		"checks.started": { target: "checking", actions: "noteClaim" },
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
				actions: assign(({ context, event }) => endWithReply(context, "blocked", event)),
			},
			{
				guard: "needsReport",
				target: "#paused",
				actions: {
					type: "notePause",
					params: ({ event }) => ({
						reason: "blocked",
						detail: `The step has checks or outputs, so it needs a report. The model only said: ${event.text}`,
					}),
				},
			},
			{
				guard: "textCanBeSummary",
				target: "evaluating",
				actions: [assign(({ context, event }) => endWithReply(context, "done", event)), "syncJournal"],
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
			actions: ["noteGuidance", { type: "noteTurn", params: { owesAnswer: true } }],
		},
		"plan.paused": { target: "#paused", actions: ["noteGivenPause", "abortTurn"] },
		"plan.cancelled": { target: "#cancelled", actions: "abortTurn" },
	},
});
