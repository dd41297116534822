import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { prefixBreaks, serialise } from "./requests.ts";
import { inScene } from "./scene.ts";
import { doSmallTasks } from "./small-tasks.ts";
import { atMost, overBaseline, timesBaseline } from "./targets.ts";

const idleBytes = remembered(async ({ project, model, play }, { bare, settings }) => {
	if (settings) project.write(join(project.agentDir, "waymark.json"), JSON.stringify(settings));
	assert.equal(await play(["Hello"], ["Hi."], { bare }), "Hi.");
	return serialise(model.requests[0]).length;
});

const requestsPerTask = remembered((scene, options) => doSmallTasks(scene, 5, options));

const breaks = remembered(async (scene, { bare }) => {
	await doSmallTasks(scene, 50, { bare, stop: "That one is done." });
	return prefixBreaks(scene.model.requests);
});

const journalBytes = remembered(async (scene, { count }) => {
	await doSmallTasks(scene, count);
	const lines = readFileSync(scene.project.sessionFiles()[0], "utf8").trimEnd().split("\n");
	const journal = lines.filter((line) => JSON.parse(line).customType === "waymark");
	assert.ok(journal.length >= count, "The session holds no journal");
	return Buffer.byteLength(`${journal.join("\n")}\n`);
});

const beside = (count, options, baseline = { bare: true }) => Promise.all([count(options), count(baseline)]);

/** These are deterministic, so the tests hold them to their targets too. */
export const counts = [
	{
		name: "Idle request / bare pi",
		unit: "B",
		target: overBaseline(3500),
		measure: () => beside(idleBytes, {}),
	},
	{
		name: "Idle request, taskPlans: false / bare pi",
		unit: "B",
		target: overBaseline(0),
		measure: () => beside(idleBytes, { settings: { taskPlans: false } }),
	},
	{
		name: "Requests a task, claim sent alone / bare pi",
		unit: "",
		target: overBaseline(1),
		measure: () => beside(requestsPerTask, { claimsAlone: true }),
	},
	{
		name: "Requests a task, claim sent with the work / bare pi",
		unit: "",
		target: overBaseline(0),
		measure: () => beside(requestsPerTask, {}),
	},
	{
		name: "Prefix breaks in 50 stops / bare pi",
		unit: "",
		target: atMost(0),
		measure: () => beside(breaks, {}),
	},
	{
		name: "Journal, 200 tasks / 100 tasks",
		unit: "B",
		target: atMost(200_000),
		measure: () => beside(journalBytes, { count: 200 }, { count: 100 }),
	},
	{
		name: "Journal growth, 200 tasks / 100 tasks",
		unit: "B",
		// Linear, with room for numbers that gain a digit.
		target: timesBaseline(2.05),
		measure: () => beside(journalBytes, { count: 200 }, { count: 100 }),
	},
];

/** Runs `count` in a scene of its own, once for each set of options, since rows share figures. */
function remembered(count) {
	const results = new Map();
	return (options) => {
		const key = JSON.stringify(options);
		if (!results.has(key)) {
			const result = inScene({}, (scene) => count(scene, options));
			results.set(key, result);
		}
		return results.get(key);
	};
}
