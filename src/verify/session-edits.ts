import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { eventsOf } from "../host/journal.ts";
import { isEditTool, mayChangeFiles } from "../tools/declarations.ts";
import { slashed } from "./store/disk.ts";

// What the conversation shows of changes to files, for where checkpoints do not reach.

export function mayHaveChangedFiles(entry: SessionEntry): boolean {
	if (entry.type !== "message") return false;
	const { message } = entry;
	return message.role === "bashExecution" || (message.role === "toolResult" && mayChangeFiles(message.toolName));
}

export function editedPaths(entry: SessionEntry): string[] {
	if (entry.type !== "message" || entry.message.role !== "assistant") return [];
	return entry.message.content.flatMap((part) => {
		const path = part.type === "toolCall" && isEditTool(part.name) ? part.arguments.path : undefined;
		// pi's tools expand a leading `~`.
		return typeof path === "string" ? [path.replace(/^~(?=[/\\])/, homedir)] : [];
	});
}

/** Of the suspects and the files that the model edited, those that are older than the plan and changed during it. */
export function rewrittenInPlan({ cwd, sessionManager }: ExtensionContext, suspects: readonly string[]): string[] {
	const branch = sessionManager.getBranch();
	const start = branch.findLastIndex((entry) => eventsOf(entry).some(({ type }) => type === "plan.started"));
	// An entry's time is cut to whole milliseconds, and a file's is not.
	const began = Date.parse(branch[start]?.timestamp ?? "") + 1;
	const paths = [...suspects, ...branch.slice(start).flatMap(editedPaths)].map((path) => resolve(cwd, path));
	return [...new Set(paths)].flatMap((path) => {
		const stats = existsSync(path) ? statSync(path) : undefined;
		return stats && stats.birthtimeMs < began && stats.mtimeMs > began ? slashed(cwd, path) : [];
	});
}
