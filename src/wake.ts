import { existsSync } from "node:fs";
import { join } from "node:path";
import {
	CONFIG_DIR_NAME,
	type ExtensionAPI,
	type ExtensionContext,
	getAgentDir,
	type SessionEntry,
} from "@earendil-works/pi-coding-agent";
import type { JournalEntry } from "../machines/journal.ts";
import { isJournalEntry } from "./host/entry-types.ts";
import { OCCASIONAL_TOOLS } from "./tools/declarations.ts";

const FLAGS = {
	prewalk: { type: "boolean", description: "Hand over to a cheaper model at the first edit" },
	"no-prewalk": { type: "boolean", description: "Do not arm prewalk from prewalk.json" },
	"prewalk-into": { type: "string", description: "Arm prewalk, with this provider/model as its target" },
	"waymark-budget": { type: "string", description: "Cap the plan's spend in dollars (5), tokens (2M) or time (8h)" },
} as const;
/** These leave a model, tools or files to see to, even once their plan has closed. */
const OUTLASTS_PLAN = /^(handoff|tools|restore)\./;

export function registerFlags(pi: ExtensionAPI): void {
	for (const [name, flag] of Object.entries(FLAGS)) pi.registerFlag(name, flag);
}

export function hasFlags(pi: ExtensionAPI): boolean {
	return Object.keys(FLAGS).some((name) => pi.getFlag(name) !== undefined);
}

export function settingsPaths({ cwd }: ExtensionContext, name: string): { user: string; project: string } {
	return { user: join(getAgentDir(), name), project: join(cwd, CONFIG_DIR_NAME, name) };
}

export function hasSettingsFile(ctx: ExtensionContext, name: string): boolean {
	return Object.values(settingsPaths(ctx, name)).some((path) => existsSync(path));
}

export function hasJournal({ sessionManager }: ExtensionContext): boolean {
	return sessionManager.getEntries().some(isJournalEntry);
}

/** False only where reading it would surely lead to nothing: there is no plan, or the last one closed without a trace. */
export function isJournalInForce(pi: ExtensionAPI, ctx: ExtensionContext): boolean {
	if (!hasJournal(ctx)) return false;
	const branch = ctx.sessionManager.getBranch();
	const events = branch.flatMap(eventNames);
	return (
		events.at(-1) !== "plan.completed" ||
		events.some((name) => OUTLASTS_PLAN.test(name)) ||
		branch[0]?.parentId !== null ||
		branch.some(({ type }) => type === "compaction") ||
		pi.getActiveTools().some((name) => OCCASIONAL_TOOLS.includes(name))
	);
}

function eventNames(entry: SessionEntry): string[] {
	if (!isJournalEntry(entry)) return [];
	const events = (entry.data as Partial<JournalEntry> | null | undefined)?.events;
	return Array.isArray(events) ? events.map((event: { type?: string } | null) => `${event?.type}`) : ["damaged"];
}
