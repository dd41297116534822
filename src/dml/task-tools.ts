import {
	type AssistantMessage,
	contentText,
	type Tool,
	type ToolCall,
	validateToolArguments,
} from "@earendil-works/pi-ai";
import { type TSchema, Type } from "typebox";
import { FINISH_DESCRIPTION, TASK_COMPLAINTS } from "../prompts/task.ts";
import { errorMessage, headline } from "../text.ts";
import { repairArguments } from "../tools/repair.ts";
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

function readFinish(request: TaskRequest, call: ToolCall, reply: AssistantMessage): EffectResult {
	if (call.arguments.success === false || call.arguments.success === "false") {
		return {
			ok: false,
			reason: `The model said that it cannot do this. ${headline(contentText(reply.content), 300)}`.trim(),
		};
	}
	const finish = finishTool(request);
	const args = repairArguments(finish.parameters, call.arguments) as ToolCall["arguments"];
	const { outputs }: { outputs: Json } = validateToolArguments(finish, { ...call, arguments: args });
	return { ok: true, value: { outputs } };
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
	return Type.Unsafe({ type });
}
