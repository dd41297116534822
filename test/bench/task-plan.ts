import assert from "node:assert/strict";
import { goalDone, task, taskPlan } from "../support/goals.ts";

export const idsUpTo = (count) => Array.from({ length: count }, (_, at) => at + 1);

/** Plans `count` tasks, gives `replies`, and closes the plan, which Waymark refuses while any task is open. */
export async function playTaskPlan({ play }, count, replies) {
	const sumUp = ({ last }) => {
		assert.match(last, /closed/);
		return "Finished.";
	};
	const script = [taskPlan(...idsUpTo(count).map((id) => task(id))), ...replies, goalDone(), sumUp];
	assert.equal(await play(["Do the work."], script), "Finished.");
}
