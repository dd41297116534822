// Prewalk as docs/cost.md tells it, followed from the inputs that were taken.

import { isDeepStrictEqual as isSame } from "node:util";

export const OFF = {
	stage: "off",
	isGateOpen: false,
	isNudged: false,
	/** Since the nudge, or the last turn with tools. */
	pushes: 0,
	/** The work that the planner has now, and all that it has had. */
	held: undefined,
	taken: [],
};

const STARTS_WORK = ["startProgram", "saveDraft", "confirmGoal", "startTaskPlan"];

export function expectedSelection({ stage, held, planner, target }) {
	if (stage === "off") return undefined;
	return stage === "handedOver" && !held ? target : planner;
}

export const isOnExecutor = ({ stage, held }) => stage === "handedOver" && !held;

/** `before` is the world as the input found it. */
export function follow(prewalk, input, before) {
	const { stage, planner, target, isPinned } = prewalk;
	if (input.type === "arm") return { ...OFF, ...input.terms, stage: "armed", isGateOpen: before.hasOpenRun };
	if (stage === "off" || input.type === "disarm") return OFF;
	if (input.type === "startPlanning") return { ...OFF, planner, target, isPinned, stage: "armed" };
	if (input.type === "chooseModel") return followChoice(prewalk, input.selection);
	if (stage !== "armed") return prewalk;
	if (input.type === "retarget") return isPinned ? prewalk : { ...prewalk, target: input.target };
	if (STARTS_WORK.includes(input.type)) return { ...prewalk, isGateOpen: true };
	if (input.type !== "endTurn" || before.isPlanning) return prewalk;
	const isGateOpen = prewalk.isGateOpen || input.listedTodos || (input.edited && !input.canList);
	const pushes = input.usedTools ? 0 : prewalk.pushes;
	return { ...prewalk, isGateOpen, pushes, stage: isGateOpen && input.edited ? "handedOver" : stage };
}

/** Before the handoff the choice becomes the planner, and after it prewalk turns off. */
function followChoice(prewalk, selection) {
	if (isSame(selection, expectedSelection(prewalk))) return prewalk;
	return prewalk.stage === "armed" && !isSame(selection, prewalk.target) ? { ...prewalk, planner: selection } : OFF;
}
