import { type AssistantMessage, contentText } from "@earendil-works/pi-ai";
import type { Input } from "../../machines/inputs.ts";
import { REPORT_TOOL } from "../../machines/scope.ts";
import { isInStep, isModelsTurn, type State } from "../../machines/state.ts";
import { canMask, isRegistered } from "./facts.ts";
import { watchForFirstEdit } from "./first-edit.ts";
import type { Host } from "./host.ts";
import { watchLoops } from "./loop-watch.ts";
import { describeFailure, type ProviderResponse } from "./provider-failure.ts";
import type { Services } from "./services.ts";
import { traceStep } from "./step-trace.ts";

/** Tells the machines how each turn and run went, at the last moment at which they can still steer the next. */
export function watchTurns(services: Services): void {
	const { host, delivery, workspace, models } = services;
	const { pi } = host;
	const loops = watchLoops(services);
	const noteEdits = watchForFirstEdit(services);
	let isStepsTurn = false;
	let tasksOver = 0;
	let reply: AssistantMessage | undefined;
	let response: ProviderResponse | undefined;
	let hasSucceeded = false;

	pi.on("before_agent_start", async () => {
		reply = undefined;
		hasSucceeded = false;
		host.dispatch({ type: "beginRun" });
		if (isInStep(host.state)) await workspace.watch("beforeWork");
		await models.settled;
	});
	pi.on("turn_start", () => {
		response = undefined;
		isStepsTurn = isInStep(host.state);
		tasksOver = countTasksOver(host.state);
		if (isModelsTurn(host.state)) host.dispatch({ type: "requestModel" });
	});
	// One handler for all, since pi copies the whole branch for each.
	pi.on("turn_end", async (turn) => {
		if (isStepsTurn) await workspace.watch("afterWork");
		await loops.endTurn(turn);
		await noteEdits(turn);
		// Here too, or pi might pay for a compaction before the next turn.
		if (isModelsTurn(host.state) && turn.toolResults.length > 0) host.dispatch({ type: "requestModel" });
		await models.settled;
		if (!host.isLive || countTasksOver(host.state) <= tasksOver || !canMask(host)) return undefined;
		return { entries: [...turn.entries, ...(await import("./masks.ts")).draftMasks(host, turn)] };
	});
	pi.on("after_provider_response", (event) => {
		response = event;
	});
	pi.on("message_end", ({ message }) => {
		if (message.role !== "assistant") return;
		reply = message;
		hasSucceeded ||= message.stopReason !== "error";
	});
	pi.on("agent_before_settle", async (event, ctx) => {
		// While the plan's own prompt has not arrived, this is someone else's run.
		if (!host.isLive || delivery.isSending || event.continue || ctx.hasPendingMessages()) return;
		if (reply?.stopReason === "error" || reply?.stopReason === "aborted") {
			host.dispatch({ type: "failTurn", failure: describeFailure(reply, response, hasSucceeded) });
		} else if (host.state.execution.matches({ active: "choosing" })) {
			const { attempt } = host.state.execution.context;
			const { usedTools, mayHaveWritten, wrote } = loops.endRun();
			const tree = usedTools ? await workspace.tree() : undefined;
			host.dispatch({
				type: "endRun",
				attempt,
				run: { usedTools, ...(tree && { tree }), wrote: tree ? wrote : mayHaveWritten },
			});
		} else if (reply) {
			host.dispatch(endOfReply(host, reply));
		}
		await models.settled;
	});
}

function countTasksOver({ execution }: State): number {
	const { plan, program } = execution.context;
	return (plan.finished ?? 0) + program.effects.length;
}

function endOfReply(host: Host, reply: AssistantMessage): Input {
	// Text beside a tool call is commentary on the way, not the model's last word.
	const text = reply.stopReason === "stop" ? contentText(reply.content).trim() : "";
	const ending = reply.stopReason === "length" ? "cut_off" : text ? "text" : "blank";
	const couldReport = isRegistered(host, REPORT_TOOL);
	const trace = ending === "text" ? traceStep(host) : undefined;
	return {
		type: "endReply",
		reply: { ending, text, couldReport, ...(trace && { trace }) },
		asksQuestion: asksQuestion(text),
	};
}

function asksQuestion(text: string): boolean {
	const prose = text.replace(/```[\s\S]*?```|`[^`\n]*`/g, "");
	return /\?[)"'*_”’]*(\s|$)|[？؟]/.test(prose);
}
