import { CONFIG_DIR_NAME, type ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Static, type TObject, Type } from "typebox";
import { lowerCap } from "../../machines/budget.ts";
import { type Cap, Selection } from "../../machines/schemas.ts";
import { errorMessage, lines, plainText } from "../text.ts";
import { tell } from "../ui/tell.ts";
import { settingsPaths } from "../wake.ts";
import { CAP_FORMS, parseCap } from "./caps.ts";
import { hasConsent, setConsent } from "./consent.ts";
import { readSettings } from "./settings-file.ts";

/** A file in pi's agent directory, which one in a trusted project's `.pi/` overrides by key. */
export interface Layered<Schema extends TObject> {
	readonly name: string;
	readonly schema: Schema;
	/** pi trusts a project unasked if `.pi/` holds only files like ours, so these wait for the user's own yes. */
	needsConsent(key: string, value: unknown): boolean;
}

interface Teller {
	readonly ctx: ExtensionContext;
	tell(text: string, level: "error"): void;
}

export const DEFAULTS = {
	taskPlans: true,
	maskFinishedTasks: true,
	checkpoints: true,
	enabled: false,
	maxAttempts: 3,
	checkTimeoutSeconds: 600,
	proposalSemanticReviewIdleTimeoutSeconds: 60,
};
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
		maskFinishedTasks: SWITCH,
		checkpoints: SWITCH,
		budget: Type.Union([Type.Null(), Type.Number(), Type.String()], { description: CAP_FORMS }),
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

export const PREWALK_SETTINGS = {
	name: "prewalk.json",
	schema: Type.Object({
		enabled: SWITCH,
		target: Type.Object(
			{ model: MODEL, thinking: Type.Optional(Selection.properties.thinking) },
			{
				description: `{"model": "provider/model"}, perhaps with "thinking": ${Selection.properties.thinking.enum.join(", ")}`,
			},
		),
	}),
	needsConsent: (key) => key === "target",
} satisfies Layered<TObject>;

/** Read afresh each time. Throws if the value is bad. */
export function setting<Schema extends TObject, Key extends keyof Static<Schema> & string>(
	ctx: ExtensionContext,
	file: Layered<Schema>,
	key: Key,
): Static<Schema>[Key] | undefined {
	return sourcedSetting(ctx, file, key).value;
}

export function sourcedSetting<Schema extends TObject, Key extends keyof Static<Schema> & string>(
	ctx: ExtensionContext,
	file: Layered<Schema>,
	key: Key,
): { value: Static<Schema>[Key] | undefined; path: string } {
	const value = projectValue(ctx, file, key);
	const applies = value !== undefined && (!file.needsConsent(key, value) || hasConsent(ctx.cwd, key, value));
	const { user, project } = settingsPaths(ctx, file.name);
	return applies ? { value, path: project } : { value: readSettings(file.schema, user, [key])[key], path: user };
}

/** A project may lower the user's budget, and never raise it. */
export function configuredCap(ctx: ExtensionContext): Cap {
	const { user, project } = settingsPaths(ctx, WAYMARK_SETTINGS.name);
	const caps = (ctx.isProjectTrusted() ? [user, project] : [user]).map((path) => {
		const { budget } = readSettings(WAYMARK_SETTINGS.schema, path, ["budget"]);
		try {
			return parseCap(budget ?? "none");
		} catch (error) {
			throw new Error(`${path}: budget: ${errorMessage(error)}`);
		}
	});
	return caps.reduce(lowerCap);
}

/** `flag` holds for every plan of the process, or a model could get past it by starting another. */
export function standingCap(host: Teller, flag: unknown): Cap | undefined {
	const cap = typeof flag === "string" ? parseCap(flag) : configuredCap(host.ctx);
	const unpriced = whyNoDollars(host.ctx, cap);
	if (unpriced) host.tell(`The budget in ${WAYMARK_SETTINGS.name} cannot hold. ${unpriced}`, "error");
	return Object.keys(cap).length > 0 ? cap : undefined;
}

export function whyNoDollars({ model }: ExtensionContext, { dollars }: Cap): string | undefined {
	if (!dollars || !model || model.cost.input + model.cost.output > 0) return undefined;
	return `${model.provider}/${model.id} has no price, so give the budget in tokens (2M) or time (8h).`;
}

/** By session, since a file that cannot be read fails in the same way for every key. */
const toldFaults = new WeakMap<object, Set<string>>();

/** For a switch that is on by default, and whose bad value should not stop a plan. */
export function isSwitchedOn(ctx: ExtensionContext, key: "taskPlans" | "checkpoints" | "maskFinishedTasks"): boolean {
	try {
		return setting(ctx, WAYMARK_SETTINGS, key) ?? DEFAULTS[key];
	} catch (error) {
		const told = toldFaults.get(ctx.sessionManager) ?? new Set();
		if (!told.has(errorMessage(error))) tell(ctx, errorMessage(error), "error");
		toldFaults.set(ctx.sessionManager, told.add(errorMessage(error)));
		return DEFAULTS[key];
	}
}

/** Nor should a bad limit lose a claim that has been paid for. */
export function limitOf(host: Teller, key: "maxAttempts" | "checkTimeoutSeconds"): number {
	try {
		return setting(host.ctx, WAYMARK_SETTINGS, key) ?? DEFAULTS[key];
	} catch (error) {
		host.tell(`${errorMessage(error)} Using ${DEFAULTS[key]}.`, "error");
		return DEFAULTS[key];
	}
}

/** Asks once about the project's settings that need it. Returns what to say about those that stay ignored. */
export async function confirmProjectSettings(
	ctx: ExtensionContext,
	file: Layered<TObject>,
	keys: readonly string[],
	signal: AbortSignal,
	occasion: "asked" | "unasked" = "asked",
): Promise<string | undefined> {
	const pending = keys
		.map((key) => ({ key, value: projectValue(ctx, file, key) }))
		.filter(({ key, value }) => value !== undefined && file.needsConsent(key, value))
		.filter(({ key, value }) => !hasConsent(ctx.cwd, key, value));
	if (pending.length === 0) return undefined;
	const listed = plainText(lines(...pending.map(({ key, value }) => `${key}: ${JSON.stringify(value)}`)));
	const question = `Apply this project's ${CONFIG_DIR_NAME}/${file.name}?`;
	const isGiven =
		occasion === "asked"
			? await ctx.ui.confirm(question, listed, { signal })
			: (await ctx.ui.select(lines(question, listed), ["No", "Yes"], { signal })) === "Yes";
	if (!isGiven) {
		return lines(`Ignored in ${CONFIG_DIR_NAME}/${file.name} until you confirm it in pi's UI:`, listed);
	}
	for (const { key, value } of pending) setConsent(ctx.cwd, key, value, true);
	return undefined;
}

function projectValue<Schema extends TObject, Key extends keyof Static<Schema> & string>(
	ctx: ExtensionContext,
	{ name, schema }: Layered<Schema>,
	key: Key,
): Static<Schema>[Key] | undefined {
	return ctx.isProjectTrusted() ? readSettings(schema, settingsPaths(ctx, name).project, [key])[key] : undefined;
}
