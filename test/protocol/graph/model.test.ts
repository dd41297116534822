import * as fc from "fast-check";
import { expect, test } from "vitest";
import { nextMove } from "../../../machines/graph.ts";
import { assertRecorded, assertRefolds } from "../invariants.ts";
import { GRAPH_LANDMARKS, landmarks } from "../landmarks.ts";
import { planOf } from "./inputs.ts";
import { assertBriefs, assertCancels, assertMatchesReference, assertPromisesKept } from "./invariants.ts";
import { histories, play } from "./moves.ts";
import { finish } from "./progress.ts";
import { isUnderWay, isUnfinished } from "./reference.ts";
import { GraphWorld } from "./world.ts";

const SEED = Number(process.env.PROTOCOL_SEED ?? 1);
const RUNS = Number(process.env.PROTOCOL_RUNS ?? 80);

const WANTED = [
	...GRAPH_LANDMARKS,
	...["pending", "in_progress", "done", "blocked"].map((status) => `task ${status}`),
	...["user", "interrupted", "no_progress", "model_error", "blocked", "audit"].map((reason) => `pause ${reason}`),
	...["idleRuns", "barrenRuns", "rejections", "oddErrors", "reviews"].map((breaker) => `breaker ${breaker}`),
	...["work", "unblock", "unblockPhase", "audit", "repair", "close"].map((move) => `move ${move}`),
	...["task", "phase", "goal"].flatMap((kind) => ["done", "paused", "cancelled"].map((end) => `${kind} plan ${end}`)),
];

test("any Task, Phase or Goal Plan agrees with the reference, can be cancelled, and finishes once faults stop", async () => {
	const reached = new Set();
	const property = fc.property(histories(500), (moves) => {
		const world = new GraphWorld();
		const finishedFrom = new Set();
		for (const outcome of play(world, moves)) {
			const { session, model, fingerprint } = world;
			if (outcome) assertRecorded(world, outcome);
			if (outcome && !outcome.entry) continue;
			if (outcome) assertPromisesKept(world, outcome);
			assertMatchesReference(world);
			assertBriefs(world);
			assertCancels(world);

			const move = isUnderWay(model) ? nextMove(planOf(session), fingerprint).kind : "none";
			const situation = `${model.phase} ${model.pauseReason ?? move}`;
			if (isUnfinished(model) && !finishedFrom.has(situation)) finish(session.copy(), fingerprint);
			finishedFrom.add(situation);
			for (const landmark of landmarks(session, outcome?.entry.events ?? [])) reached.add(landmark);
			reached.add(`breaker ${model.breaker}`).add(`move ${move}`).add(`${model.plan?.kind} plan ${model.phase}`);
		}
		assertRefolds(world.session);
	});
	await fc.assert(property, { seed: SEED, numRuns: RUNS });

	// Without this, a generator that gets nowhere would pass.
	expect(WANTED.filter((landmark) => !reached.has(landmark))).toEqual([]);
});
