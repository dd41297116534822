import { isInStep } from "../../machines/state.ts";
import type { Site } from "./services.ts";

/** Tells which changes to the files were made by steps. It must come after whatever can resume one in the user's turn. */
export function watchStepWork({ host, workspace }: Site): void {
	let isStepsTurn = false;
	host.pi.on("before_agent_start", async () => {
		if (isInStep(host.state)) await workspace.watch("beforeWork");
	});
	host.pi.on("turn_start", () => {
		isStepsTurn = isInStep(host.state);
	});
	host.pi.on("turn_end", async () => {
		if (isStepsTurn) await workspace.watch("afterWork");
	});
}
