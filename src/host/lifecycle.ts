import type { SessionStartEvent } from "@earendil-works/pi-coding-agent";
import { damageToReport } from "../../machines/journal.ts";
import { describeStanding } from "../ui/standing.ts";
import { performAction } from "./actions.ts";
import type { Services } from "./services.ts";
import { reconcileTools } from "./tool-scope.ts";

export function watchLifecycle(services: Services): void {
	const { host } = services;
	// Before, so that no result lands on a branch that the user is leaving.
	host.pi.on("session_before_tree", () => host.interrupt());
	host.pi.on("session_tree", () => {
		host.journal.forgetReading();
		openBranch(services, "tree");
	});
	host.pi.on("session_shutdown", () => host.close());
}

/** Shows where the branch's plan stands. It writes nothing and spends nothing. */
export function openBranch(services: Services, reason: SessionStartEvent["reason"] | "tree"): void {
	const { host } = services;
	const { state, journal } = host;
	// A reload keeps the live tool set, which was whole again at shutdown. Otherwise pi restores the one it saved.
	reconcileTools(host.pi, state, reason === "reload" ? [] : journal.cursor.owedTools);
	host.refresh();
	if (!host.ctx.hasUI) return;
	if (state.planning.matches("confirming") && !damageToReport(journal.cursor.fold)) {
		performAction(services, { type: "askApproval" });
	} else if (host.status.state === "paused") {
		host.tell(describeStanding(host), "warning");
	}
}
