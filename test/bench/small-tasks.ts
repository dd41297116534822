import assert from "node:assert/strict";
import { taskDone, write } from "../support/goals.ts";
import { idsUpTo, playTaskPlan } from "./task-plan.ts";

/**
 * Does `count` tasks that each write a file, and resolves to the number of requests that a task took.
 * Options: `bare` (no Waymark), `claimsAlone`, and `stop`, a reply that ends the model's turn after each task.
 */
export async function doSmallTasks(scene, count, { bare, claimsAlone, stop } = {}) {
	const ids = idsUpTo(count);
	const starts = [];
	const replies = ids.flatMap((id) => {
		const work = ({ last }) => {
			if (!bare) assert.match(last, new RegExp(`task #${id}\\b`));
			starts.push(scene.model.requests.length);
			return [write(`${id}.txt`, `Note ${id}`), ...(bare || claimsAlone ? [] : [taskDone(id)])];
		};
		return [work, claimsAlone && taskDone(id), stop].filter(Boolean);
	});

	if (!bare) await playTaskPlan(scene, count, replies);
	else if (stop) await scene.play(Array(count).fill("Do the next task."), replies, { bare });
	else await scene.play(["Do the work."], [...replies, "Finished."], { bare });
	for (const id of ids) assert.equal(scene.project.read(`${id}.txt`), `Note ${id}`);
	return (starts.at(-1) - starts[0]) / (count - 1);
}
