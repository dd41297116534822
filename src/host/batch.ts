import { whyBlocked, whyTooLate } from "../../machines/scope.ts";
import { mayChangeFiles, OWN_TOOLS } from "../tools/declarations.ts";
import type { Workspace } from "../verify/workspace.ts";
import type { Headless } from "./headless.ts";
import type { Host } from "./host.ts";

/** The tool calls of one model reply. */
export interface Batch {
	/** The name of an earlier call that failed. */
	readonly failedTool: string | undefined;
	/** Ends the turn with this batch, and blocks every later call. */
	close(): void;
}

/** The gate on every tool call, nested ones too, and the end of a turn whose work has been handed in. */
export function watchBatches(host: Host, workspace: Workspace, headless: Headless): Batch {
	const { pi } = host;
	let results: { terminate?: boolean }[] = [];
	let failedTool: string | undefined;
	let isClosed = false;

	pi.on("turn_start", () => {
		results = [];
		failedTool = undefined;
	});
	pi.on("tool_call", async ({ toolName }) => {
		if (mayChangeFiles(toolName)) await workspace.marked();
		if (isClosed) return { block: true, reason: "Not run: this turn's work was already handed in.", terminate: true };
		if (host.isInEpilogue && host.isOverBudget) {
			headless.noteStoppedEpilogue("It has spent its budget.");
			isClosed = true;
			return { block: true, reason: "Not run: the budget is spent.", terminate: true };
		}
		const reason = host.isInEpilogue
			? whyTooLate(host.state, toolName, mayChangeFiles(toolName))
			: whyBlocked(host.state, toolName);
		return reason ? { block: true, reason } : undefined;
	});
	pi.on("tool_execution_end", (event) => {
		if (event.parentToolCallId) return;
		results.push(event.result);
		if (event.isError && !OWN_TOOLS.includes(event.toolName)) failedTool ??= event.toolName;
		// pi ends a turn only if every result in the batch says so, and this event is the one way to reach the results
		// of other tools. Without it, a report sent with the last edit would cost one more request.
		if (isClosed) for (const result of results) result.terminate = true;
	});
	pi.on("message_start", ({ message }) => {
		if (message.role === "user") isClosed = false;
	});
	pi.on("agent_settled", () => {
		isClosed = false;
	});

	return {
		get failedTool() {
			return failedTool;
		},
		close() {
			isClosed = true;
		},
	};
}
