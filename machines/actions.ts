/** Why the model is handed a step: it is new, or its last turn was interrupted, hit an outage, or ended blocked. */
export type StepOccasion = "first" | "interrupted" | "outage" | "retry";

/** Why a model that stopped in mid-step is sent back to it. */
export type Nudge = "answered" | "unreported" | "cut_off";

/** Why the model is sent to a plan that it leads itself. */
export type PlanOccasion = "start" | "resume" | "outage";

/** `join`: the planning begins in a turn that the user started. */
export type PlannerOccasion = "start" | "join" | "resume" | "revise" | "outage";

/** What is lost with a Task Plan that gives way. */
export interface Dropped {
	readonly objective: string;
	readonly unfinished: readonly string[];
	readonly failingChecks: readonly string[];
}

/** What the machines ask of the adapter. It performs them after the decision is journaled. */
export type Action =
	| { type: "promptPlanner"; params: { occasion: PlannerOccasion } }
	| { type: "remindPlanner" }
	| { type: "askApproval" }
	| { type: "evaluate" }
	| { type: "promptStep"; params: { occasion: StepOccasion } }
	| { type: "nudge"; params: { why: Nudge } }
	| { type: "promptPlan"; params: { occasion: PlanOccasion } }
	| { type: "continuePlan"; params: { answered: boolean } }
	| { type: "markWorkspace" }
	| { type: "announceDropped"; params: Dropped }
	| { type: "waitOutOutage" }
	| { type: "selectModel" }
	| { type: "nudgeToPlan" }
	| { type: "pushOn" }
	| { type: "briefExecutor" }
	| { type: "briefPlanner"; params: { why: string } }
	| { type: "abortTurn" }
	| { type: "syncJournal" }
	| { type: "announceStanding" }
	| { type: "announceResult" };

type ParamsOf<Name> = Extract<Action, { type: Name }> extends { params: infer Params } ? Params : undefined;

/** Declares actions to xstate. They are empty on purpose: `transition()` hands them back unperformed. */
export function adapterActions<const Name extends Action["type"]>(
	...names: Name[]
): { [Each in Name]: (args: unknown, params: ParamsOf<Each>) => void } {
	return Object.fromEntries(names.map((name) => [name, () => {}])) as Record<Name, () => void>;
}
