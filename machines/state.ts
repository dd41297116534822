import { initialTransition, type SnapshotFrom, transition } from "xstate";
import type { Action } from "./actions.ts";
import type { Event, PlanningEvent, UndoEvent } from "./events.ts";
import { execution } from "./execution.ts";
import { planning } from "./planning.ts";
import type { Pause } from "./schemas.ts";
import { undo } from "./undo.ts";

export interface State {
	readonly planning: SnapshotFrom<typeof planning>;
	readonly execution: SnapshotFrom<typeof execution>;
	readonly undo: SnapshotFrom<typeof undo>;
}

export interface Evolved {
	readonly state: State;
	readonly actions: readonly Action[];
}

export const INITIAL_STATE: State = {
	planning: initialTransition(planning)[0],
	execution: initialTransition(execution)[0],
	undo: initialTransition(undo)[0],
};

/** A plan is being written or carried out, or is paused. */
export function isOpen(state: State): boolean {
	return state.planning.hasTag("open") || state.execution.hasTag("open");
}

/** The state only makes sense while something is running in this process. */
export function isInFlight(state: State): boolean {
	return state.planning.hasTag("inFlight") || state.execution.matches("active");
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
	if (beginsPlan(event) && isOpen(state)) return undefined;
	if (isPlanningEvent(event)) {
		const before = event.type === "planning.started" ? INITIAL_STATE.planning : state.planning;
		if (!before.can(event)) return undefined;
		const [after, actions] = transition(planning, before, event);
		return { state: { ...state, planning: after }, actions: actions.map(toAction) };
	}
	if (isUndoEvent(event)) {
		if (!state.undo.can(event)) return undefined;
		const [after, actions] = transition(undo, state.undo, event);
		return { state: { ...state, undo: after }, actions: actions.map(toAction) };
	}
	const fresh = { planning: INITIAL_STATE.planning, execution: INITIAL_STATE.execution };
	const before = event.type === "plan.started" ? { ...state, ...fresh } : state;
	if (!before.execution.can(event)) return undefined;
	const [after, actions] = transition(execution, before.execution, event);
	return { state: { ...before, execution: after }, actions: actions.map(toAction) };
}

function isPlanningEvent(event: Event): event is PlanningEvent {
	return event.type.startsWith("planning.");
}

function isUndoEvent(event: Event): event is UndoEvent {
	return event.type.startsWith("restore.");
}

function toAction({ type, params }: { type: string; params: unknown }): Action {
	return (params === undefined ? { type } : { type, params }) as Action;
}
