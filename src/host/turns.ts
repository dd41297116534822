import { type AssistantMessage, contentText } from "@earendil-works/pi-ai";
import type { Input } from "../../machines/inputs.ts";
import { REPORT_TOOL } from "../../machines/scope.ts";
import { isOpen } from "../../machines/state.ts";
import type { Delivery } from "./delivery.ts";
import { isRegistered, toolFacts } from "./facts.ts";
import type { Host } from "./host.ts";
import { describeFailure, type ProviderResponse } from "./provider-failure.ts";

/** What pi has shown of the run in progress. */
interface Observed {
	opened: boolean;
	succeeded: boolean;
	reply?: AssistantMessage;
	response?: ProviderResponse | undefined;
}

/** Turns pi's events into inputs: who spoke, and how the model's reply ended. */
export function watchTurns(host: Host, delivery: Delivery): void {
	const { pi } = host;
	let run: Observed = { opened: false, succeeded: false };
	let typedByUser = false;
	const hearUser = (text: string): void => {
		if (isOpen(host.state)) host.dispatch({ type: "hearUser", text, ...toolFacts(host) });
	};

	pi.on("input", (event) => {
		if (!event.streamingBehavior) typedByUser = event.source !== "extension";
	});
	pi.on("before_agent_start", (event) => {
		const prompt = "prompt" in event ? event.prompt : undefined;
		run = { opened: prompt === undefined, succeeded: false };
		if (prompt !== undefined && typedByUser) hearUser(prompt);
		else if (prompt === undefined || !delivery.receive(prompt)) host.dispatch({ type: "noteOtherTurn" });
		typedByUser = false;
	});
	// A queued message counts when it reaches the model: until then the user can take it back.
	pi.on("message_start", ({ message }) => {
		if (message.role !== "user") return;
		const text = contentText(message.content);
		if (run.opened && !delivery.receive(text)) hearUser(text);
		run.opened = true;
	});
	pi.on("turn_start", () => {
		run.response = undefined;
	});
	pi.on("after_provider_response", (response) => {
		run.response = response;
	});
	pi.on("message_end", ({ message }) => {
		if (message.role !== "assistant") return;
		run.reply = message;
		run.succeeded ||= message.stopReason !== "error";
	});
	pi.on("agent_before_settle", (event, ctx) => {
		const goesOnAnyway = event.continue || ctx.hasPendingMessages();
		if (host.isLive && run.reply && !goesOnAnyway) host.dispatch(endOfRun(host, run.reply, run));
	});
}

function endOfRun(host: Host, reply: AssistantMessage, run: Observed): Input {
	if (reply.stopReason === "error" || reply.stopReason === "aborted") {
		return { type: "failTurn", failure: describeFailure(reply, run.response, run.succeeded) };
	}
	// Text beside a tool call is commentary on the way, not the model's last word.
	const text = reply.stopReason === "stop" ? contentText(reply.content).trim() : "";
	const ending = reply.stopReason === "length" ? "cut_off" : text ? "text" : "blank";
	const couldReport = isRegistered(host, REPORT_TOOL);
	return { type: "endReply", reply: { ending, text, couldReport }, asksQuestion: asksQuestion(text) };
}

function asksQuestion(text: string): boolean {
	const prose = text.replace(/```[\s\S]*?```|`[^`\n]*`/g, "");
	return /\?[)"'*_”’]*(\s|$)|[？؟]/.test(prose);
}
