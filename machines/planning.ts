import { assign, setup } from "xstate";
import { adapterActions } from "./actions.ts";
import type { EventOf, PlanningEvent } from "./events.ts";
import { addGrants } from "./plan.ts";
import type { Draft, Pause } from "./schemas.ts";

const MAX_REMINDERS = 2;

export interface Planning extends Omit<EventOf<"planning.started">, "type"> {
	readonly reminders: number;
	readonly question?: string | undefined;
	readonly draft?: Draft | undefined;
	readonly feedback?: string | undefined;
	readonly pause?: Pause | undefined;
	readonly savedAs?: string | undefined;
}

const NO_PLANNING: Planning = { id: "", request: "", hidesEarlierTalk: false, run: false, grants: [], reminders: 0 };

const machine = setup({
	types: { context: {} as Planning, events: {} as PlanningEvent, tags: {} as "open" },
	actions: adapterActions("promptPlanner", "remindPlanner", "askApproval", "abortTurn", "announceStanding"),
	guards: {
		askedTheUser: ({ event }) => event.type === "planning.stopped" && event.question !== undefined,
		mayRemind: ({ context }) => context.reminders < MAX_REMINDERS,
	},
});

export const planning = machine.createMachine({
	id: "planning",
	context: NO_PLANNING,
	initial: "idle",
	states: {
		idle: {
			on: {
				"planning.started": {
					target: "drafting",
					actions: [
						assign(({ event: { type: _, ...request } }) => request),
						{ type: "promptPlanner", params: { occasion: "start" } },
					],
				},
			},
		},
		drafting: {
			tags: "open",
			on: {
				"planning.drafted": { target: "confirming", actions: assign({ draft: ({ event }) => event.draft }) },
				"planning.stopped": [
					{
						guard: "askedTheUser",
						target: "awaitingAnswer",
						actions: assign({ question: ({ event }) => event.question }),
					},
					{
						guard: "mayRemind",
						actions: [assign({ reminders: ({ context }) => context.reminders + 1 }), "remindPlanner"],
					},
					{ target: "failed" },
				],
				"planning.paused": {
					target: "paused",
					actions: [assign({ pause: ({ event }) => event.pause }), "abortTurn"],
				},
				"planning.cancelled": { target: "cancelled", actions: "abortTurn" },
			},
		},
		awaitingAnswer: {
			tags: "open",
			on: {
				"planning.answered": "drafting",
				"planning.resumed": {
					target: "drafting",
					actions: [
						assign({ grants: ({ context, event }) => addGrants(context.grants, event.grants) }),
						{ type: "promptPlanner", params: { occasion: "resume" } },
					],
				},
				"planning.paused": { target: "paused", actions: assign({ pause: ({ event }) => event.pause }) },
				"planning.cancelled": "cancelled",
			},
		},
		paused: {
			tags: "open",
			entry: "announceStanding",
			on: {
				"planning.resumed": {
					target: "drafting",
					actions: [
						assign({ grants: ({ context, event }) => addGrants(context.grants, event.grants), pause: undefined }),
						{ type: "promptPlanner", params: { occasion: "resume" } },
					],
				},
				"planning.paused": { actions: assign({ pause: ({ event }) => event.pause }) },
				"planning.cancelled": "cancelled",
			},
		},
		confirming: {
			tags: "open",
			entry: "askApproval",
			on: {
				"planning.drafted": { actions: [assign({ draft: ({ event }) => event.draft }), "askApproval"] },
				"planning.resumed": {
					actions: [
						assign({ grants: ({ context, event }) => addGrants(context.grants, event.grants) }),
						"askApproval",
					],
				},
				"planning.revised": {
					target: "drafting",
					actions: [
						assign({ feedback: ({ event }) => event.feedback, reminders: 0 }),
						{ type: "promptPlanner", params: { occasion: "revise" } },
					],
				},
				"planning.saved": { target: "saved", actions: assign({ savedAs: ({ event }) => event.path }) },
				"planning.cancelled": "cancelled",
			},
		},
		saved: { entry: "announceStanding" },
		cancelled: { entry: "announceStanding" },
		failed: { entry: "announceStanding" },
	},
});
