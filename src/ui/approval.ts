import type { Services } from "../host/services.ts";
import { runApproval } from "./dialogs/approval-flow.ts";
import { goalApproval } from "./dialogs/goal-approval.ts";

/** Shows the pending draft. Opening a session or a branch only ever asks, whatever `--yes` was given back then. */
export async function askApproval(services: Services, occasion: "drafted" | "opened"): Promise<void> {
	const { host } = services;
	const signal = host.momentSignal;
	// After a reload, pi resets its UI once the extensions have started, and would close a dialog opened before that.
	await new Promise(setImmediate);
	if (!(await host.untilIdle(signal))) return;
	const { draft, proposal, grants } = host.state.planning.context;
	const approval = draft
		? (await import("./dialogs/draft-approval.ts")).draftApproval(services, draft, signal)
		: proposal && goalApproval(services, proposal, signal);
	if (approval && !signal.aborted)
		await runApproval(host, approval, occasion === "drafted" && grants.includes("yes"), signal);
}
