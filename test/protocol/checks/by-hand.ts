// For examples, which spell out one history and state their own expectation.

import { RESUME } from "../graph/inputs.ts";
import { edit, goOn, reportStep, work } from "./adapter.ts";
import { CheckedWorld } from "./world.ts";

export const PAUSE = { type: "pause", pause: { reason: "user", detail: "" } };
export const undoable = (...ways) => ({ ways, rollback: true });
export const checking = (command) => ({ checks: [{ command }] });

export function send(world, inputs) {
	for (const input of inputs) world.session.given(input);
	return world;
}

export const begun = (input) => send(new CheckedWorld(), [input]);
export const goOnWith = (world, script) => send(world, [PAUSE, { ...RESUME, edit: edit(world, script) }]);

/** Runs until the step `until` is prompted, or the plan stops. Gives the steps that were prompted. */
export function run(world, { until, blocks, ...faults } = {}) {
	const prompted = [];
	while (world.session.live) {
		if (world.phase !== "working") {
			send(world, goOn(world, faults));
			continue;
		}
		const name = world.context.plan.tasks.at(-1).description;
		if (name === until) break;
		prompted.push(name);
		send(world, work(world));
		send(world, [reportStep(world, name === blocks ? "blocked" : "done")]);
	}
	return prompted;
}
