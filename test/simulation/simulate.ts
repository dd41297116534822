import * as fc from "fast-check";
import { expect } from "vitest";
import { jobs, openingOf } from "./jobs.ts";
import { ALL_LANDMARKS, ENOUGH_FOR_ALL, missing } from "./landmarks.ts";
import { histories, play } from "./moves.ts";
import { finish } from "./progress.ts";
import { assertAtRest } from "./promises.ts";
import { World } from "./world.ts";

const STORY_LINES = 70;
const SHRINKING_MS = 45_000;

/** Plays one history, checking the promises after each move, and gives what it reached. */
async function playHistory({ job, budget, moves }) {
	const world = new World();
	let failure;
	try {
		await world.open(job);
		if (budget) await world.pi.send(`/waymark budget ${budget} tokens`);
		world.type(openingOf(job));
		await world.settle();
		for (const move of moves.flatMap((each) => Array(each.repeats ?? 1).fill(each))) {
			await play(world, move);
			if (await world.settle(move.haste)) await assertAtRest(world);
		}
		await finish(world);
	} catch (error) {
		failure = error;
	}
	const notices = world.pi?.ui.notices.slice(-3) ?? [];
	const [cause] = [failure, ...(await world.close())].filter(Boolean);
	if (!cause) return [...world.reached, `finished ${job.kind}`];
	throw new Error([cause.message, ...world.story.slice(-STORY_LINES), "Last notices:", ...notices].join("\n"), {
		cause,
	});
}

function scenarios({ races }) {
	const budget = fc.oneof({ weight: 3, arbitrary: fc.constant(0) }, fc.integer({ min: 1, max: 20_000 }));
	return fc.record({ job: jobs, budget, moves: histories({ races }) }, { noNullPrototype: true });
}

/** Throws the shrunk history that breaks a promise. */
export async function simulate({ runs, seed, path, races }) {
	const reached = new Set();
	let played = 0;
	let failedAt;
	const property = fc.asyncProperty(scenarios({ races }), async (scenario) => {
		if (failedAt && Date.now() > failedAt + SHRINKING_MS) return;
		const landmarks = await playHistory(scenario).catch((error) => {
			failedAt ??= Date.now();
			throw error;
		});
		for (const landmark of landmarks) reached.add(landmark);
		played++;
	});
	await fc.assert(property, { seed, numRuns: runs, unbiased: true, ...(path && { path }) });
	if (played >= ENOUGH_FOR_ALL) expect(missing(ALL_LANDMARKS, reached), "situations never reached").toEqual([]);
	return { played, reached };
}
