import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Static, type TObject, Type } from "typebox";
import { Value } from "typebox/value";
import { libraryRoot, readText } from "../dml/library.ts";
import { errorMessage } from "../text.ts";

export const CONTEXT_MODES = ["turn", "branch", "isolated"] as const;

const DmlConfig = Type.Object({
	contextMode: Type.Enum(CONTEXT_MODES, { default: "turn" }),
	branchMessageLimit: Type.Integer({ minimum: 1, default: 20 }),
	gasLimit: Type.Integer({ minimum: 1, default: 100_000 }),
	maxTokens: Type.Integer({ minimum: 1, default: 16_384 }),
	verbose: Type.Boolean({ default: false }),
});
export type DmlConfig = Static<typeof DmlConfig>;

export const DEFAULT_DML_CONFIG = Value.Create(DmlConfig);

export function loadDmlConfig(cwd: string): DmlConfig {
	return loadSettings(DmlConfig, join(libraryRoot(cwd), "config.json"));
}

/** A missing file gives the defaults, and unknown keys are ignored. A bad value throws, naming the file and key. */
function loadSettings<Schema extends TObject>(schema: Schema, file: string): Static<Schema> {
	const settings = Value.Default(schema, existsSync(file) ? parseJson(file) : {});
	if (Value.Check(schema, settings)) return settings;
	const [error] = Value.Errors(schema, settings);
	const allowed = error?.keyword === "enum" ? ` (${error.params.allowedValues.join(", ")})` : "";
	throw new Error(`${file}: ${error?.instancePath.slice(1) || "the top level"} ${error?.message}${allowed}.`);
}

function parseJson(file: string): unknown {
	const text = readText(file);
	try {
		return JSON.parse(text);
	} catch (error) {
		throw new Error(`${file} is not valid JSON: ${errorMessage(error)}`);
	}
}
