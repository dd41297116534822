import { isKeyRelease, matchesKey } from "@earendil-works/pi-tui";
import type { Pause } from "../../machines/schemas.ts";
import type { Delivery } from "./delivery.ts";
import type { Host } from "./host.ts";

const BY_USER: Pause = { reason: "user", detail: "" };
const INTERRUPTED: Pause = { reason: "interrupted", detail: "" };
const ENDED_EARLY: Pause = { reason: "no_progress", detail: "pi ended the turn before the work was reported." };

/** Pauses the plan when its turn is stopped: by Esc, and by the shutdowns and compactions that pi reports as Esc. */
export function watchStops(host: Host, delivery: Delivery): void {
	const { pi, ctx } = host;
	// Set from an abort until the next turn of the event loop, by when pi has shown what the abort was for.
	let justAborted: { compacts: boolean } | undefined;

	const resumeAfterCompaction = async (): Promise<void> => {
		const abort = { compacts: false };
		justAborted = abort;
		const untouched = host.momentSignal;
		await new Promise(setImmediate);
		justAborted = undefined;
		if (untouched.aborted) return;
		const isCompacting = !ctx.isIdle() && !ctx.signal;
		if (!abort.compacts && !isCompacting) return;
		host.dispatch({ type: "pause", pause: INTERRUPTED });
		if (await host.untilIdle(host.momentSignal)) host.dispatch({ type: "resume", grants: [] });
	};
	const noteCompaction = ({ reason }: { reason: string }): void => {
		if (justAborted && reason === "manual") justAborted.compacts = true;
	};

	pi.on("agent_settled", ({ aborted }) => {
		const { planning, execution } = host.state;
		const byUser = !delivery.takeAbort() && aborted;
		if (byUser && host.isLive) {
			host.dispatch({ type: "pause", pause: BY_USER });
			host.spawn(resumeAfterCompaction);
		} else if ((planning.matches("drafting") || execution.matches({ active: "working" })) && !delivery.isSending) {
			host.dispatch({ type: "pause", pause: ENDED_EARLY });
		}
		host.refresh();
	});
	pi.on("session_before_compact", noteCompaction);
	pi.on("session_compact_failed", noteCompaction);
	pi.on("session_shutdown", () => {
		if (justAborted) host.dispatch({ type: "pause", pause: INTERRUPTED });
	});

	// While the program computes or waits, pi is idle and has nothing of its own for Esc to abort.
	ctx.ui.onTerminalInput((data) => {
		const isEscape = matchesKey(data, "escape") && !isKeyRelease(data);
		if (isEscape && host.isLive && ctx.isIdle() && !delivery.isDialogOpen) {
			host.dispatch({ type: "pause", pause: BY_USER });
		}
		return undefined;
	});
}
