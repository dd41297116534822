import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { toDirectedGraph } from "xstate/graph";
import { execution } from "../../machines/execution.ts";
import { handoff } from "../../machines/handoff.ts";
import { planning } from "../../machines/planning.ts";
import { undo } from "../../machines/undo.ts";
import * as checks from "./checks/moves.ts";
import { CheckedWorld } from "./checks/world.ts";
import {
	confirm,
	failReview,
	finishTask,
	propose,
	requestAudit,
	review,
	startGoal,
	taskPlan,
	update,
	verdict,
} from "./graph/inputs.ts";
import * as graphs from "./graph/moves.ts";
import { GraphWorld } from "./graph/world.ts";
import * as costs from "./handoff/moves.ts";
import { CostWorld } from "./handoff/world.ts";
import * as programs from "./moves.ts";
import { Session } from "./session.ts";
import { World } from "./world.ts";

const taken = vi.hoisted(() => new Set());
vi.mock("xstate", async (original) => {
	const xstate = await original();
	const getMicrosteps = (machine, snapshot, event) => {
		for (const transition of machine.getTransitionData(snapshot, event)) taken.add(transition);
		return xstate.getMicrosteps(machine, snapshot, event);
	};
	return { ...xstate, getMicrosteps };
});

const GAMES = [
	[programs, () => new World()],
	[graphs, () => new GraphWorld()],
	[checks, (at) => new CheckedWorld({ maxAttempts: 1 + (at % 3) })],
	[costs, () => new CostWorld({ maxAttempts: 3 })],
];
/** What the user can do at any moment. */
const INTERRUPTIONS = [
	{ type: "cancel" },
	{ type: "escape" },
	{ type: "pause", pause: { reason: "user", detail: "" } },
];

function transitionsIn({ edges, children }) {
	return [...edges.map(({ transition }) => transition), ...children.flatMap(transitionsIn)];
}

/** Random histories seldom get this far. */
function playRareMoves() {
	const restore = { cause: "rewind", from: "new", to: "old" };
	const rewound = new Session().given(taskPlan(), { type: "escape" }, { type: "beginRestore", restore });
	expect(rewound.state.execution.context.trees.atTask).toBe("old");

	const asking = new Session().given(taskPlan(), update({ target: "goal", status: "paused", reason: "Which?" }));
	expect(asking.given({ type: "hearUser", text: "That one." }).status.state).toBe("running");

	const restless = new Session().given(startGoal(), propose("goal"));
	const afterFailedReview = (kind) => restless.copy().given(failReview(restless, kind)).state.planning.value;
	expect(["busy", "credentials"].map(afterFailedReview)).toEqual(["waiting", "paused"]);
	restless.given(review(restless, "approve"));
	const corrected = restless.copy().given({ type: "hearUser", text: "Add docs.", joinsPlanner: true });
	expect(corrected.state.planning.value).toBe("drafting");
	restless.given(confirm(), finishTask({ id: 1 }));
	for (const files of "abcd") restless.given(requestAudit(1, files)).given(verdict(restless, "approved", files));
	expect(restless.status.pauseReason).toBe("no_progress");
}

test("real decisions take every transition of every machine", async () => {
	for (const [{ histories, play }, createWorld] of GAMES) {
		for (const [at, moves] of (await fc.sample(histories(500), { seed: 1, numRuns: 40 })).entries()) {
			const world = createWorld(at);
			const seen = new Set();
			for (const outcome of play(world, moves)) {
				if (outcome && !outcome.entry) continue;
				const { planning, execution } = world.session.state;
				const situation = JSON.stringify([planning.value, execution.value, execution.context.plan.kind]);
				if (!seen.has(situation)) for (const input of INTERRUPTIONS) world.session.copy().dispatch(input);
				seen.add(situation);
			}
		}
	}
	playRareMoves();
	const all = [planning, execution, handoff, undo].flatMap((machine) => transitionsIn(toDirectedGraph(machine)));
	const missed = all.filter((transition) => transition.eventType && !taken.has(transition));
	expect(missed.map(({ source, eventType, target }) => `${source.id}: ${eventType} ${target?.[0].id ?? ""}`)).toEqual(
		[],
	);
});
