import type { SessionStartEvent } from "@earendil-works/pi-coding-agent";
import { damageToReport } from "../../machines/journal.ts";
import type { Selection } from "../../machines/schemas.ts";
import type { State } from "../../machines/state.ts";
import { clip, visible } from "../text.ts";
import { askApproval } from "../ui/approval.ts";
import { describeStanding } from "../ui/standing.ts";
import type { Host } from "./host.ts";
import type { Services } from "./services.ts";

export function watchLifecycle(services: Services): void {
	const { host, delivery, models } = services;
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
	host.pi.on("session_shutdown", async () => {
		host.interrupt();
		await delivery.recall();
		host.close();
	});
}

function recordedSelection({ ctx }: Host): Selection | undefined {
	const { model, thinkingLevel } = ctx.sessionManager.buildSessionProjection();
	return model
		? { model: `${model.provider}/${model.modelId}`, thinking: thinkingLevel as Selection["thinking"] }
		: undefined;
}

/** Shows where the branch's plan stands. It writes nothing and spends nothing. */
export function openBranch(services: Services, reason: SessionStartEvent["reason"] | "tree"): void {
	const { host } = services;
	const { state, journal } = host;
	// A reload keeps the live tool set, which was whole again at shutdown. Otherwise pi restores the one it saved.
	host.reconcileTools(reason === "reload" ? [] : journal.cursor.owedTools);
	host.refresh();
	if (!host.ctx.hasUI) return;
	if (state.planning.matches("confirming") && !damageToReport(journal.cursor.fold)) {
		host.spawn(() => askApproval(services, "opened"));
	} else if (host.status.state === "paused" || state.undo.matches("restoring")) {
		host.tell(describeStanding(host), "warning");
	}
	if ((reason === "tree" || reason === "fork") && state.execution.hasTag("open"))
		host.spawn(() => warnIfFilesAreAhead(services));
}

async function warnIfFilesAreAhead({ host, workspace }: Services): Promise<void> {
	const signal = host.momentSignal;
	const { context } = host.state.execution;
	const changed = await workspace.changedSince(context.trees.atTask);
	if (!changed?.length || signal.aborted) return;
	const { taskAtHand } = await import("./rewind-points.ts");
	const files = clip(visible(changed.join(", ")), 120);
	host.tell(
		`The files are ahead of this point in the plan (${files}). Take them back with /waymark rewind ${taskAtHand(context) ?? 1}`,
		"warning",
	);
}
