import { type TSchema, Type } from "typebox";
import { Value } from "typebox/value";

export const OUTPUT_TYPES = ["string", "integer", "number", "boolean", "list", "object"] as const;

/** `list` alone leaves the items unchecked. */
export type OutputType = (typeof OUTPUT_TYPES)[number] | { list: OutputType };

/**
 * The declared outputs among what a model sent, or what is wrong with them. It converts only where nothing is lost:
 * text that spells the value, and a number meant as text. pi's own validation would turn null into 0 and 3.7 into 3.
 */
export function readOutputs(
	declared: readonly { name: string; type: OutputType }[],
	sent: unknown,
): Record<string, unknown> | string {
	const values = new Map(Object.entries(convert("object", sent) ?? {}));
	const read = declared.map(({ name, type }) => ({ name, type, value: convert(type, values.get(name)) }));
	const wrong = read.filter(({ type, value }) => !Value.Check(schemaFor(type), value));
	return (
		wrong
			.map(({ name, type }) => `${name} is missing or wrong. It must fit ${JSON.stringify(schemaFor(type))}.`)
			.join("\n") || Object.fromEntries(read.map(({ name, value }) => [name, value]))
	);
}

function convert(type: OutputType, sent: unknown): unknown {
	if (type === "string") return typeof sent === "number" ? `${sent}` : sent;
	const value = typeof sent === "string" ? parseOrKeep(sent) : sent;
	if (type === "integer" && !Number.isSafeInteger(value)) return undefined;
	return typeof type === "object" && Array.isArray(value) ? value.map((item) => convert(type.list, item)) : value;
}

export function parseOrKeep(text: string): unknown {
	try {
		return JSON.parse(text);
	} catch {
		return text;
	}
}

export function schemaFor(type: OutputType): TSchema {
	if (typeof type === "object") return Type.Array(schemaFor(type.list));
	if (type === "list") return Type.Array(Type.Unknown());
	const simple = { string: Type.String, integer: Type.Integer, number: Type.Number, boolean: Type.Boolean };
	return type === "object" ? Type.Object({}, { additionalProperties: true }) : simple[type]();
}
