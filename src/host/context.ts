import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { contentText } from "@earendil-works/pi-ai";
import { showsNudge } from "../../machines/decide-handoff.ts";
import { briefAfterCompaction } from "../prompts/brief.ts";
import { opensPlanning } from "../prompts/planner.ts";
import { planningNudge } from "../prompts/prewalk.ts";
import { GUIDANCE_MESSAGE, NUDGE_MESSAGE } from "./entry-types.ts";
import { listTool } from "./facts.ts";
import type { Host } from "./host.ts";

/** Changes what one request sees. Nothing here is stored, and the result is the same each time, so caches hold. */
export function shapeContext(host: Host): void {
	host.pi.on("context", ({ messages }) => {
		const shaped = withNudge(host, withBrief(host, withoutEarlierTalk(host, messages)));
		return shaped === messages ? undefined : { messages: shaped };
	});
}

function withoutEarlierTalk({ state: { planning } }: Host, messages: AgentMessage[]): AgentMessage[] {
	if (!planning.hasTag("plannersTurn") || !planning.context.hidesEarlierTalk) return messages;
	const start = messages.findIndex(
		(message) => message.role === "user" && opensPlanning(contentText(message.content), planning.context),
	);
	return start > 0 ? messages.slice(start) : messages;
}

/** The nudge stands at its marker, or after the summary that has taken the marker's place. */
function withNudge(host: Host, messages: AgentMessage[]): AgentMessage[] {
	const isMarker = (message: AgentMessage): boolean =>
		message.role === "custom" && message.customType === NUDGE_MESSAGE;
	const at = showsNudge(host.state)
		? messages.findLastIndex((message) => isMarker(message) || message.role === "compactionSummary")
		: -1;
	if (at < 0 && !messages.some(isMarker)) return messages;
	// Some providers would be sent an empty marker as a message.
	return messages.flatMap((message, index) => [
		...(isMarker(message) ? [] : [message]),
		...(index === at ? [guidance(planningNudge(listTool(host)), message)] : []),
	]);
}

function guidance(content: string, after: AgentMessage | undefined): AgentMessage {
	return { role: "custom", customType: GUIDANCE_MESSAGE, content, display: false, timestamp: after?.timestamp ?? 0 };
}

/** A summary can drop the plan or misstate it, so the journal's account follows it. */
function withBrief(host: Host, messages: AgentMessage[]): AgentMessage[] {
	const state = host.journal.cursor.stateAtCompaction;
	const content = state && briefAfterCompaction(state);
	const summary = content ? messages.findIndex((message) => message.role === "compactionSummary") : -1;
	if (!content || summary < 0) return messages;
	return messages.toSpliced(summary + 1, 0, guidance(content, messages[summary]));
}
