import { type Static, Type } from "typebox";
import { Value } from "typebox/value";
import { Names } from "../../machines/schemas.ts";
import { firstLine, headline } from "../text.ts";
import type { ExecRequest } from "./engine/types.ts";

export const STEP_OPERATION = "pi_agent_step";
const POSITIONS = ["instruction", "tools", "expected", "skills"];
const HEADING = /^Step \d+\/\d+: (.+)$/s;
const MAX_TITLE_LENGTH = 120;

const StepArguments = Type.Object({
	instruction: Type.String(),
	title: Type.Optional(Type.String()),
	tools: Type.Optional(Names),
	expected: Type.Optional(Type.String()),
	skills: Type.Optional(Names),
	context: Type.Optional(Names),
});
type StepArguments = Static<typeof StepArguments>;

export function nameStepArguments(args: ExecRequest["args"]): Record<string, unknown> {
	return Array.isArray(args)
		? Object.fromEntries(args.map((value, at) => [POSITIONS[at] ?? `#${at + 1}`, value]))
		: args;
}

/** An argument that was ignored could be a check that never runs, so none is. */
export function unknownStepArgument(args: Record<string, unknown>): string | undefined {
	const known = Object.keys(StepArguments.properties);
	const unknown = Object.keys(args).find((name) => !known.includes(name));
	return unknown && `${STEP_OPERATION} has no argument ${unknown}. It takes ${known.join(", ")}.`;
}

/** The arguments of a step, or what is wrong with them. */
export function readStepArguments(given: ExecRequest["args"]): StepArguments | string {
	const args = nameStepArguments(given);
	const unknown = unknownStepArgument(args);
	if (unknown) return unknown;
	if (Value.Check(StepArguments, args))
		return args.instruction.trim() ? args : `${STEP_OPERATION}: the instruction is blank.`;
	const [error] = Value.Errors(StepArguments, args);
	return `${STEP_OPERATION}: ${error?.instancePath.slice(1)} ${error?.message}.`;
}

/** The title in a progress line such as `Step 2/5: Write the tests`. */
export function headingTitle(line: string | undefined): string | undefined {
	return HEADING.exec(line ?? "")?.[1];
}

export function stepTitle(title: unknown, heading: string | undefined, instruction: unknown): string {
	const fallback = typeof instruction === "string" ? firstLine(instruction) : "A step that the program words";
	return headline((typeof title === "string" && title) || (headingTitle(heading) ?? fallback), MAX_TITLE_LENGTH);
}
