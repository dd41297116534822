import type { EventOf } from "./events.ts";

export const MAX_RUNS_WITHOUT_TOOLS = 3;
export const MAX_RUNS_WITHOUT_PROGRESS = 8;
export const MAX_EMPTY_REPLIES = 3;
export const MAX_REJECTIONS = 3;
export const MAX_VOIDED_APPROVALS = 3;
/** Going back to one of these is no progress, so undoing and redoing an edit cannot keep a plan alive. */
const REMEMBERED_TREES = 8;

/** What stops a plan that is going nowhere. They count structured activity, and never read prose. */
export interface Breakers {
	readonly runsWithoutTools: number;
	readonly runsWithoutProgress: number;
	/** In a row. A phase's approval in between does not excuse the goal. */
	readonly rejections: { readonly phase: number; readonly goal: number };
	/** Claims that failed their checks, by task. 0 stands for the plan as a whole. */
	readonly failedClaims: Readonly<Record<number, number>>;
	/** Since the last run ended. */
	readonly planChanged: boolean;
	/** Changes to the plan that counted as progress, in all. */
	readonly advances: number;
	readonly trees: readonly string[];
}

export const FRESH_BREAKERS: Breakers = {
	runsWithoutTools: 0,
	runsWithoutProgress: 0,
	rejections: { phase: 0, goal: 0 },
	failedClaims: {},
	planChanged: false,
	advances: 0,
	trees: [],
};

export function rearm({ trees, advances }: Breakers): Breakers {
	return { ...FRESH_BREAKERS, trees, advances };
}

export function noteProgress(breakers: Breakers): Breakers {
	return { ...breakers, planChanged: true, advances: breakers.advances + 1 };
}

export function noteTree(breakers: Breakers, tree: string | undefined): Breakers {
	if (tree === undefined || breakers.trees.includes(tree)) return breakers;
	return { ...breakers, trees: [...breakers.trees, tree].slice(-REMEMBERED_TREES) };
}

export function countRun(breakers: Breakers, run: EventOf<"run.ended">): Breakers {
	const filesChanged = run.wrote || (run.tree !== undefined && !breakers.trees.includes(run.tree));
	const progressed = breakers.planChanged || filesChanged;
	return {
		...noteTree(breakers, run.tree),
		planChanged: false,
		runsWithoutTools: run.usedTools ? 0 : breakers.runsWithoutTools + 1,
		runsWithoutProgress: progressed ? 0 : breakers.runsWithoutProgress + 1,
	};
}
