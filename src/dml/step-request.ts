import { type Static, Type } from "typebox";
import { Value } from "typebox/value";
import { Names } from "../../machines/schemas.ts";
import { firstLine, headline } from "../text.ts";
import { STEP_OPERATION } from "./operation-names.ts";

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

/** An argument that was ignored could be a check that never runs, so none is. */
export function unknownStepArgument(args: Record<string, unknown>): string | undefined {
	const known = Object.keys(StepArguments.properties);
	const unknown = Object.keys(args).find((name) => !known.includes(name));
	return unknown && `${STEP_OPERATION} has no argument ${unknown}. It takes ${known.join(", ")}.`;
}

/** Throws what is wrong with them. */
export function readStepArguments(args: Record<string, unknown>): StepArguments {
	const unknown = unknownStepArgument(args);
	if (unknown) throw new Error(unknown);
	if (Value.Check(StepArguments, args) && args.instruction.trim()) return args;
	const [error] = Value.Errors(StepArguments, args);
	throw new Error(error ? `${error.instancePath.slice(1)} ${error.message}.`.trim() : "The instruction is blank.");
}

/** The title in a progress line such as `Step 2/5: Write the tests`. */
export function headingTitle(line: string | undefined): string | undefined {
	return HEADING.exec(line ?? "")?.[1];
}

export function stepTitle(title: unknown, heading: string | undefined, instruction: unknown): string {
	const fallback = typeof instruction === "string" ? firstLine(instruction) : "A step that the program words";
	return headline((typeof title === "string" && title) || (headingTitle(heading) ?? fallback), MAX_TITLE_LENGTH);
}
