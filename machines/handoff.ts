import { assign, setup } from "xstate";
import { adapterActions } from "./actions.ts";
import type { EventOf, HandoffEvent } from "./events.ts";
import type { Selection } from "./schemas.ts";

interface Handoff {
	/** Absent until it is first armed. */
	readonly terms?: Omit<EventOf<"handoff.armed">, "type">;
	readonly isNudged: boolean;
	/** A turn with no tool call would get a push. */
	readonly mayPush: boolean;
	/** The work that the planner has taken back in this plan, the latest last. */
	readonly escalations: readonly string[];
	/** The model in use is one that the user picked. */
	readonly isUsersChoice: boolean;
	/** Why it is off, unless the user turned it off. */
	readonly why: string;
}

const FRESH: Handoff = { isNudged: false, mayPush: false, escalations: [], isUsersChoice: false, why: "" };

export function isSameSelection(left: Selection | undefined, right: Selection | undefined): boolean {
	return left?.model === right?.model && left?.thinking === right?.thinking;
}

const machine = setup({
	types: { context: {} as Handoff, events: {} as HandoffEvent },
	actions: {
		...adapterActions("selectModel", "nudgeToPlan", "pushOn", "briefExecutor", "briefPlanner"),
		note: assign((_, change: Partial<Handoff>) => change),
		changeTerms: assign({
			terms: ({ context: { terms } }, change: Partial<Handoff["terms"]>) => terms && { ...terms, ...change },
		}),
	},
	guards: {
		mayPush: ({ context }) => context.mayPush,
		choseAnotherPlanner: ({ context, event }) =>
			event.type === "handoff.overridden" && !isSameSelection(event.selection, context.terms?.target),
		isFirstEscalation: ({ context, event }) =>
			event.type === "handoff.escalated" && !context.escalations.includes(event.work),
	},
});

/** Which model works. It outlives plans, and needs none. */
export const handoff = machine.createMachine({
	id: "handoff",
	context: FRESH,
	initial: "off",
	states: {
		off: {},
		armed: {
			initial: "gateClosed",
			states: {
				gateClosed: { on: { "handoff.opened": "gateOpen" } },
				gateOpen: {
					on: { "handoff.switched": { target: "#executing", actions: ["selectModel", "briefExecutor"] } },
				},
			},
			exit: { type: "note", params: { isUsersChoice: false } },
			on: {
				"handoff.nudged": { actions: [{ type: "note", params: { isNudged: true, mayPush: true } }, "nudgeToPlan"] },
				"handoff.pushed": { guard: "mayPush", actions: [{ type: "note", params: { mayPush: false } }, "pushOn"] },
				"handoff.worked": { actions: { type: "note", params: { mayPush: true } } },
				"handoff.retargeted": {
					actions: { type: "changeTerms", params: ({ event }) => ({ target: event.target }) },
				},
				"handoff.rearmed": {
					target: ".gateClosed",
					actions: { type: "note", params: { isNudged: false, mayPush: false } },
				},
				"handoff.overridden": {
					guard: "choseAnotherPlanner",
					actions: [
						{ type: "changeTerms", params: ({ event }) => ({ planner: event.selection }) },
						{ type: "note", params: { isUsersChoice: true } },
					],
				},
			},
		},
		handedOver: {
			initial: "executing",
			states: {
				executing: {
					id: "executing",
					on: {
						"handoff.escalated": {
							guard: "isFirstEscalation",
							target: "escalated",
							actions: [
								assign({ escalations: ({ context, event }) => [...context.escalations, event.work] }),
								"selectModel",
								{ type: "briefPlanner", params: ({ event }) => ({ why: event.why }) },
							],
						},
					},
				},
				escalated: { on: { "handoff.returned": { target: "executing", actions: "selectModel" } } },
			},
			on: { "handoff.rearmed": { target: "armed", actions: [{ type: "note", params: FRESH }, "selectModel"] } },
		},
	},
	on: {
		"handoff.armed": {
			target: ".armed",
			actions: [
				{ type: "note", params: ({ event: { type: _, ...terms } }) => ({ ...FRESH, terms }) },
				"selectModel",
			],
		},
		"handoff.overridden": {
			target: ".off",
			actions: { type: "note", params: { isUsersChoice: true, why: "You chose a model yourself." } },
		},
		"handoff.stopped": { target: ".off", actions: { type: "note", params: ({ event }) => ({ why: event.why }) } },
	},
});
