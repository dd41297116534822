import { type AnyMachineSnapshot, getMicrosteps, initialTransition, type SnapshotFrom } from "xstate";
import type { Action } from "./actions.ts";
import type { Event } from "./events.ts";
import { execution } from "./execution.ts";
import { handoff } from "./handoff.ts";
import { planning } from "./planning.ts";
import type { Cap, Pause } from "./schemas.ts";
import { undo } from "./undo.ts";

export interface State {
	readonly planning: SnapshotFrom<typeof planning>;
	readonly execution: SnapshotFrom<typeof execution>;
	readonly undo: SnapshotFrom<typeof undo>;
	readonly handoff: SnapshotFrom<typeof handoff>;
	/** The budget for the next plan. Once a plan has one it is read over all branches, as spend is. */
	readonly nextCap?: Cap | undefined;
}

export interface Evolved {
	readonly state: State;
	readonly actions: readonly Action[];
}

export const INITIAL_STATE: State = {
	planning: initialTransition(planning)[0],
	execution: initialTransition(execution)[0],
	undo: initialTransition(undo)[0],
	handoff: initialTransition(handoff)[0],
};

/** By the first word of an event's name. All other events are the execution machine's. */
const MACHINE_FOR: Readonly<Record<string, "planning" | "undo" | "handoff">> = {
	planning: "planning",
	restore: "undo",
	handoff: "handoff",
};

/** A plan is being written or carried out, or is paused. */
export function isOpen(state: State): boolean {
	return state.planning.hasTag("open") || state.execution.hasTag("open");
}

/** The state only makes sense while something is running in this process. */
export function isInFlight(state: State): boolean {
	return state.planning.hasTag("inFlight") || state.execution.matches("active");
}

/** The model has closed a plan that it led, so the rest of its run is an epilogue to that plan. */
export function isClosedByModel({ planning, execution }: State): boolean {
	return (
		planning.matches("idle") && execution.matches({ closed: "done" }) && execution.context.plan.kind !== "program"
	);
}

export function waitsForProvider({ planning, execution }: State): boolean {
	return planning.matches("waiting") || execution.matches({ active: "waiting" });
}

/** pi's turn belongs to the plan. */
export function isModelsTurn({ planning, execution }: State): boolean {
	const turns = ["working", "choosing", "auditing"] as const;
	const checksInTurn = execution.matches({ active: "checking" }) && execution.context.claim?.type !== "program.ended";
	return planning.hasTag("plannersTurn") || checksInTurn || turns.some((active) => execution.matches({ active }));
}

/** pi is on one of a program's steps, and has that step's tools. */
export function isInStep({ execution }: State): boolean {
	const checksStep = execution.matches({ active: "checking" }) && execution.context.claim?.type === "task.reported";
	return checksStep || execution.matches({ active: "working" });
}

/** Starting a run resets the planning, so any planning there is came after the last run. */
export function isAboutPlanning({ planning }: State): boolean {
	return !planning.matches("idle");
}

export function currentPlanId(state: State): string {
	return isAboutPlanning(state) ? state.planning.context.id : state.execution.context.plan.id;
}

export function currentPause({ planning, execution }: State): Pause | undefined {
	return planning.matches("paused") ? planning.context.pause : execution.context.pause;
}

export function beginsPlan(event: Event): boolean {
	return event.type === "planning.started" || event.type === "plan.started";
}

/** Folds events in order. Gives `undefined` if one of them cannot happen where it stands. */
export function evolve(from: State, events: readonly Event[]): Evolved | undefined {
	let state = from;
	const actions: Action[] = [];
	for (const event of events) {
		const next = evolveOne(state, event);
		if (!next) return undefined;
		state = next.state;
		actions.push(...next.actions);
	}
	return { state, actions };
}

function evolveOne(state: State, event: Event): Evolved | undefined {
	if (event.type === "journal.restarted") return { state, actions: [] };
	if (event.type === "budget.set")
		return { state: { ...state, nextCap: event.plan ? undefined : event.cap }, actions: [] };
	const name = MACHINE_FOR[event.type.slice(0, event.type.indexOf("."))] ?? "execution";
	const before = beginsPlan(event)
		? !isOpen(state) && { ...state, planning: INITIAL_STATE.planning, [name]: INITIAL_STATE[name] }
		: state;
	if (!before) return undefined;
	const snapshot: AnyMachineSnapshot = before[name];
	if (!snapshot.can(event)) return undefined;
	const [after, actions] = transition(snapshot, event);
	return { state: { ...before, [name]: after }, actions };
}

/**
 * As xstate's `transition()`, but it empties xstate's own lists of actions. Each action refers to the context, and V8
 * keeps those lists until a full collection, so a long fold would otherwise hold a copy of the tasks for every event.
 */
function transition(snapshot: AnyMachineSnapshot, event: Event): [AnyMachineSnapshot, Action[]] {
	const steps = getMicrosteps(snapshot.machine, snapshot, event);
	return [steps.at(-1)?.[0] ?? snapshot, steps.flatMap(([, actions]) => actions.splice(0).map(toAction))];
}

function toAction({ type, params }: { type: string; params: unknown }): Action {
	return (params === undefined ? { type } : { type, params }) as Action;
}
