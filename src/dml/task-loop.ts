import {
	type AssistantMessage,
	contentText,
	type Message,
	type Tool,
	type ToolCall,
	validateToolArguments,
} from "@earendil-works/pi-ai";
import { type TSchema, Type } from "typebox";
import type { ProviderFailure } from "../../machines/schemas.ts";
import type { Host } from "../host/host.ts";
import { callModel } from "../host/side-call.ts";
import { guidanceLines } from "../prompts/brief.ts";
import { FINISH_DESCRIPTION, FINISH_REMINDER, taskMessage, taskSystemPrompt } from "../prompts/task.ts";
import { errorMessage, headline } from "../text.ts";
import { repairArguments } from "../tools/repair.ts";
import type { EffectResult, Json, MemoryMessage, OutputType, TaskRequest } from "./engine/types.ts";

/** The only tool is `finish`, so a model that has not used it well by now will not. */
const MAX_TURNS = 4;

/** Runs `task/N`: one request if the model answers at once. */
export async function runTask(
	host: Host,
	request: TaskRequest,
	signal: AbortSignal,
): Promise<EffectResult | ProviderFailure> {
	const { plan, program } = host.state.execution.context;
	const { maxTokens } = program;
	const finish = finishTool(request);
	const systemPrompt = taskSystemPrompt(
		request.memory.flatMap(({ role, content }) => (role === "system" ? [content] : [])),
	);
	const messages: Message[] = [
		...request.memory.flatMap(toMessage),
		...guidanceLines(plan).map(userMessage),
		userMessage(taskMessage(request.text)),
	];
	let complaint = "";
	for (let turn = 0; turn < MAX_TURNS && !signal.aborted; turn++) {
		const reply = await callModel(host, { systemPrompt, messages, tools: [finish] }, { signal, maxTokens });
		if (!("role" in reply)) return reply;
		const calls = reply.content.filter((part) => part.type === "toolCall");
		const verdicts = calls.map((call) => readFinish(finish, call, reply));
		const verdict = verdicts.find((found) => typeof found !== "string");
		if (verdict) return verdict;
		complaint = verdicts.filter((found) => typeof found === "string").join(" ") || "It never called finish.";
		messages.push(
			reply,
			...(calls.length > 0 ? calls.map((call) => refusal(call, complaint)) : [userMessage(FINISH_REMINDER)]),
		);
	}
	return {
		ok: false,
		reason: `The model gave no usable result in ${MAX_TURNS} tries. ${headline(complaint, 300)}`,
	};
}

/** The task's result, or what to tell the model. */
function readFinish(finish: Tool, call: ToolCall, reply: AssistantMessage): EffectResult | string {
	if (call.name !== finish.name) return `There is no tool ${call.name}. Call finish.`;
	if (reply.stopReason === "length") return "The reply was cut off. Call finish again with shorter values.";
	if (call.arguments.success === false || call.arguments.success === "false") {
		const why = headline(contentText(reply.content), 300);
		return { ok: false, reason: `The model said that it cannot do this. ${why}`.trim() };
	}
	try {
		const args = repairArguments(finish.parameters, call.arguments) as ToolCall["arguments"];
		const { outputs }: { outputs: Json } = validateToolArguments(finish, { ...call, arguments: args });
		return { ok: true, value: outputs };
	} catch (error) {
		return errorMessage(error);
	}
}

function finishTool({ outputs }: TaskRequest): Tool {
	const values = Type.Object(Object.fromEntries(outputs.map(({ name, type }) => [name, schemaFor(type)])));
	return {
		name: "finish",
		description: FINISH_DESCRIPTION,
		parameters: Type.Object({ success: Type.Boolean(), outputs: values }),
	};
}

function schemaFor(type: OutputType): TSchema {
	if (typeof type === "object") return Type.Array(schemaFor(type.list));
	if (type === "list") return Type.Array(Type.Unknown());
	return Type.Unsafe({ type });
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

function refusal({ id, name }: ToolCall, text: string): Message {
	return {
		role: "toolResult",
		toolCallId: id,
		toolName: name,
		content: [{ type: "text", text }],
		isError: true,
		timestamp: 0,
	};
}
