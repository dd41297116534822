import type { Event } from "./events.ts";
import { isSameSelection } from "./handoff.ts";
import type { HandoffInput, Proposal, TurnFacts } from "./inputs.ts";
import type { Selection } from "./schemas.ts";
import { isOpen, type State } from "./state.ts";

/** The model that should be at work, if that is for the handoff to say. */
export function wantedSelection({ handoff }: State): Selection | undefined {
	if (handoff.matches("off")) return undefined;
	return handoff.context.terms?.[handoff.matches({ handedOver: "executing" }) ? "target" : "planner"];
}

/** Left in place, the nudge would make the executor think that it is still planning. */
export function showsNudge({ handoff }: State): boolean {
	return handoff.matches("armed") && handoff.context.isNudged;
}

/** An edit could hand over now, or after a to-do list in the same turn. */
export function awaitsFirstEdit({ handoff, planning }: State): boolean {
	return handoff.matches("armed") && !planning.hasTag("open");
}

export function proposeForHandoff(state: State, input: HandoffInput): Proposal {
	const { handoff } = state;
	const { terms, isNudged, isUsersChoice } = handoff.context;
	switch (input.type) {
		case "arm": {
			const { planner, target } = input.terms;
			if (isSameSelection(planner, target))
				return `${target.model} is the active model already, so there is nothing to hand over.`;
			const opens: Event[] = state.execution.hasTag("open") ? [{ type: "handoff.opened" }] : [];
			return [{ type: "handoff.armed", ...input.terms }, ...opens];
		}
		case "disarm":
			return handoff.matches("off") ? [] : [{ type: "handoff.stopped", why: input.why }];
		case "retarget":
			if (!handoff.matches("armed") || terms?.isPinned || isSameSelection(input.target, terms?.target)) return [];
			return [{ type: "handoff.retargeted", target: input.target }];
		case "chooseModel":
			// Once off, the choice still matters: it must win over an earlier point in the tree.
			if (
				!terms ||
				(handoff.matches("off") && isUsersChoice) ||
				isSameSelection(input.selection, wantedSelection(state))
			)
				return [];
			return [{ type: "handoff.overridden", selection: input.selection }];
		case "beginRun":
			// Armed at start-up, the model gets one turn to look around first.
			return handoff.matches("armed") && terms?.by === "command" && !isNudged && !isOpen(state)
				? [{ type: "handoff.nudged" }]
				: [];
		case "endTurn":
			return awaitsFirstEdit(state) ? endTurn(state, input) : [];
	}
}

function endTurn(state: State, { usedTools, listedTodos, edited, canList }: TurnFacts): Event[] {
	const { handoff } = state;
	const wasOpen = handoff.matches({ armed: "gateOpen" });
	const opened: Event[] = !wasOpen && (listedTodos || (edited && !canList)) ? [{ type: "handoff.opened" }] : [];
	if (edited && (wasOpen || opened.length > 0)) return [...opened, { type: "handoff.switched" }];
	// A plan keeps its own model going.
	if (isOpen(state)) return opened;
	const { isNudged, mayPush } = handoff.context;
	// A first turn with no tool call has answered, and a nudge would only make it answer again.
	if (!isNudged) return wasOpen || listedTodos || !usedTools ? opened : [{ type: "handoff.nudged" }];
	if (usedTools) return mayPush ? opened : [...opened, { type: "handoff.worked" }];
	return mayPush ? [{ type: "handoff.pushed" }] : [];
}
