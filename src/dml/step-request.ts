import { Type } from "typebox";
import { Value } from "typebox/value";
import { OUTPUT_TYPES } from "../../machines/outputs.ts";
import { Check, Names, Output, type Step, type TaskSpec } from "../../machines/schemas.ts";
import { firstLine, headline } from "../text.ts";
import type { Effect } from "./engine/types.ts";
import { refuseUnknownArguments, STEP_OPERATION } from "./operation-names.ts";

const HEADING = /^Step \d+\/\d+: (.+)$/s;
const MAX_TITLE_LENGTH = 120;

const StepArguments = Type.Object({
	instruction: Type.String(),
	title: Type.Optional(Type.String()),
	tools: Type.Optional(Names),
	expected: Type.Optional(Type.String()),
	skills: Type.Optional(Names),
	context: Type.Optional(Type.Array(Type.Unknown())),
	checks: Type.Optional(Type.Array(Check)),
	outputs: Type.Optional(Type.Array(Output)),
	result: Type.Optional(Type.Enum(["dict", "summary"])),
});
const FORMS: Record<string, string> = {
	checks: "a list of commands, or of dicts with command and once",
	outputs: `a list such as [count: integer]. The types are ${OUTPUT_TYPES.join(", ")}`,
	result: "dict or summary",
};

/** The task that a call asks for. Throws what is wrong with its arguments. */
export function readStep(
	given: Record<string, unknown>,
	{ index, hash }: Pick<Effect, "index" | "hash">,
	heading: string | undefined,
): TaskSpec & { step: Step } {
	refuseUnknownArguments(STEP_OPERATION, given, Object.keys(StepArguments.properties));
	const args: object = { ...given, checks: mapList(given.checks, asCheck), outputs: mapList(given.outputs, asOutput) };
	if (!Value.Check(StepArguments, args)) {
		const [error] = Value.Errors(StepArguments, args);
		const [, name = ""] = error?.instancePath.split("/") ?? [];
		throw new Error(
			FORMS[name] ? `${name} must be ${FORMS[name]}.` : `${error?.instancePath.slice(1)} ${error?.message}.`.trim(),
		);
	}
	const { instruction, title, tools = [], skills = [], expected = "", context = [], result } = args;
	const { checks = [], outputs = [] } = args;
	if (!instruction.trim()) throw new Error("The instruction is blank.");
	if (checks.some(({ command }) => !command.trim())) throw new Error("A check is blank.");
	const texts = context.map((item) => (typeof item === "string" ? item : JSON.stringify(item)));
	const step = { effect: index, hash, tools, skills, expected, context: texts };
	return {
		subject: stepTitle(title, heading, instruction),
		description: instruction,
		...(checks.length > 0 && { checks }),
		step: { ...step, ...(outputs.length > 0 && { outputs }), ...(result === "dict" && { wantsDict: true }) },
	};
}

function mapList(list: unknown, read: (item: unknown) => unknown): unknown {
	return Array.isArray(list) ? list.map(read) : (list ?? []);
}

function asCheck(item: unknown): unknown {
	return typeof item === "string" ? { command: item } : item;
}

/** The term `count: integer` arrives as text. */
function asOutput(item: unknown): unknown {
	const [, name, type] = (typeof item === "string" && /^\(?(.+?)\)?:(\w+)$/s.exec(item)) || [];
	return name ? { name, type } : item;
}

/** The title in a progress line such as `Step 2/5: Write the tests`. */
export function headingTitle(line: string | undefined): string | undefined {
	return HEADING.exec(line ?? "")?.[1];
}

export function stepTitle(title: unknown, heading: string | undefined, instruction: unknown): string {
	const fallback = typeof instruction === "string" ? firstLine(instruction) : "A step that the program words";
	return headline((typeof title === "string" && title) || (headingTitle(heading) ?? fallback), MAX_TITLE_LENGTH);
}
