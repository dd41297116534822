import type { ExtensionAPI, ExtensionContext, SessionStartEvent } from "@earendil-works/pi-coding-agent";
import { damageToReport } from "../../machines/journal.ts";
import { describeStanding } from "../ui/standing.ts";
import { showWidget } from "../ui/widget.ts";
import { Host } from "./host.ts";

/** How the user came to a branch. */
export type Arrival = SessionStartEvent["reason"] | "tree";

/** The journal, read and shown. Nothing here dispatches, so most sessions open without the core. */
export interface View {
	readonly host: Host;
	/** There is a model to select, a dialog to open, or files to compare. */
	needsCoreToOpen(this: void, arrival: Arrival): boolean;
	show(this: void, arrival: Arrival): void;
}

export function createView(pi: ExtensionAPI, ctx: ExtensionContext): View {
	const host = new Host(pi, ctx);
	showWidget(host);
	return {
		host,
		needsCoreToOpen: (arrival) =>
			host.state.handoff.context.terms !== undefined || awaitsApproval(host) || mayTrailFiles(host, arrival),
		show: (arrival) => showBranch(host, arrival),
	};
}

/** Shows where the branch's plan stands. It writes nothing and spends nothing. */
export function showBranch(host: Host, arrival: Arrival): void {
	// A reload keeps the live tool set, which was whole again at shutdown. Otherwise pi restores the one it saved.
	host.reconcileTools(arrival === "reload" ? [] : host.journal.cursor.owedTools);
	host.refresh();
	if (!host.ctx.hasUI || awaitsApproval(host)) return;
	if (host.status.state === "paused" || host.state.undo.matches("restoring")) {
		host.tell(describeStanding(host), "warning");
	}
}

export function awaitsApproval({ ctx, state, journal }: Host): boolean {
	return ctx.hasUI && state.planning.matches("confirming") && !damageToReport(journal.cursor.fold);
}

/** pi takes the conversation back to an earlier point, and leaves the files where they are. */
export function mayTrailFiles({ ctx, state }: Host, arrival: Arrival): boolean {
	return ctx.hasUI && (arrival === "tree" || arrival === "fork") && state.execution.hasTag("open");
}
