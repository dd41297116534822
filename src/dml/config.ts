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
	// Only a literal true counts, and no other value is an error.
	verbose: Type.Unsafe<boolean>(Type.Unknown({ default: false })),
});
export type DmlConfig = Static<typeof DmlConfig> & { readonly debug?: boolean };

export const DEFAULT_DML_CONFIG = Value.Create(DmlConfig);

export function configFile(cwd: string): string {
	return join(libraryRoot(cwd), "config.json");
}

export function loadDmlConfig(cwd: string): DmlConfig {
	const settings = { ...DEFAULT_DML_CONFIG, ...readSettings(DmlConfig, configFile(cwd)) };
	return { ...settings, verbose: (settings.verbose as unknown) === true };
}
