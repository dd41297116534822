import { existsSync } from "node:fs";
import type { Static, TObject } from "typebox";
import { Value } from "typebox/value";
import { readText } from "../files.ts";
import { errorMessage } from "../text.ts";

/**
 * The given keys of a settings file, where it has them. A bad value throws, naming the file and key, so that it stops
 * only what asks for that key. Unknown keys are ignored.
 */
export function readSettings<Schema extends TObject>(
	schema: Schema,
	file: string,
	keys: readonly string[] = Object.keys(schema.properties),
): Partial<Static<Schema>> {
	const stored = readObject(file);
	const settings = Object.fromEntries(Object.entries(stored).filter(([key]) => keys.includes(key)));
	for (const [key, value] of Object.entries(settings)) {
		const rule: { description?: string } = schema.properties[key] ?? {};
		if (!Value.Check(rule, value)) throw new Error(`${file}: ${key} must be ${rule.description}.`);
	}
	return settings as Partial<Static<Schema>>;
}

/** Empty if there is no such file. */
export function readObject(file: string): Record<string, unknown> {
	if (!existsSync(file)) return {};
	const text = readText(file);
	try {
		const parsed: unknown = JSON.parse(text);
		if (typeof parsed === "object" && parsed !== null && !Array.isArray(parsed)) return { ...parsed };
	} catch (error) {
		throw new Error(`${file} is not valid JSON: ${errorMessage(error)}`);
	}
	throw new Error(`${file} must hold a JSON object.`);
}
