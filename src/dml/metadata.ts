import { Type } from "typebox";
import { Value } from "typebox/value";
import { ToolStamp } from "../../machines/schemas.ts";
import { listOrNone, oneLine } from "../text.ts";
import type { PlanSpec } from "../tools/program-schemas.ts";
import type { ProgramFile } from "./library.ts";

const PLAN_FORMAT = 1;

/** Where and with what a plan was written. */
export interface Provenance {
	readonly createdAt: string;
	readonly model: string;
	readonly tools: readonly (ToolStamp & { readonly source: string })[];
	readonly skills: readonly string[];
}

export interface Metadata {
	readonly title: string | undefined;
	readonly description: string;
	readonly requiredTools: readonly string[];
	readonly stamps: readonly ToolStamp[];
	readonly protect: string[];
}

/** The comment block at the top of a generated plan. */
export function writeHeader({ title, objective, assumptions = [], protect = [] }: PlanSpec, from: Provenance): string {
	const fields = [
		["Title", title],
		["Objective", objective],
		...assumptions.map((assumption) => ["Assumes", assumption]),
		...protect.map((glob) => ["Protect", glob]),
		["Plan format", `${PLAN_FORMAT}`],
		["Created", from.createdAt],
		["Planned with", from.model],
		["Required pi tools", listOrNone(from.tools.map(({ name }) => name))],
		...from.tools.map(({ name, source, schema }) => ["Tool", JSON.stringify({ name, source, schema })]),
		["Skills", listOrNone(from.skills)],
	];
	return fields.map(([key, value = ""]) => `% ${key}: ${oneLine(value)}`).join("\n");
}

/** Reads the header of any program, generated or not. Throws if it rules the file out. */
export function readMetadata({ path, source }: ProgramFile): Metadata {
	const field = (key: string): string[] =>
		Array.from(source.matchAll(new RegExp(`^%[ \\t]*${key}:(.*)$`, "gm")), (match) => match[1]?.trim() ?? "");
	const [format] = field("Plan format");
	if (Number(format) > PLAN_FORMAT) {
		throw new Error(`${path} has plan format ${format}, from a newer Waymark. Upgrade to run it.`);
	}
	if (field("Mutating").includes("true")) {
		throw new Error(`${path} is marked "Mutating: true", and /dc-run does not run such files.`);
	}
	return {
		title: field("Title")[0],
		description: [...field("Objective"), ...field("Assumes").map((text) => `Assumption: ${text}`)].join("\n"),
		requiredTools: field("Required pi tools")
			.flatMap((names) => names.split(/[\s,]+/))
			.filter((name) => name && name !== "none"),
		stamps: field("Tool").flatMap(readStamp),
		protect: field("Protect").filter(Boolean),
	};
}

/** People write their own `% Tool:` comments, which are not stamps. */
function readStamp(text: string): ToolStamp[] {
	try {
		return Value.Parse(Type.Array(ToolStamp), [JSON.parse(text)]);
	} catch {
		return [];
	}
}
