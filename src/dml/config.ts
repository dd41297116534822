import { join } from "node:path";
import { type Static, Type } from "typebox";
import { Value } from "typebox/value";
import { readSettings } from "../host/settings-file.ts";
import { libraryRoot } from "./library.ts";

export const CONTEXT_MODES = ["turn", "branch", "isolated"] as const;
const POSITIVE = { minimum: 1, description: "a whole number above 0" };

const DmlConfig = Type.Object({
	contextMode: Type.Enum(CONTEXT_MODES, { default: "turn", description: '"turn", "branch" or "isolated"' }),
	branchMessageLimit: Type.Integer({ ...POSITIVE, default: 20 }),
	gasLimit: Type.Integer({ ...POSITIVE, default: 100_000 }),
	maxTokens: Type.Integer({ ...POSITIVE, default: 16_384 }),
	verbose: Type.Boolean({ default: false, description: "true or false" }),
});
export type DmlConfig = Static<typeof DmlConfig>;

export const DEFAULT_DML_CONFIG = Value.Create(DmlConfig);

export function loadDmlConfig(cwd: string): DmlConfig {
	return { ...DEFAULT_DML_CONFIG, ...readSettings(DmlConfig, join(libraryRoot(cwd), "config.json")) };
}
