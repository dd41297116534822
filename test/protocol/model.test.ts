import * as fc from "fast-check";
import { expect, test } from "vitest";
import { EVENT_SCHEMAS } from "../../machines/events.ts";
import { execution } from "../../machines/execution.ts";
import { planning } from "../../machines/planning.ts";
import { assertCancels, assertDecision, assertMatchesReference, assertRefolds } from "./invariants.ts";
import { histories, play } from "./moves.ts";
import { finish } from "./progress.ts";
import { isUnfinished } from "./reference.ts";
import { World } from "./world.ts";

const SEED = Number(process.env.PROTOCOL_SEED ?? 1);
const RUNS = Number(process.env.PROTOCOL_RUNS ?? 80);

function leaves(node) {
	const children = Object.values(node.states);
	return children.length > 0 ? children.flatMap(leaves) : [node];
}

const STATES = Object.entries({ planning, execution }).flatMap(([name, machine]) =>
	leaves(machine.root).map(({ path }) => ({ name, path: path.join(".") })),
);

/** Names everything that a run can be said to have reached at this point. */
function landmarks({ state, status }, events) {
	return [
		...STATES.filter(({ name, path }) => state[name].matches(path)).map(({ name, path }) => `${name} ${path}`),
		...events.map(({ type }) => `event ${type}`),
		...status.tasks.map((task) => `task ${task.status}`),
		`pause ${status.pauseReason}`,
	];
}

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
		...STATES.map(({ name, path }) => `${name} ${path}`),
		...EVENT_SCHEMAS.map(({ properties }) => `event ${properties.type.const}`),
		...["pending", "in_progress", "done", "blocked", "failed", "skipped"].map((status) => `task ${status}`),
		...reasons.map((reason) => `pause ${reason}`),
	];
	// Only a damaged journal is restarted.
	expect(wanted.filter((landmark) => !reached.has(landmark))).toEqual(["event journal.restarted"]);
	expect(longestBranch).toBeGreaterThan(100);
});
