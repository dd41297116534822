import assert from "node:assert/strict";
import { join } from "node:path";
import { resultsIn, taskDone } from "../support/goals.ts";
import { done, planFile } from "../support/plans.ts";
import { call } from "../support/script.ts";
import { billedBytes, serialise } from "./requests.ts";
import { inScene } from "./scene.ts";
import { idsUpTo, playTaskPlan } from "./task-plan.ts";

const read = (name) => call("read", { path: `${name}.txt` });

/**
 * A task reads two files, edits one and runs a command. `needs` names the earlier files that it needs too, and reads
 * again if they have left the context.
 */
export function coding(
	count,
	{ sourceBytes = () => 8000, logBytes = 3000, needs = (id) => (id % 4 === 0 ? [`b${id - 3}`] : []) } = {},
) {
	const sizes = idsUpTo(count).flatMap((id) => [
		[`a${id}`, sourceBytes(id)],
		[`b${id}`, sourceBytes(id)],
		[`log${id}`, logBytes],
	]);
	const texts = new Map(sizes.map(([name, bytes]) => [name, filler(name, bytes)]));
	const work = (id) => [
		({ text }) =>
			[
				`a${id}`,
				`b${id}`,
				...needs(id).filter((name) => texts.has(name) && !text.includes(texts.get(name).slice(50))),
			].map(read),
		call("edit", { path: `a${id}.txt`, edits: [{ oldText: `a${id} line 1:`, newText: "fixed:" }] }),
		call("bash", { command: `cat log${id}.txt` }),
	];
	return { ids: idsUpTo(count), texts, work };
}

export function billBare(workload) {
	return bill(workload, {}, ({ play }) =>
		play(["Do the work."], [...workload.ids.flatMap(workload.work), "Finished."], { bare: true }),
	);
}

export function billTaskPlan(workload, settings = {}) {
	const { ids, work } = workload;
	return bill(workload, {}, (scene) => {
		scene.project.write(join(scene.project.agentDir, "waymark.json"), JSON.stringify(settings));
		return playTaskPlan(
			scene,
			ids.length,
			ids.flatMap((id) => [...work(id), taskDone(id)]),
		);
	});
}

export function billDmlPlan(workload, toolsOf = () => ["read", "edit", "bash"]) {
	const { ids, work } = workload;
	return bill(workload, planFile(...ids.map(toolsOf)), async ({ play }) => {
		const replies = ids.flatMap((id) => [...work(id), done(`r${id}`)]);
		assert.equal(await play(["/dc-run job --yes"], replies), ids.map((id) => `r${id}`).join(" "));
	});
}

/** In kB. */
function bill({ ids, texts }, plan, run) {
	const files = Object.fromEntries(Array.from(texts, ([name, text]) => [`${name}.txt`, text]));
	return inScene({ ...files, ...plan }, async (scene) => {
		const { model } = scene;
		const respond = model.respond.bind(model);
		const unseen = new Map(texts);
		const total = { billed: 0, largest: 0 };
		let previous = Buffer.alloc(0);
		// Request by request, since together they would take gigabytes.
		model.respond = (request) => {
			const bytes = serialise(request);
			total.billed += billedBytes(previous, bytes) / 1000;
			total.largest = Math.max(total.largest, bytes.length / 1000);
			previous = bytes;
			const results = resultsIn(request);
			for (const [name, text] of unseen)
				if (results.some((result) => result.text.includes(text))) unseen.delete(name);
			model.requests.fill(undefined);
			return respond(request);
		};
		await run(scene);
		for (const id of ids) assert.match(scene.project.read(`a${id}.txt`), /^fixed/);
		assert.deepEqual([...unseen.keys()], [], "The model never saw these");
		return total;
	});
}

function filler(name, bytes) {
	return idsUpTo(Math.ceil(bytes / 50))
		.map((line) => `${name} line ${line}:`.padEnd(49, "x"))
		.join("\n");
}
