import assert from "node:assert/strict";
import { resultsIn, taskDone } from "../support/goals.ts";
import { done, planFile } from "../support/plans.ts";
import { call } from "../support/script.ts";
import { billedBytes } from "./requests.ts";
import { inScene } from "./scene.ts";
import { idsUpTo, playTaskPlan } from "./task-plan.ts";

const SOURCE_BYTES = 8000;
const LOG_BYTES = 3000;

export function billBare(count) {
	return bill(count, {}, ({ play }) =>
		play(["Do the work."], [...idsUpTo(count).flatMap(work), "Finished."], { bare: true }),
	);
}

export function billTaskPlan(count) {
	const replies = idsUpTo(count).flatMap((id) => [...work(id), taskDone(id)]);
	return bill(count, {}, (scene) => playTaskPlan(scene, count, replies));
}

/** One step for each list of tools. */
export function billDmlPlan(toolLists) {
	const ids = idsUpTo(toolLists.length);
	return bill(ids.length, planFile(...toolLists), async ({ play }) => {
		const replies = ids.flatMap((id) => [...work(id), done(`r${id}`)]);
		assert.equal(await play(["/dc-run job --yes"], replies), ids.map((id) => `r${id}`).join(" "));
	});
}

function bill(count, plan, run) {
	const files = Object.fromEntries(idsUpTo(count).flatMap(filesOf));
	return inScene({ ...files, ...plan }, async (scene) => {
		await run(scene);
		const { requests } = scene.model;
		const results = requests.flatMap(resultsIn);
		for (const id of idsUpTo(count)) {
			assert.match(scene.project.read(`a${id}.txt`), /^fixed/);
			for (const [path, text] of filesOf(id)) {
				const wasSeen = results.some((result) => result.text.includes(text));
				assert.ok(wasSeen, `The model never saw ${path}`);
			}
		}
		return billedBytes(requests);
	});
}

/** Reads two files, edits one and runs a command. Every fourth task needs an earlier file, and reads it if it is gone. */
function work(id) {
	const read = (path) => call("read", { path });
	const readSources = ({ text }) => {
		const isGone = id % 4 === 0 && !text.includes(filler(`b${id - 3}`, SOURCE_BYTES));
		return [read(`a${id}.txt`), read(`b${id}.txt`), ...(isGone ? [read(`b${id - 3}.txt`)] : [])];
	};
	return [
		readSources,
		call("edit", { path: `a${id}.txt`, edits: [{ oldText: `a${id} line 1:`, newText: "fixed:" }] }),
		call("bash", { command: `cat log${id}.txt` }),
	];
}

function filesOf(id) {
	const sizes = { [`a${id}`]: SOURCE_BYTES, [`b${id}`]: SOURCE_BYTES, [`log${id}`]: LOG_BYTES };
	return Object.entries(sizes).map(([name, bytes]) => [`${name}.txt`, filler(name, bytes)]);
}

function filler(name, bytes) {
	return idsUpTo(bytes / 50)
		.map((line) => `${name} line ${line}:`.padEnd(49, "x"))
		.join("\n");
}
