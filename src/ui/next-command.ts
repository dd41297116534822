import { claimedTask } from "../../machines/checks.ts";
import { canReopen, canSkip, verdictInTheWay } from "../../machines/decide-override.ts";
import type { Pause } from "../../machines/schemas.ts";
import { currentPause } from "../../machines/state.ts";
import type { Status } from "../../machines/status.ts";
import { stuckTask } from "../../machines/steps.ts";
import type { Host } from "../host/host.ts";

/** What the user can type to go on from here. Without a UI, each command is a whole call of pi. */
export function nextCommand(host: Host, status: Status): string | undefined {
	const { state } = host;
	const { planning, execution } = state;
	const command = (text: string): string => (host.ctx.hasUI ? text : `pi -c -p "${text}"`);
	const orCancel = `or end it with ${command("/waymark cancel")}.`;
	const answer = `Answer ${host.ctx.hasUI ? "in a message" : `with ${command("<answer>")}`}`;
	if (execution.matches("silent")) return `Send a message, continue with ${command("/waymark resume")}, ${orCancel}`;
	if (state.undo.matches("restoring") && !host.isLive)
		return `The files are only partly restored. Finish with ${command("/waymark resume")}, or go back with ${command("/waymark rewind --undo")}.`;
	if (status.pauseReason === "budget" && host.isOverBudget)
		return `Raise it with ${command("/waymark budget <cap>")} and continue with ${command("/waymark resume")}, ${orCancel}`;
	const isStuck = execution.matches({ paused: "stuck" });
	if (canReopen(state) || ["checks", "audit"].includes(status.pauseReason ?? "")) {
		const task =
			stuckTask(execution.context)?.id ?? (status.pauseReason === "checks" && claimedTask(execution.context.claim));
		const moves = [
			`Try again with ${command("/waymark retry")}`,
			!isStuck && status.state === "paused" && `go on with ${command("/waymark resume")}`,
			task && canSkip(state, task) && `leave it out with ${command(`/waymark skip ${task}`)}`,
			verdictInTheWay(state) && `overrule with ${command("/waymark accept")}`,
			status.state === "paused" ? orCancel : `or see what happened with ${command("/waymark log")}`,
		];
		return moves.filter(Boolean).join(", ");
	}
	if (status.state === "paused") {
		if (isStuck) return `Answer it in a message, choose how to go on with ${command("/waymark resume")}, ${orCancel}`;
		if (status.pauseReason === "blocked")
			return `${answer}, continue with ${command("/waymark resume")}, ${orCancel}`;
		return `Continue with ${command(`/waymark resume${host.ctx.hasUI ? "" : missingGrant(currentPause(state))}`)}, ${orCancel}`;
	}
	if (planning.matches("awaitingAnswer")) return `${answer}, ${orCancel}`;
	if (planning.matches("confirming")) {
		return host.ctx.hasUI
			? `Review it with /waymark resume, ${orCancel}`
			: `Approve it with ${command("/waymark resume --yes")}, ${orCancel}`;
	}
	if (planning.matches("saved"))
		return `Run it with ${command(`/dc-run ${planning.context.savedAs}${host.ctx.hasUI ? "" : " --yes"}`)}`;
	if (planning.matches("failed") || planning.matches("cancelled"))
		return `Start again with ${planning.context.goal ? "/dgoal" : "/dc-plan"}.`;
	return execution.matches("closed") && planning.matches("idle")
		? `See what happened with ${command("/waymark report")}`
		: undefined;
}

function missingGrant(pause: Pause | undefined): string {
	if (pause?.flag) return ` ${pause.flag}`;
	if (!pause?.tools) return "";
	return pause.reason === "drift" ? " --allow-drift" : " --yes";
}
