import { expect, test } from "vitest";
import { missing, QUICK_LANDMARKS } from "./landmarks.ts";
import { simulate } from "./simulate.ts";

const { SIMULATION_RUNS, SIMULATION_SEED, SIMULATION_PATH } = process.env;
/** Races do not replay exactly, so the slice that runs every time has none. */
const isQuick = !SIMULATION_RUNS && !SIMULATION_SEED;

test("any history keeps the promises, and finishes once the faults stop", {
	timeout: isQuick ? 120_000 : 0,
}, async () => {
	const { reached } = await simulate({
		runs: Number(SIMULATION_RUNS ?? 7),
		seed: Number(SIMULATION_SEED ?? 1490),
		path: SIMULATION_PATH,
		races: !isQuick,
	});
	// Without this, a generator that gets nowhere would pass.
	if (isQuick) expect(missing(QUICK_LANDMARKS, reached)).toEqual([]);
});
