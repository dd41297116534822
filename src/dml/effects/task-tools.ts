import { type AssistantMessage, contentText, type Tool, type ToolCall } from "@earendil-works/pi-ai";
import { Type } from "typebox";
import { readOutputs, schemaFor } from "../../../machines/outputs.ts";
import { FINISH_DESCRIPTION, TASK_COMPLAINTS } from "../../prompts/task.ts";
import { errorMessage, headline } from "../../text.ts";
import type { EffectResult, Json, ProgramTool, TaskRequest } from "../engine/types.ts";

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
			// pi gives arguments that were not JSON as none at all.
			return { call, complaint: call.argumentsError ?? errorMessage(error) };
		}
	});
}

function readFinish({ outputs }: TaskRequest, { arguments: sent }: ToolCall, reply: AssistantMessage): EffectResult {
	const success = typeof sent.success === "string" ? sent.success.toLowerCase() : sent.success;
	if (!demand([{ name: "success", type: "boolean" }], { success }).success) {
		const why = headline(contentText(reply.content), 300);
		return { ok: false, reason: `The model said that it cannot do this. ${why}`.trim() };
	}
	return { ok: true, value: { outputs: demand(outputs, sent.outputs) } };
}

function demand(declared: TaskRequest["outputs"], sent: unknown): Record<string, Json> {
	const values = readOutputs(declared, sent);
	if (typeof values === "string") throw new Error(values);
	return values as Record<string, Json>;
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
