import * as fc from "fast-check";
import { expect, test } from "vitest";
import { assertCancels, assertDecision, assertMatchesReference, assertRefolds } from "./invariants.ts";
import { landmarks, PROGRAM_LANDMARKS } from "./landmarks.ts";
import { histories, play } from "./moves.ts";
import { finish } from "./progress.ts";
import { isUnfinished } from "./reference.ts";
import { World } from "./world.ts";

const SEED = Number(process.env.PROTOCOL_SEED ?? 1);
const RUNS = Number(process.env.PROTOCOL_RUNS ?? 80);

test("any history agrees with the reference, can be cancelled at any point, and finishes once faults stop", async () => {
	const reached = new Set();
	let longestBranch = 0;
	const property = fc.property(histories(600), (moves) => {
		const world = new World();
		const finishedFrom = new Set();
		for (const outcome of play(world, moves)) {
			const { session, model } = world;
			if (outcome) assertDecision(world, outcome);
			if (outcome && !outcome.entry) continue;
			assertMatchesReference(world);
			assertCancels(world);
			const situation = `${model.phase} ${model.pauseReason}`;
			if (isUnfinished(model) && !finishedFrom.has(situation)) finish(session.copy());
			finishedFrom.add(situation);
			for (const landmark of landmarks(session, outcome?.entry.events ?? [])) reached.add(landmark);
			longestBranch = Math.max(longestBranch, session.branch.length);
		}
		assertRefolds(world.session);
	});
	await fc.assert(property, { seed: SEED, numRuns: RUNS });

	// Without this, a generator that gets nowhere would pass.
	const reasons = ["user", "interrupted", "approval", "no_progress", "model_error", "blocked", "drift", "journal"];
	const wanted = [
		...PROGRAM_LANDMARKS,
		...["pending", "in_progress", "done", "blocked", "failed", "skipped"].map((status) => `task ${status}`),
		...reasons.map((reason) => `pause ${reason}`),
	];
	expect(wanted.filter((landmark) => !reached.has(landmark))).toEqual([]);
	expect(longestBranch).toBeGreaterThan(100);
});
