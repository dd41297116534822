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

function withNudge(host: Host, messages: AgentMessage[]): AgentMessage[] {
	if (!showsNudge(host.state)) return messages;
	const at = messages.findLastIndex((message) => message.role === "custom" && message.customType === NUDGE_MESSAGE);
	const marker = messages[at];
	return marker?.role === "custom"
		? messages.with(at, { ...marker, content: planningNudge(listTool(host)) })
		: messages;
}

/** A summary can drop the plan or misstate it, so the journal's account follows it. */
function withBrief(host: Host, messages: AgentMessage[]): AgentMessage[] {
	const state = host.journal.cursor.stateAtCompaction;
	const content = state && briefAfterCompaction(state);
	const summary = content ? messages.findIndex((message) => message.role === "compactionSummary") : -1;
	if (!content || summary < 0) return messages;
	return messages.toSpliced(summary + 1, 0, {
		role: "custom",
		customType: GUIDANCE_MESSAGE,
		content,
		display: false,
		timestamp: messages[summary]?.timestamp ?? 0,
	});
}
