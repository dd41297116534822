import { normalize } from "node:path";
import type { AssistantMessage } from "@earendil-works/pi-ai";
import {
	type ContextEditEntryDraft,
	estimateTokens,
	type SessionEntry,
	type TurnEndEvent,
} from "@earendil-works/pi-coding-agent";
import { isMaskingWorthIt } from "../../machines/masking.ts";
import { tasksLeft } from "../../machines/progress.ts";
import { READ_TOOL } from "../../machines/scope.ts";
import { maskPointer } from "../prompts/tools.ts";
import { OWN_TOOLS } from "../tools/declarations.ts";
import { isMask } from "./entry-types.ts";
import type { Host } from "./host.ts";
import { type Output, outputsOf } from "./outputs.ts";
import { timelineOf } from "./timeline.ts";

const BYTES_PER_TOKEN = 4;
/** Below this, a result is not much more than its pointer. */
const BULKY_BYTES = 500;
const BULKY_ARGUMENT_BYTES = 2000;
const POINTER_BYTES = 50;
const TASKS_IN_TRIAL = 2;
/** The result of such a tool is what the user wrote. */
const ASKS_THE_USER = /(^|[_-])(ask|question\w*|interview|input)([_A-Z-]|$)/;

/** At a task boundary, the edits that replace finished tasks' bulky output with pointers, if that pays. */
export function draftMasks(host: Host, turn: TurnEndEvent): ContextEditEntryDraft[] {
	const { state, ctx } = host;
	const branch = ctx.sessionManager.getBranch();
	const { start, endings, openFrom, kept } = timelineOf(branch, state.execution.context.plan);
	// The task that has just ended is the previous one, and stays.
	const limit = Math.min(endings.at(-2) ?? 0, openFrom);
	const requestsAfter = countRequests(branch);
	const shown = new Map(
		turn.context.contextEntries.map(({ sourceEntry, messages }) => [sourceEntry.id, sizeOf(messages)]),
	);
	const edits = new Map(
		branch.flatMap((entry, at) =>
			entry.type === "context_edit" ? [[entry.targetId, { at, isOurs: isMask(entry) }]] : [],
		),
	);
	const outputs = outputsOf(branch).filter(({ at }) => at > start);
	const maskedAt = ({ entryId }: Output): number | undefined =>
		edits.get(entryId)?.isOurs ? edits.get(entryId)?.at : undefined;

	// What the model fetches again counts against masking more. What it has fetched twice, it keeps.
	const gone = Map.groupBy(outputs.filter(maskedAt), subjectOf);
	const byNumber = new Map(outputs.map((output) => [output.number, output]));
	const originals = (again: Output): Output[] => {
		const { name, arguments: args } = again.call ?? {};
		const asked = name === READ_TOOL ? byNumber.get(Number(args?.id)) : undefined;
		const same = asked
			? [asked]
			: (gone.get(subjectOf(again)) ?? []).filter((was) => name === "read" || isSameResult(was, again));
		return same.filter((was) => (maskedAt(was) ?? Infinity) < again.at);
	};
	const fetched = new Set(outputs.flatMap(originals));
	const maskable = outputs.filter(
		(output) =>
			output.at < limit &&
			shown.has(output.entryId) &&
			!edits.has(output.entryId) &&
			!kept.some(([from, to]) => from <= output.at && output.at <= to) &&
			savingOf(output) > 0 &&
			!ASKS_THE_USER.test(output.result.toolName) &&
			originals(output).length < 2,
	);
	if (maskable.length === 0) return [];

	const sizes = [...shown];
	const bytesIn = (entries: typeof sizes): number => entries.reduce((sum, [, bytes]) => sum + bytes, 0);
	const { plan, scope } = state.execution.context;
	const needsNewTool = plan.kind === "program" && !scope.declared.includes(READ_TOOL);
	const isCacheLost = requestsAfter[branch.findLastIndex(({ type }) => type === "model_change")] === 0;
	const masked = outputs.filter(maskedAt).map((output) => ({
		bytes: savingOf(output),
		requestsSince: requestsAfter[maskedAt(output) ?? 0] ?? 0,
		wasFetched: fetched.has(output),
	}));
	const growth = sizeOf(
		branch
			.slice(start)
			.flatMap((entry) => (entry.type === "message" && entry.message.role !== "system" ? [entry.message] : [])),
	);
	const course = {
		masked,
		base: Math.max(0, bytesIn(sizes) + masked.reduce((sum, { bytes }) => sum + bytes, 0) - growth),
		growth,
		requests: requestsAfter[start] ?? 0,
		tasksDone: endings.length,
		tasksLeft: tasksLeft(state),
	};
	const pays = ([first, ...rest]: readonly Output[]): boolean => {
		if (!first) return false;
		const weighed = [first, ...rest].map((output) => {
			const becameMaskable = endings[endings.findIndex((at) => at > output.at) + 1] ?? branch.length;
			return { bytes: savingOf(output), requestsWaited: requestsAfter[becameMaskable] ?? 0 };
		});
		const firstEdit = bulkyArguments(first).length > 0 ? first.reply?.entryId : first.entryId;
		const broken = sizes.slice(needsNewTool ? 0 : sizes.findIndex(([id]) => id === firstEdit));
		const resent = isCacheLost ? 0 : bytesIn(broken) - weighed.reduce((sum, { bytes }) => sum + bytes, 0);
		return isMaskingWorthIt({ ...course, maskable: weighed, resent });
	};
	if (pays(maskable)) return toEdits(maskable);
	// A backlog can be too much to risk at once. Its newest part then shows how much the model fetches again.
	const newest = maskable.filter(({ at }) => at > (endings.at(-2 - TASKS_IN_TRIAL) ?? 0));
	return masked.length === 0 && pays(newest) ? toEdits(newest) : [];
}

/** For each entry, how many replies come after it. */
function countRequests(branch: readonly SessionEntry[]): number[] {
	let count = 0;
	const isReply = (entry: SessionEntry): boolean => entry.type === "message" && entry.message.role === "assistant";
	return branch
		.toReversed()
		.map((entry) => (isReply(entry) ? count++ : count))
		.reverse();
}

function sizeOf(messages: readonly Parameters<typeof estimateTokens>[0][]): number {
	return messages.reduce((sum, message) => sum + BYTES_PER_TOKEN * estimateTokens(message), 0);
}

/** A file that is read after it was masked counts as fetched, even if it has changed since. */
function subjectOf({ call }: Output): string {
	const path = call?.arguments.path;
	return typeof path === "string" ? normalize(path) : JSON.stringify([call?.name, call?.arguments]);
}

function isSameResult(left: Output, right: Output): boolean {
	return JSON.stringify(left.result.content) === JSON.stringify(right.result.content);
}

/** A pointer could not give an image back. */
function savingOf(output: Output): number {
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
function toEdits(outputs: readonly Output[]): ContextEditEntryDraft[] {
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
