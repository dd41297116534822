import { type AssistantMessage, contentText, type Tool, type ToolCall } from "@earendil-works/pi-ai";
import { type TSchema, Type } from "typebox";
import { Value } from "typebox/value";
import { FINISH_DESCRIPTION, TASK_COMPLAINTS } from "../prompts/task.ts";
import { errorMessage, headline } from "../text.ts";
import type { EffectResult, Json, OutputType, ProgramTool, TaskRequest } from "./engine/types.ts";

const FINISH = "finish";

/** What one of the model's calls comes to. */
type Reading = { readonly call: ToolCall } & (
	| { readonly ends: EffectResult }
	| { readonly run: { name: string; args: string[] } }
	| { readonly complaint: string }
);

export function declareTools(request: TaskRequest): Tool[] {
	return [finishTool(request), ...request.tools.map(programTool)];
}

/** Depends on nothing but its arguments, so an earlier turn reads the same when its conversation is rebuilt. */
export function readCalls(request: TaskRequest, reply: AssistantMessage): Reading[] {
	const calls = reply.content.filter((part) => part.type === "toolCall");
	const toolFor = ({ name }: ToolCall): ProgramTool | undefined =>
		request.tools.find((tool) => wireName(tool) === name);
	return calls.map((call): Reading => {
		const tool = toolFor(call);
		try {
			if (reply.stopReason === "length") return { call, complaint: TASK_COMPLAINTS.cutOff };
			if (tool) return { call, run: { name: tool.name, args: readInputs(tool, call) } };
			if (call.name !== FINISH)
				return { call, complaint: TASK_COMPLAINTS.unknownTool(declareTools(request).map(({ name }) => name)) };
			if (calls.some(toolFor)) return { call, complaint: TASK_COMPLAINTS.finishedEarly };
			return { call, ends: readFinish(request, call, reply) };
		} catch (error) {
			return { call, complaint: errorMessage(error) };
		}
	});
}

function readFinish({ outputs }: TaskRequest, { arguments: sent }: ToolCall, reply: AssistantMessage): EffectResult {
	const success = typeof sent.success === "string" ? sent.success.toLowerCase() : sent.success;
	if (!readValue("success", "boolean", success)) {
		const why = headline(contentText(reply.content), 300);
		return { ok: false, reason: `The model said that it cannot do this. ${why}`.trim() };
	}
	const values = readValue("outputs", "object", sent.outputs) as Record<string, unknown>;
	const read = outputs.map(({ name, type }): [string, Json] => [name, readValue(name, type, values[name])]);
	return { ok: true, value: { outputs: Object.fromEntries(read) } };
}

/**
 * Converts only where nothing is lost: text that spells the value, and a number meant as text. pi's own validation
 * would turn null into 0 and 3.7 into 3, and the program would take that for the model's answer.
 */
function readValue(name: string, type: OutputType, sent: unknown): Json {
	const value = type !== "string" && typeof sent === "string" ? parseOrKeep(sent) : sent;
	if (type === "string" && typeof value === "number") return `${value}`;
	if (typeof type === "object" && Array.isArray(value)) {
		return value.map((item, at) => readValue(`${name}[${at}]`, type.list, item));
	}
	const fits = Value.Check(schemaFor(type), value) && (type !== "integer" || Number.isSafeInteger(value));
	if (!fits) throw new Error(TASK_COMPLAINTS.wrongType(name, JSON.stringify(schemaFor(type))));
	return value as Json;
}

function parseOrKeep(text: string): unknown {
	try {
		return JSON.parse(text);
	} catch {
		return text;
	}
}

/** Models send numbers and objects where a string is asked for, and get the case of a name wrong. */
function readInputs({ inputs }: ProgramTool, { arguments: sent }: ToolCall): string[] {
	return inputs.map((name) => {
		const value = sent[name] ?? Object.entries(sent).find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
		if (value === undefined || value === null) throw new Error(TASK_COMPLAINTS.missingInput(inputs));
		return typeof value === "string" ? value : JSON.stringify(value);
	});
}

function programTool(tool: ProgramTool): Tool {
	const parameters = Type.Object(Object.fromEntries(tool.inputs.map((name) => [name, Type.String()])));
	return { name: wireName(tool), description: tool.description || tool.name, parameters };
}

/** Prolog allows any name, and providers only a few characters. */
function wireName({ name }: ProgramTool): string {
	return name.replace(/[^\w-]/gu, (char) => `_${char.codePointAt(0)?.toString(16)}`).slice(0, 64);
}

function finishTool({ outputs }: TaskRequest): Tool {
	const values = Type.Object(Object.fromEntries(outputs.map(({ name, type }) => [name, schemaFor(type)])));
	return {
		name: FINISH,
		description: FINISH_DESCRIPTION,
		parameters: Type.Object({ success: Type.Boolean(), outputs: values }),
	};
}

function schemaFor(type: OutputType): TSchema {
	if (typeof type === "object") return Type.Array(schemaFor(type.list));
	if (type === "list") return Type.Array(Type.Unknown());
	const simple = { string: Type.String, integer: Type.Integer, number: Type.Number, boolean: Type.Boolean };
	return type === "object" ? Type.Object({}, { additionalProperties: true }) : simple[type]();
}
