import { parseOrKeep } from "../../machines/outputs.ts";

/** The part of JSON Schema that matters here. */
interface Shape {
	readonly type?: unknown;
	readonly items?: Shape;
	readonly properties?: Readonly<Record<string, Shape>>;
	readonly required?: readonly string[];
}

/**
 * Mends what models often get wrong: arrays and objects sent as JSON text, and null or blank for "absent". A check
 * may be given as its command alone.
 */
export function repairArguments(jsonSchema: object, sent: unknown): unknown {
	const schema: Shape = jsonSchema;
	const isContainer = schema.type === "array" || schema.type === "object";
	if (typeof sent === "string" && schema.properties?.command && !/^\s*\{\s*"/.test(sent)) return { command: sent };
	const value = isContainer && typeof sent === "string" && /^\s*[[{]/.test(sent) ? parseOrKeep(sent) : sent;
	if (schema.items?.properties?.command && typeof value === "string" && value.trim()) return [{ command: value }];
	if (schema.type === "array" && isAbsent(value)) return [];
	if (Array.isArray(value)) return value.map((item) => repairArguments(schema.items ?? {}, item));
	if (!schema.properties || typeof value !== "object" || value === null) return value;
	const repaired = Object.entries(value).flatMap(([key, field]: [string, unknown]) => {
		const isRequired = schema.required?.includes(key);
		const isUnusedExtra = !schema.properties?.[key] && Array.isArray(field) && field.length === 0;
		if ((isAbsent(field) && !isRequired) || isUnusedExtra) return [];
		return [[key, repairArguments(schema.properties?.[key] ?? {}, field)]];
	});
	return Object.fromEntries(repaired);
}

function isAbsent(value: unknown): boolean {
	return value === null || value === undefined || (typeof value === "string" && value.trim() === "");
}
