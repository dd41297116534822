import type { Dropped } from "../../machines/actions.ts";
import { RESULT_MESSAGE } from "../host/entry-types.ts";
import type { Host } from "../host/host.ts";
import type { Site } from "../host/services.ts";
import { clip, headline, lines, visible } from "../text.ts";
import { askHowToGoOn } from "./dialogs/pause-question.ts";
import { describeStanding } from "./standing.ts";
import type { ResultDetails } from "./transcript.ts";

/** Says why the plan stopped, and asks if it stopped for a decision. Without a UI, the command reports at its end. */
export async function announceStanding(site: Site): Promise<void> {
	const { host } = site;
	if (!host.ctx.hasUI) return;
	// A pause for a compaction or a shutdown looks like Esc at first. By now it has been corrected.
	const signal = host.momentSignal;
	await new Promise(setImmediate);
	await new Promise(setImmediate);
	if (signal.aborted || host.isLive) return;
	host.tell(
		describeStanding(host),
		host.status.state === "paused" || host.state.planning.matches("failed") ? "warning" : "info",
	);
	if (await host.untilIdle(signal)) await askHowToGoOn(site, "unasked");
}

/** Posts the result into the conversation, where both the user and the model can see it. */
export function announceResult(host: Host): void {
	const { status } = host;
	// The model has just closed this plan itself, and is about to answer.
	if (status.kind !== "program" && status.state === "done") {
		if (host.ctx.hasUI) host.tell(describeStanding(host));
		return;
	}
	// The model ran this one, and gets the result from its own call.
	if (host.state.execution.context.program.byModel && !host.ctx.isIdle()) return;
	const details: ResultDetails = { ...status, outputs: [], standing: describeStanding(host) };
	const { objective } = host.state.execution.context.plan;
	const content =
		status.answer || lines(`The plan "${objective}" is over (${status.state}).`, status.error || undefined);
	host.pi.sendMessage({ customType: RESULT_MESSAGE, content, display: true, details }, { triggerTurn: false });
	// An RPC client may show notices and no custom messages.
	if (host.ctx.mode === "rpc")
		host.tell(lines(status.answer || undefined, details.standing), status.state === "failed" ? "error" : "info");
}

export function announceDropped(host: Host, { objective, unfinished, failingChecks }: Dropped): void {
	const tasks =
		unfinished.length > 0 ? ` Dropped ${unfinished.length} unfinished: ${headline(unfinished.join("; "), 400)}` : "";
	const checks = failingChecks.map((command) => `\nDropped a failing check: ${clip(visible(command), 200)}`);
	host.tell(`The Task Plan "${headline(objective, 80)}" was replaced.${tasks}${checks.join("")}`, "warning");
}
