import { assign, setup } from "xstate";
import { adapterActions } from "./actions.ts";
import type { Criterion, GoalProposal } from "./contract.ts";
import type { EventOf, PlanningEvent } from "./events.ts";
import { extendOutage, isWorthWaitingOut, type Outage } from "./outage.ts";
import { union } from "./plan.ts";
import type { Draft, Grants, Pause } from "./schemas.ts";

const MAX_REMINDERS = 2;
const MAX_FAILED_REVIEWS = 5;

export interface Planning extends Omit<EventOf<"planning.started">, "type"> {
	readonly reminders: number;
	readonly failedReviews: number;
	readonly question?: string | undefined;
	/** What `/dc-plan` makes. */
	readonly draft?: Draft | undefined;
	/** What `/dgoal` makes, once it has passed its review. */
	readonly proposal?: GoalProposal | undefined;
	readonly underReview?: GoalProposal | undefined;
	readonly feedback?: string | undefined;
	readonly wantedKind?: GoalProposal["kind"] | undefined;
	readonly outage?: Outage | undefined;
	readonly pause?: Pause | undefined;
	readonly savedAs?: string | undefined;
}

const NO_PLANNING: Planning = {
	id: "",
	request: "",
	hidesEarlierTalk: false,
	run: false,
	grants: [],
	reminders: 0,
	failedReviews: 0,
};

/** Moves what only a person can judge out of the criteria, but never leaves an audit with nothing to judge. */
function withReviewItems(proposal: GoalProposal, items: readonly string[]): GoalProposal {
	const keep = (criteria: Criterion[]): Criterion[] => {
		const rest = criteria.filter(({ criterion }) => !items.includes(criterion));
		return rest.length > 0 ? rest : criteria;
	};
	const { contract, phases } = proposal;
	const userReviewItems = union(contract.userReviewItems, items);
	return {
		...proposal,
		contract: { ...contract, acceptanceCriteria: keep(contract.acceptanceCriteria), userReviewItems },
		phases: phases.map((phase) => ({ ...phase, acceptanceCriteria: keep(phase.acceptanceCriteria) })),
	};
}

const machine = setup({
	types: { context: {} as Planning, events: {} as PlanningEvent, tags: {} as "open" | "inFlight" | "plannersTurn" },
	actions: {
		...adapterActions(
			"promptPlanner",
			"remindPlanner",
			"askApproval",
			"waitOutOutage",
			"abortTurn",
			"announceStanding",
		),
		notePause: assign({ pause: (_, pause: Pause) => pause }),
		noteFeedback: assign((_, { feedback, kind }: EventOf<"planning.revised">) => ({
			feedback,
			wantedKind: kind,
			reminders: 0,
			failedReviews: 0,
		})),
		noteResume: assign(({ context }, grants: Grants) => ({
			grants: union(context.grants, grants),
			pause: undefined,
			outage: undefined,
			failedReviews: 0,
		})),
	},
	guards: {
		askedTheUser: ({ event }) => event.type === "planning.stopped" && event.question !== undefined,
		isInTurn: ({ event }) => "inTurn" in event,
		mayRemind: ({ context }) => context.reminders < MAX_REMINDERS,
		hasEarlierDraft: ({ context }) => (context.draft ?? context.proposal) !== undefined,
		isGoal: ({ context }) => context.goal !== undefined,
		isProgram: ({ context }) => context.goal === undefined,
		passedReview: ({ event }) => event.type === "planning.reviewed" && event.decision === "approve",
		mayProposeAgain: ({ context }) => context.failedReviews + 1 < MAX_FAILED_REVIEWS,
		isWorthWaitingOut: ({ context, event }) =>
			event.type === "planning.failed" && isWorthWaitingOut(context.outage, event.failure),
	},
});

const stopsTurn = machine.createStateConfig({
	on: {
		"planning.failed": [
			{
				guard: "isWorthWaitingOut",
				target: "waiting",
				actions: assign({ outage: ({ context, event }) => extendOutage(context.outage, event.failure) }),
			},
			{
				target: "paused",
				actions: {
					type: "notePause",
					params: ({ event }) => ({ reason: "model_error", detail: event.failure.message }),
				},
			},
		],
		"planning.paused": {
			target: "paused",
			actions: [{ type: "notePause", params: ({ event }) => event.pause }, "abortTurn"],
		},
		"planning.cancelled": { target: "cancelled", actions: "abortTurn" },
	},
}).on;

const betweenTurns = machine.createStateConfig({
	on: {
		"planning.paused": { target: "paused", actions: { type: "notePause", params: ({ event }) => event.pause } },
		"planning.cancelled": "cancelled",
	},
}).on;

const waitsForUser = machine.createStateConfig({
	on: {
		...betweenTurns,
		"planning.resumed": {
			target: "drafting",
			actions: [
				{ type: "noteResume", params: ({ event }) => event.grants },
				{ type: "promptPlanner", params: { occasion: "resume" } },
			],
		},
	},
}).on;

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
						{
							type: "promptPlanner",
							params: ({ event }) => ({ occasion: event.goal?.inTurn ? "join" : "start" }),
						},
					],
				},
			},
		},
		drafting: {
			tags: ["open", "inFlight", "plannersTurn"],
			on: {
				...stopsTurn,
				"planning.drafted": {
					guard: "isProgram",
					target: "confirming",
					actions: assign({ draft: ({ event }) => event.draft }),
				},
				"planning.proposed": {
					guard: "isGoal",
					target: "reviewing",
					actions: assign({ underReview: ({ event }) => event.proposal }),
				},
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
					{ guard: "hasEarlierDraft", target: "confirming" },
					{ target: "failed" },
				],
			},
		},
		reviewing: {
			tags: ["open", "inFlight", "plannersTurn"],
			on: {
				...stopsTurn,
				"planning.reviewed": [
					{
						guard: "passedReview",
						target: "confirming",
						actions: assign({
							proposal: ({ context: { underReview }, event }) =>
								underReview && withReviewItems(underReview, event.userReviewItems),
						}),
					},
					{
						guard: "mayProposeAgain",
						target: "drafting",
						actions: assign({ failedReviews: ({ context }) => context.failedReviews + 1 }),
					},
					{
						target: "paused",
						actions: {
							type: "notePause",
							params: ({ event }) => ({
								reason: event.decision === "error" ? "model_error" : "no_progress",
								detail: `${MAX_FAILED_REVIEWS} proposals did not pass the review. The last: ${event.reason}`,
							}),
						},
					},
				],
			},
		},
		waiting: {
			tags: ["open", "inFlight"],
			entry: "waitOutOutage",
			on: {
				...betweenTurns,
				"planning.retried": {
					target: "drafting",
					actions: { type: "promptPlanner", params: { occasion: "outage" } },
				},
			},
		},
		awaitingAnswer: { tags: "open", on: { ...waitsForUser, "planning.answered": "drafting" } },
		paused: { tags: "open", entry: "announceStanding", on: { ...waitsForUser } },
		confirming: {
			tags: "open",
			entry: "askApproval",
			on: {
				"planning.drafted": {
					guard: "isProgram",
					actions: [assign({ draft: ({ event }) => event.draft }), "askApproval"],
				},
				"planning.resumed": {
					actions: [{ type: "noteResume", params: ({ event }) => event.grants }, "askApproval"],
				},
				"planning.revised": [
					{
						guard: "isInTurn",
						target: "drafting",
						actions: [
							{ type: "noteFeedback", params: ({ event }) => event },
							// The message may be an objection, so whatever comes of it is shown first.
							assign({ grants: ({ context }) => context.grants.filter((grant) => grant !== "yes") }),
						],
					},
					{
						target: "drafting",
						actions: [
							{ type: "noteFeedback", params: ({ event }) => event },
							{ type: "promptPlanner", params: { occasion: "revise" } },
						],
					},
				],
				"planning.saved": {
					guard: "isProgram",
					target: "saved",
					actions: assign({ savedAs: ({ event }) => event.path }),
				},
				"planning.confirmed": { guard: "isGoal", target: "idle" },
				"planning.cancelled": "cancelled",
			},
		},
		saved: { entry: "announceStanding" },
		cancelled: { entry: "announceStanding" },
		failed: { entry: "announceStanding" },
	},
});
