import { canSkip, holdsQuestion, verdictInTheWay } from "../../../machines/decide-override.ts";
import type { Pause } from "../../../machines/schemas.ts";
import { stuckTask } from "../../../machines/steps.ts";
import type { Host } from "../../host/host.ts";
import type { Site } from "../../host/services.ts";
import { CHECKS_NOTE, formatCheck } from "../format.ts";
import { brief } from "../plan-text.ts";
import { fitDialog } from "../preview.ts";
import { choose } from "./ask.ts";
import { reviewEdit } from "./edit-review.ts";

/** Whether the user's own command brings the dialog up. */
type Occasion = "asked" | "unasked";

/** Puts the question that a pause holds, if it holds one. */
export async function askHowToGoOn(site: Site, occasion: Occasion): Promise<void> {
	const { host } = site;
	const { execution } = host.state;
	const { pause } = execution.context;
	if (!pause || !holdsQuestion(host.state)) return;
	if (execution.matches({ paused: "stuck" })) await askAboutFailure(site, pause, occasion);
	else await askForConsent(host, pause, occasion);
}

async function askAboutFailure(
	{ host, workspace }: Site,
	{ reason, detail }: Pause,
	occasion: Occasion,
): Promise<void> {
	const { state } = host;
	const task = stuckTask(state.execution.context);
	const what = task
		? `"${brief(task.subject)}" ${task.status === "failed" ? "failed" : "is blocked"}`
		: reason === "audit"
			? "The audit did not approve"
			: "A step failed";
	const moves = [
		"Retry",
		task && canSkip(state, task.id) && "Skip",
		verdictInTheWay(state) && "Accept",
		"Fail",
	].filter((move) => typeof move === "string");
	const title = fitDialog(host, undefined, [`${what}: ${detail}`], `${what}.`);
	const choice = await choose(host, title, ordered(moves, "Not now", occasion), { signal: host.momentSignal });
	if (choice === "Retry") await retry(host, occasion);
	if (choice === "Skip" && task) host.demand({ type: "skip", task: task.id, grants: [] });
	if (choice === "Accept") host.demand({ type: "accept", grants: [], files: await workspace.files() });
	if (choice === "Fail") host.demand({ type: "abandon" });
}

async function askForConsent(host: Host, { detail, checks = [] }: Pause, occasion: Occasion): Promise<void> {
	const title =
		checks.length > 0 ? fitDialog(host, detail, [...checks.map(formatCheck), CHECKS_NOTE]) : `${detail} Allow it?`;
	const choices = ordered(["Yes"], "No", occasion);
	const choice = await choose(host, title, choices, { signal: host.momentSignal, blockedKind: "permission" });
	if (choice === "Yes") host.demand({ type: "resume", grants: [], consents: true });
}

/** A dialog that opens unasked starts on its harmless choice, because the user may be typing. */
function ordered(moves: readonly string[], harmless: string, occasion: Occasion): string[] {
	return occasion === "asked" ? [...moves, harmless] : [harmless, ...moves];
}

/** A command has looked for an edit already. */
async function retry(host: Host, occasion: Occasion): Promise<void> {
	const edit = occasion === "unasked" ? await reviewEdit(host, [], "retry") : undefined;
	if (edit !== "undecided") host.demand({ type: "retry", grants: [], edit });
}
