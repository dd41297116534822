import { verdictInTheWay } from "../../../machines/decide-override.ts";
import { hasLostWork, stuckTask } from "../../../machines/steps.ts";
import type { Host } from "../../host/host.ts";
import type { Site } from "../../host/services.ts";
import { lines, plainText } from "../../text.ts";
import { CHECKS_NOTE, formatCheck } from "../format.ts";
import { reviewEdit } from "./edit-review.ts";

/**
 * Puts the question that a pause holds, if it holds one. A dialog that opens unasked starts on its harmless choice,
 * because the user may be typing.
 */
export async function askHowToGoOn({ host, workspace }: Site, occasion: "asked" | "unasked"): Promise<void> {
	const { execution } = host.state;
	const { pause } = execution.context;
	const signal = host.momentSignal;
	const ask = async (title: string, moves: string[], harmless: string): Promise<string | undefined> => {
		const options = occasion === "asked" ? [...moves, harmless] : [harmless, ...moves];
		const choice = await host.ctx.ui.select(plainText(title), options, { signal });
		return signal.aborted ? undefined : choice;
	};
	if (execution.matches({ paused: "stuck" })) {
		const task = stuckTask(execution.context);
		const what = task ? `"${task.subject}" ${task.status === "failed" ? "failed" : "is blocked"}` : "A step failed";
		const canSkip = task && !task.step?.outputs?.length && !hasLostWork(execution.context);
		const moves = ["Retry", ...(canSkip ? ["Skip"] : []), ...(verdictInTheWay(host.state) ? ["Accept"] : []), "Fail"];
		const choice = await ask(`${what}: ${pause?.detail}`, moves, "Not now");
		if (choice === "Retry") await retry(host, occasion);
		if (choice === "Skip" && task) host.demand({ type: "skip", task: task.id, grants: [] });
		if (choice === "Accept") host.demand({ type: "accept", grants: [], files: await workspace.files() });
		if (choice === "Fail") host.demand({ type: "abandon" });
	} else if (pause && holdsQuestion(host)) {
		const checks = (pause.checks ?? []).map(formatCheck);
		const title = checks.length > 0 ? lines(pause.detail, ...checks, CHECKS_NOTE) : `${pause.detail} Allow it?`;
		if ((await ask(title, ["Yes"], "No")) === "Yes") host.demand({ type: "resume", grants: [], consents: true });
	}
}

export function holdsQuestion({ state: { execution } }: Host): boolean {
	const { pause } = execution.context;
	return execution.matches({ paused: "stuck" }) || (pause?.tools ?? pause?.checks) !== undefined;
}

/** A command has looked for an edit already. */
async function retry(host: Host, occasion: "asked" | "unasked"): Promise<void> {
	const edit = occasion === "unasked" ? await reviewEdit(host, [], "retry") : undefined;
	if (edit !== "undecided") host.demand({ type: "retry", grants: [], edit });
}
