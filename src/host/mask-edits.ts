import type { AssistantMessage } from "@earendil-works/pi-ai";
import { type ContextEditEntryDraft, estimateTokens } from "@earendil-works/pi-coding-agent";
import { maskPointer } from "../prompts/tools.ts";
import { OWN_TOOLS } from "../tools/declarations.ts";
import type { Output } from "./outputs.ts";

const BYTES_PER_TOKEN = 4;
/** Below this, a result is not much more than its pointer. */
const BULKY_BYTES = 500;
const BULKY_ARGUMENT_BYTES = 2000;
const POINTER_BYTES = 50;

export function sizeOf(messages: readonly Parameters<typeof estimateTokens>[0][]): number {
	return messages.reduce((sum, message) => sum + BYTES_PER_TOKEN * estimateTokens(message), 0);
}

/** The entry from which masking this output breaks the prompt cache. */
export function firstEditedBy(output: Output): string | undefined {
	return bulkyArguments(output).length > 0 ? output.reply?.entryId : output.entryId;
}

/** A pointer could not give an image back. */
export function savingOf(output: Output): number {
	const { result } = output;
	if (result.content.some(({ type }) => type !== "text")) return 0;
	const bytes = sizeOf([result]) + bulkyArguments(output).reduce((sum, [, size]) => sum + size, 0);
	return bytes > BULKY_BYTES ? bytes - POINTER_BYTES : 0;
}

/** Our own tools' arguments are the plan and its summaries. A provider may refuse a signed reply that was changed. */
function bulkyArguments({ call, reply }: Output): [name: string, bytes: number][] {
	const isSigned = reply?.message.content.some((part) => "thinkingSignature" in part || "thoughtSignature" in part);
	if (!call || isSigned || OWN_TOOLS.includes(call.name)) return [];
	const sizes = Object.entries(call.arguments).map(([name, value]): [string, number] => [
		name,
		JSON.stringify(value)?.length ?? 0,
	]);
	return sizes.filter(([, bytes]) => bytes > BULKY_ARGUMENT_BYTES);
}

/** A bulky argument is left out, not replaced: models copy placeholders into the files that they write. */
export function toEdits(outputs: readonly Output[]): ContextEditEntryDraft[] {
	const replies = new Map<string, AssistantMessage["content"]>();
	const pointers = outputs.map((output): ContextEditEntryDraft => {
		const { number, entryId, call, reply } = output;
		const dropped = bulkyArguments(output).map(([name]) => name);
		if (call && reply && dropped.length > 0) {
			const slim = {
				...call,
				arguments: Object.fromEntries(Object.entries(call.arguments).filter(([name]) => !dropped.includes(name))),
			};
			replies.set(
				reply.entryId,
				(replies.get(reply.entryId) ?? reply.message.content).map((part) => (part === call ? slim : part)),
			);
		}
		return { type: "context_edit", targetId: entryId, replacement: { content: maskPointer(number, dropped) } };
	});
	return [
		...pointers,
		...Array.from(replies, ([targetId, content]) => ({
			type: "context_edit" as const,
			targetId,
			replacement: { content },
		})),
	];
}
