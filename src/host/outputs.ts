import type { AssistantMessage, ToolCall, ToolResultMessage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";

/** A tool's result on the branch, with the call that it answers. */
export interface Output {
	/** Counts from 1 along the branch. The model asks for a masked one by it. */
	readonly number: number;
	readonly at: number;
	readonly entryId: string;
	readonly result: ToolResultMessage;
	readonly call: ToolCall | undefined;
	readonly reply: { readonly entryId: string; readonly message: AssistantMessage } | undefined;
}

export function outputsOf(branch: readonly SessionEntry[]): Output[] {
	const outputs: Output[] = [];
	let reply: Output["reply"];
	for (const [at, entry] of branch.entries()) {
		if (entry.type !== "message") continue;
		const { id: entryId, message } = entry;
		if (message.role === "assistant") reply = { entryId, message };
		if (message.role !== "toolResult") continue;
		const call = reply?.message.content.find(
			(part): part is ToolCall => part.type === "toolCall" && part.id === message.toolCallId,
		);
		outputs.push({ number: outputs.length + 1, at, entryId, result: message, call, reply });
	}
	return outputs;
}
