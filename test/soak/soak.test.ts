import { execFile } from "node:child_process";
import { globSync } from "node:fs";
import { promisify } from "node:util";
import { describe, test } from "vitest";
import { simulate } from "../simulation/simulate.ts";
import { soakKills } from "./kills.ts";

const { env } = process;
const SEED = Number(env.SIMULATION_SEED ?? 1);
const PURE_HISTORIES = 10_000;

describe.runIf(env.SOAK)("the soak", () => {
	test("pure histories", async () => {
		const models = globSync("test/protocol/**/model.test.ts");
		const each = Number(env.PROTOCOL_RUNS ?? Math.ceil(PURE_HISTORIES / models.length));
		const args = ["node_modules/vitest/vitest.mjs", "run", "test/protocol", "--testTimeout=0"];
		await promisify(execFile)(process.execPath, args, { env: { ...env, PROTOCOL_RUNS: `${each}` } });
		console.log(`${each * models.length} pure histories ran: ${each} for each of ${models.length} models.`);
	});

	test("simulated histories", async () => {
		const runs = Number(env.SIMULATION_RUNS ?? 1000);
		const { played } = await simulate({ runs, seed: SEED, path: env.SIMULATION_PATH, races: true });
		console.log(`${played} simulated histories ran, from seed ${SEED}.`);
	});

	test("real kills", async () => {
		const { kills, plans } = await soakKills({ wanted: Number(env.SOAK_KILLS ?? 200), seed: SEED });
		console.log(`${kills} real SIGKILLs ran, over ${plans} plans, from seed ${SEED}.`);
	});
});
