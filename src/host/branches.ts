import type { State } from "../../machines/state.ts";
import { briefPaths } from "../text.ts";
import { askApproval } from "../ui/approval.ts";
import { describeStanding } from "../ui/standing.ts";
import { recordedSelection } from "./models.ts";
import { taskAtHand } from "./rewind-points.ts";
import type { Services } from "./services.ts";
import { type Arrival, awaitsApproval, mayTrailFiles, showBranch } from "./view.ts";

/** Follows the user from one branch to another. */
export function watchTree(services: Services): void {
	const { host, models } = services;
	let left: State["handoff"] | undefined;
	// Before, so that no result lands on a branch that the user is leaving.
	host.pi.on("session_before_tree", () => {
		const wasLive = host.isLive;
		left = host.state.handoff;
		host.interrupt();
		// The move may yet be called off.
		if (wasLive) host.tell(describeStanding(host), "warning");
	});
	host.pi.on("session_tree", async () => {
		host.journal.forgetReading();
		// A command can start work while pi writes its summary of the branch that is left.
		if (host.isLive) host.interrupt();
		// pi keeps the live model, which is right only if the user picked it.
		if (left?.context.isUsersChoice) models.noteUsersChoice();
		await models.reconcile(
			left?.matches("handedOver") ? (recordedSelection(host) ?? left.context.terms?.planner) : undefined,
		);
		openBranch(services, "tree");
	});
}

/** Shows the branch, and takes up what it waits for. */
export function openBranch(services: Services, arrival: Arrival): void {
	const { host } = services;
	showBranch(host, arrival);
	if (awaitsApproval(host)) host.spawn(() => askApproval(services, "opened"));
	if (mayTrailFiles(host, arrival)) host.spawn(() => warnIfFilesAreAhead(services));
}

async function warnIfFilesAreAhead({ host, workspace }: Services): Promise<void> {
	const signal = host.momentSignal;
	const { context } = host.state.execution;
	const changed = await workspace.changedSince(context.trees.atTask);
	if (!changed?.length || signal.aborted) return;
	host.tell(
		`The files are ahead of this point in the plan (${briefPaths(changed)}). Take them back with /waymark rewind ${taskAtHand(context) ?? 1}`,
		"warning",
	);
}
