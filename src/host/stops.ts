import type { SessionShutdownEvent } from "@earendil-works/pi-coding-agent";
import { getKeybindings, isKeyRelease } from "@earendil-works/pi-tui";
import type { Pause } from "../../machines/schemas.ts";
import { lingeringTools } from "../../machines/scope.ts";
import { isModelsTurn } from "../../machines/state.ts";
import type { Delivery } from "./delivery.ts";
import type { Host } from "./host.ts";

const INTERRUPTED: Pause = { reason: "interrupted", detail: "" };
const ENDED_EARLY: Pause = { reason: "no_progress", detail: "pi ended the turn before the work was reported." };

/**
 * Pauses the plan when its turn is stopped: by Esc, and by the shutdowns and compactions that pi reports as Esc.
 * Returns the handler for pi's `session_shutdown` event.
 */
export function watchStops(host: Host, delivery: Delivery): (event: SessionShutdownEvent) => void {
	const { pi, ctx } = host;
	// Set from an abort until the next turn of the event loop, by when pi has shown what the abort was for.
	let justAborted: { compacts: boolean } | undefined;
	let escapes = 0;

	const resumeAfterCompaction = async (): Promise<void> => {
		const abort = { compacts: false };
		justAborted = abort;
		const escapesBefore = escapes;
		const untouched = host.momentSignal;
		await new Promise(setImmediate);
		const isFollowedByPrompt = justAborted !== abort;
		justAborted = undefined;
		if (untouched.aborted || isFollowedByPrompt) return;
		const isCompacting = !ctx.isIdle() && !ctx.signal;
		if (!abort.compacts && !isCompacting) return;
		host.dispatch({ type: "pause", pause: INTERRUPTED });
		// A message typed during the compaction goes first, and Esc on its answer must not set the plan going.
		const isIdle = await host.untilIdle(host.momentSignal);
		if (isIdle && escapes === escapesBefore) host.dispatch({ type: "resume", grants: [] });
	};
	const noteCompaction = ({ reason }: { reason: string }): void => {
		if (justAborted && reason === "manual") justAborted.compacts = true;
	};

	pi.on("agent_settled", ({ aborted }) => {
		const byUser = !delivery.takeAbort() && aborted;
		if (byUser) escapes++;
		if (byUser && host.isLive) {
			host.dispatch({ type: "escape" });
			host.spawn(resumeAfterCompaction);
		} else if (isModelsTurn(host.state) && !delivery.isSending) {
			host.dispatch({ type: "pause", pause: ENDED_EARLY });
		}
		if (lingeringTools(host.state).length > 0) host.reconcileTools([]);
		host.refresh();
	});
	pi.on("session_before_compact", noteCompaction);
	pi.on("session_compact_failed", (event) => {
		noteCompaction(event);
		if (event.aborted) escapes++;
	});
	pi.on("before_agent_start", () => {
		justAborted = undefined;
	});

	// While the program computes or waits, pi is idle and has nothing of its own for its interrupt key to abort.
	ctx.ui.onTerminalInput((data) => {
		const isEscape = getKeybindings().matches(data, "app.interrupt") && !isKeyRelease(data);
		if (isEscape && host.isLive && ctx.isIdle() && !delivery.isDialogOpen) {
			host.dispatch({ type: "escape" });
		}
		return undefined;
	});

	return ({ reason }) => {
		if (justAborted && reason !== "reload") host.dispatch({ type: "pause", pause: INTERRUPTED });
	};
}
