import assert from "node:assert/strict";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { assurance } from "../../../machines/checks.ts";
import { isOpen } from "../../../machines/state.ts";
import { assertRefolds } from "../invariants.ts";
import { CHECK_LANDMARKS, landmarks } from "../landmarks.ts";
import { histories, play } from "./moves.ts";
import { finish } from "./progress.ts";
import { CheckedWorld } from "./world.ts";

const SEED = Number(process.env.PROTOCOL_SEED ?? 1);
const RUNS = Number(process.env.PROTOCOL_RUNS ?? 80);

const KINDS = ["program", "task", "phase", "goal"];
const WANTED = [
	...CHECK_LANDMARKS,
	...["verified", "passed", "doubtful", "claimed", "accepted", "failing"].map((level) => `shown ${level}`),
	...KINDS.flatMap((kind) =>
		["checks.reported", "checks.accepted", "task.skipped", "done"].map((what) => `${kind} plan ${what}`),
	),
	"program plan audit.reopened",
	"effect reject",
	...["checks", "audit", "approval"].map((reason) => `pause ${reason}`),
];

const settings = fc.record({
	maxAttempts: fc.integer({ min: 1, max: 3 }),
	hasCheckpoints: fc.integer({ min: 0, max: 7 }).map((value) => value !== 3),
});

function assertCancels({ session }) {
	const { state, live } = session.copy().given({ type: "cancel" });
	assert.deepEqual([isOpen(state), live], [false, false]);
}

test("checks, overrides, rollbacks and edits keep their promises in any history, and leave no dead end", async () => {
	const reached = new Set();
	const property = fc.property(settings, histories(400), (settings, moves) => {
		const world = new CheckedWorld(settings);
		const finishedFrom = new Set();
		for (const outcome of play(world, moves)) {
			if (outcome?.input.isLate) assert(outcome.refusal, "A late result was taken");
			if (outcome && !outcome.entry) continue;
			const { session, context, phase } = world;
			const { plan, pause } = context;
			const events = outcome?.entry.events ?? [];
			for (const landmark of landmarks(session, events)) reached.add(landmark);
			for (const task of plan.tasks) reached.add(`shown ${assurance(plan, task)}`);
			reached.add(`effect ${context.program.effects.at(-1)?.kind}`);
			for (const what of [phase, ...events.map(({ type }) => type)]) reached.add(`${plan.kind} plan ${what}`);
			if (!isOpen(session.state)) continue;

			assertCancels(world);
			const situation = `${plan.kind === "program"} ${phase} ${pause?.reason}`;
			if (!session.live && !finishedFrom.has(situation)) finish(world.copy(), session.branch.length % 2 === 0);
			finishedFrom.add(situation);
		}
		assertRefolds(world.session);
		if (isOpen(world.session.state)) finish(world, false);
	});
	await fc.assert(property, { seed: SEED, numRuns: RUNS });

	// Without this, a generator that gets nowhere would pass.
	expect(WANTED.filter((landmark) => !reached.has(landmark))).toEqual([]);
});
