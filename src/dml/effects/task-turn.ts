import { type AssistantMessage, contentText, type Message, type ToolCall } from "@earendil-works/pi-ai";
import type { ProviderFailure } from "../../../machines/schemas.ts";
import type { Host } from "../../host/host.ts";
import { callModel } from "../../host/side-call.ts";
import { guidanceLines } from "../../prompts/brief.ts";
import { FINISH_REMINDER, taskMessage, taskSystemPrompt } from "../../prompts/task.ts";
import { headline } from "../../text.ts";
import type { EffectResult, Json, MemoryMessage, TaskRequest } from "../engine/types.ts";
import { declareTools, readCalls } from "./task-tools.ts";

const MAX_TURNS = 50;
/** Turns in a row that are all alike, or that all achieve nothing. */
const MAX_FUTILE_TURNS = 4;

/**
 * One model turn of `task/N`. The reply goes into the journal with the calls that it makes, so the conversation so far
 * is rebuilt from there, and a resumed task asks for no turn twice.
 */
export async function takeTurn(
	host: Host,
	request: TaskRequest,
	effect: number,
	signal: AbortSignal,
): Promise<EffectResult | ProviderFailure> {
	const { plan, program } = host.state.execution.context;
	const earlier = request.turns.map(({ effect: index, results }) => {
		const { value } = (program.effects[index]?.result ?? {}) as { value?: { reply?: AssistantMessage } };
		if (!value?.reply)
			throw new Error(`The program refers to a model turn that never took place (effect ${index + 1}).`);
		return { reply: value.reply, results };
	});
	const context = {
		systemPrompt: taskSystemPrompt(
			request.memory.flatMap(({ role, content }) => (role === "system" ? [content] : [])),
		),
		messages: [
			...request.memory.flatMap(toMessage),
			...guidanceLines(plan).map(userMessage),
			userMessage(taskMessage(request.text)),
			...earlier.flatMap(({ reply, results }) => [reply, ...answersTo(request, reply, results)]),
		],
		tools: declareTools(request),
	};
	const reply = await callModel(host, context, { signal, maxTokens: program.maxTokens });
	if (!("role" in reply)) return reply;

	const readings = readCalls(request, reply);
	const ending = readings.find((reading) => "ends" in reading);
	if (ending) return ending.ends;
	const reason = whyGiveUp(request, [...earlier.map((turn) => turn.reply), reply]);
	if (reason) return { ok: false, reason };
	const calls = readings.flatMap((reading) => ("run" in reading ? [reading.run] : []));
	return { ok: true, value: { effect, calls, reply: reply as unknown as Json } };
}

function whyGiveUp(request: TaskRequest, replies: readonly AssistantMessage[]): string | undefined {
	if (replies.length >= MAX_TURNS) return `The model did not finish in ${MAX_TURNS} turns.`;
	const recent = replies.slice(-MAX_FUTILE_TURNS).map((reply) => readCalls(request, reply));
	if (recent.length < MAX_FUTILE_TURNS) return undefined;
	if (recent.flat().every((reading) => "complaint" in reading)) {
		const last = recent.at(-1)?.find((reading) => "complaint" in reading)?.complaint;
		const detail = last ?? `It never called finish, and last said: ${contentText(replies.at(-1)?.content ?? [])}`;
		return `The model gave no usable result in ${MAX_FUTILE_TURNS} tries. ${headline(detail, 300)}`;
	}
	const distinct = new Set(recent.map((readings) => JSON.stringify(readings.map(({ call: _, ...rest }) => rest))));
	return distinct.size === 1 ? `The model made the same calls ${MAX_FUTILE_TURNS} times running.` : undefined;
}

function answersTo(request: TaskRequest, reply: AssistantMessage, results: readonly Json[]): Message[] {
	const readings = readCalls(request, reply);
	if (readings.length === 0) return [userMessage(FINISH_REMINDER)];
	const unread = [...results];
	return readings.map((reading) =>
		"complaint" in reading
			? toolResult(reading.call, reading.complaint, true)
			: toolResult(reading.call, JSON.stringify(unread.shift() ?? null), false),
	);
}

function toMessage({ role, content }: MemoryMessage): Message[] {
	if (role !== "assistant") return role === "user" ? [userMessage(content)] : [];
	const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
	const usage = { ...cost, totalTokens: 0, cost: { ...cost, total: 0 } };
	const origin = { api: "memory", provider: "memory", model: "memory" };
	return [{ role, content: [{ type: "text", text: content }], ...origin, usage, stopReason: "stop", timestamp: 0 }];
}

function userMessage(content: string): Message {
	return { role: "user", content, timestamp: 0 };
}

function toolResult({ id, name }: ToolCall, text: string, isError: boolean): Message {
	return {
		role: "toolResult",
		toolCallId: id,
		toolName: name,
		content: [{ type: "text", text }],
		isError,
		timestamp: 0,
	};
}
