import { join } from "node:path";
import { type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { type Static, type TObject, Type } from "typebox";
import { errorMessage, lines, plainText } from "../text.ts";
import { hasConsent, setConsent } from "./consent.ts";
import { readSettings } from "./settings-file.ts";

/** A file in pi's agent directory, which one in a trusted project's `.pi/` overrides by key. */
interface Layered<Schema extends TObject> {
	readonly name: string;
	readonly schema: Schema;
	/** pi trusts a project unasked if `.pi/` holds only files like ours, so these wait for the user's own yes. */
	needsConsent(key: string, value: unknown): boolean;
}

const DEFAULT_LIMITS = { maxAttempts: 3, checkTimeoutSeconds: 600 };
const SWITCH = Type.Boolean({ description: "true or false" });
const MODEL = Type.String({ pattern: "^[^/]+/." });
const MODELS = Type.Union([Type.Null(), Type.Array(MODEL, { minItems: 1, maxItems: 3 })], {
	description: 'null, or a list of one to three "provider/model[:thinking]"',
});
const ONE_MODEL = Type.Union([Type.Null(), MODEL], { description: 'null or "provider/model[:thinking]"' });

export const WAYMARK_SETTINGS = {
	name: "waymark.json",
	schema: Type.Object({
		taskPlans: SWITCH,
		checkpoints: SWITCH,
		maxAttempts: Type.Integer({ minimum: 1, maximum: 100, description: "a whole number from 1 to 100" }),
		checkTimeoutSeconds: Type.Number({
			exclusiveMinimum: 0,
			maximum: 86_400,
			description: "above 0 and at most 86400",
		}),
	}),
	needsConsent: (key, value) => key === "checkpoints" && value === false,
} satisfies Layered<TObject>;

export const AUDIT_SETTINGS = {
	name: "pi-dgoal.json",
	schema: Type.Object({
		phaseAuditorModels: MODELS,
		goalAuditorModels: MODELS,
		phaseAuditorModel: ONE_MODEL,
		goalAuditorModel: ONE_MODEL,
		auditorModel: ONE_MODEL,
		proposalSemanticReviewIdleTimeoutSeconds: Type.Number({
			minimum: 1,
			maximum: 3600,
			description: "from 1 to 3600",
		}),
	}),
	needsConsent: (key, value) => key.includes("Model") && value !== null,
} satisfies Layered<TObject>;

/** Read afresh each time. Throws if the value is bad. */
export function setting<Schema extends TObject, Key extends keyof Static<Schema> & string>(
	ctx: ExtensionContext,
	file: Layered<Schema>,
	key: Key,
): Static<Schema>[Key] | undefined {
	const value = projectValue(ctx, file, key);
	const applies = value !== undefined && (!file.needsConsent(key, value) || hasConsent(ctx.cwd, key, value));
	return applies ? value : readSettings(file.schema, join(getAgentDir(), file.name), [key])[key];
}

/** For a switch that is on by default, and whose bad value should not stop a plan. */
export function isSwitchedOn(
	ctx: ExtensionContext,
	key: "taskPlans" | "checkpoints",
	warn: (text: string) => void,
): boolean {
	try {
		return setting(ctx, WAYMARK_SETTINGS, key) ?? true;
	} catch (error) {
		warn(errorMessage(error));
		return true;
	}
}

/** Nor should a bad limit lose a claim that has been paid for. */
export function limitOf(
	host: { readonly ctx: ExtensionContext; tell(text: string, level: "error"): void },
	key: keyof typeof DEFAULT_LIMITS,
): number {
	try {
		return setting(host.ctx, WAYMARK_SETTINGS, key) ?? DEFAULT_LIMITS[key];
	} catch (error) {
		host.tell(`${errorMessage(error)} Using ${DEFAULT_LIMITS[key]}.`, "error");
		return DEFAULT_LIMITS[key];
	}
}

/** Asks once about the project's settings that need it. Returns what to say about those that stay ignored. */
export async function confirmProjectSettings(
	ctx: ExtensionContext,
	file: Layered<TObject>,
	keys: readonly string[],
	signal: AbortSignal,
): Promise<string | undefined> {
	const pending = keys
		.map((key) => ({ key, value: projectValue(ctx, file, key) }))
		.filter(({ key, value }) => value !== undefined && file.needsConsent(key, value))
		.filter(({ key, value }) => !hasConsent(ctx.cwd, key, value));
	if (pending.length === 0) return undefined;
	const listed = plainText(lines(...pending.map(({ key, value }) => `${key}: ${JSON.stringify(value)}`)));
	if (!(await ctx.ui.confirm(`Apply this project's .pi/${file.name}?`, listed, { signal }))) {
		return lines(`Ignored in .pi/${file.name} until you confirm it in pi's UI:`, listed);
	}
	for (const { key, value } of pending) setConsent(ctx.cwd, key, value, true);
	return undefined;
}

function projectValue<Schema extends TObject, Key extends keyof Static<Schema> & string>(
	ctx: ExtensionContext,
	{ name, schema }: Layered<Schema>,
	key: Key,
): Static<Schema>[Key] | undefined {
	return ctx.isProjectTrusted() ? readSettings(schema, join(ctx.cwd, ".pi", name), [key])[key] : undefined;
}
