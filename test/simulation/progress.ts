import { expect } from "vitest";
import { isOpen } from "../../machines/state.ts";
import { CARRY_ON, honestReply } from "./honest-model.ts";
import { checkOf, fileOf, openingOf } from "./jobs.ts";
import { assertAtRest } from "./promises.ts";

const MAX_STEPS = 60;
const AGREEMENTS = ["Save and run", "Start", "Retry", "Yes"];

/** One step by an honest model, or by a user who does what Waymark suggests. */
export async function goOn(world) {
	const { request, dialog, job } = world;
	if (request) return request.answer(honestReply(job, request));
	// Retrying a program's audit hands back no step, so what fails its check is for the user to mend.
	if (dialog?.title.startsWith(`The audit did not approve: The check \`${checkOf(1)}`))
		world.project.write(fileOf(1), "ok");
	if (dialog?.kind === "select") return world.choose(AGREEMENTS.find((choice) => dialog.options.includes(choice)));
	if (dialog) return world.choose(dialog.kind === "confirm" ? true : undefined);
	if (world.isInOutage) return world.type("/waymark pause");
	const { state } = world.witness;
	if (!isOpen(state)) return world.type(openingOf(job));
	if (state.planning.matches("awaitingAnswer")) return world.type(CARRY_ON);
	const { pauseReason } = await world.pi.status();
	if (pauseReason === "budget" && !world.story.at(-2).includes("budget none"))
		return world.type("/waymark budget none");
	return world.type(["checks", "audit"].includes(pauseReason) ? "/waymark retry" : "/waymark resume");
}

/** Once the faults stop, the plan that is open finishes. If none is, a new one does. */
export async function finish(world) {
	world.story.push("The faults stop.");
	let hasRecovered = false;
	for (let steps = 0; steps < MAX_STEPS; steps++) {
		await world.settle();
		await assertAtRest(world);
		const { state, error } = await world.pi.status();
		const isResting = !world.request && !world.dialog;
		if (isResting && state === "done") return;
		// A failure from before the faults stopped stands until the plan is started again.
		hasRecovered ||= state !== "failed";
		if (isResting && state === "failed" && !world.reached.has("plan.abandoned"))
			expect(hasRecovered, `it failed: ${error}`).toBe(false);
		await goOn(world);
	}
	throw new Error(`The plan did not finish in ${MAX_STEPS} honest steps.`);
}
