import { type AssistantMessage, contentText } from "@earendil-works/pi-ai";
import type { Input } from "../../machines/inputs.ts";
import { REPORT_TOOL } from "../../machines/scope.ts";
import { isRegistered } from "./facts.ts";
import type { Host } from "./host.ts";
import { watchLoops } from "./loop-watch.ts";
import { describeFailure, type ProviderResponse } from "./provider-failure.ts";
import type { Services } from "./services.ts";
import { traceStep } from "./step-trace.ts";

/** Tells the machines how the model's run ended, at the last moment at which they can keep it going. */
export function watchTurns(services: Services): void {
	const { host, delivery, workspace } = services;
	const { pi } = host;
	const loops = watchLoops(services);
	let reply: AssistantMessage | undefined;
	let response: ProviderResponse | undefined;
	let hasSucceeded = false;

	pi.on("before_agent_start", () => {
		reply = undefined;
		hasSucceeded = false;
	});
	pi.on("turn_start", () => {
		response = undefined;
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
	});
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
