import assert from "node:assert/strict";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { wantedSelection } from "../../../machines/decide-handoff.ts";
import { isOpen } from "../../../machines/state.ts";
import { finish } from "../checks/progress.ts";
import { assertRefolds } from "../invariants.ts";
import { HANDOFF_LANDMARKS, landmarks } from "../landmarks.ts";
import { setBudget } from "./inputs.ts";
import { histories, play } from "./moves.ts";
import { expectedSelection } from "./reference.ts";
import { CostWorld } from "./world.ts";

const SEED = Number(process.env.PROTOCOL_SEED ?? 1);
const RUNS = Number(process.env.PROTOCOL_RUNS ?? 60);

const WANTED = [
	...HANDOFF_LANDMARKS,
	...["program", "task", "phase", "goal"].flatMap((kind) =>
		["handoff.switched", "handoff.escalated", "handoff.returned", "pause budget"].map((what) => `${kind} ${what}`),
	),
	...["reportChecks", "reportAudit", "endRun", "endReply", "detectLoop"].map((type) => `${type} handoff.escalated`),
	"planning pause budget",
];

function assertFinishesOnHigherCap(world) {
	world.send(setBudget(1e6));
	finish(world, false);
	assert(!world.session.state.handoff.matches({ handedOver: "escalated" }), "The planner never hands back");
}

test("prewalk and the budget keep their promises in any history, and a higher cap lets any plan finish", async () => {
	const reached = new Set();
	const settings = fc.record({ maxAttempts: fc.constantFrom(3, 3, 2, 1, 4) });
	const property = fc.property(settings, histories(500), (settings, moves) => {
		const world = new CostWorld(settings);
		const finishedFrom = new Set();
		for (const outcome of play(world, moves)) {
			if (outcome && !outcome.entry) continue;
			const { session, prewalk } = world;
			assert.deepEqual(wantedSelection(session.state), expectedSelection(prewalk), "The model left its branch");

			const events = outcome?.entry.events ?? [];
			const kind = world.isPlanning ? "planning" : world.context.plan.kind;
			const pause = `pause ${session.status.pauseReason}`;
			for (const landmark of [...landmarks(session, events), `${kind} ${pause}`]) reached.add(landmark);
			for (const { type } of events) reached.add(`${kind} ${type}`).add(`${outcome.input.type} ${type}`);
			if (pause !== "pause budget" || finishedFrom.has(kind)) continue;
			assertFinishesOnHigherCap(world.copy());
			finishedFrom.add(kind);
		}
		assertRefolds(world.session);
		if (isOpen(world.session.state)) assertFinishesOnHigherCap(world);
	});
	await fc.assert(property, { seed: SEED, numRuns: RUNS });

	// Without this, a generator that gets nowhere would pass.
	expect(WANTED.filter((landmark) => !reached.has(landmark))).toEqual([]);
});
