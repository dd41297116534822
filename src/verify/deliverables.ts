import { createHash } from "node:crypto";
import { constants, type Stats } from "node:fs";
import { lstat, open, opendir, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { PI_FOLDERS } from "../pi-folders.ts";

const CONTENT_BYTES_MAX = 256 * 1024 ** 2;
const ENTRIES_MAX = 5_000;

/** A short hash of what the targets are on disk now. One that is missing, or no path at all, counts as absent. */
export async function hashDeliverables(cwd: string, targets: readonly string[]): Promise<string> {
	const hash = createHash("sha256");
	for (const target of [...new Set(targets)].sort()) {
		hash.update(JSON.stringify([target, await describe(cwd, target).catch(() => "absent")]));
	}
	return hash.digest("hex").slice(0, 16);
}

async function describe(cwd: string, target: string): Promise<string> {
	if (target.trim() === "") return "absent";
	const path = resolve(cwd, target);
	const stats = await stat(path);
	if (stats.isDirectory()) return `directory ${await describeEntries(path)}`;
	if (!stats.isFile()) return "special";
	if (stats.size > CONTENT_BYTES_MAX) return `large ${stamp(stats)}`;
	return `file ${stats.mode} ${await hashContent(path, stats.size).catch(() => stamp(stats))}`;
}

const stamp = (stats: Stats): string => `${stats.size} ${stats.mtimeMs}`;

async function hashContent(path: string, size: number): Promise<string> {
	const hash = createHash("sha256");
	// Non-blocking, in case the file has just become a FIFO; `end`, in case it keeps growing.
	const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
	for await (const chunk of file.createReadStream({ end: size })) {
		if (chunk instanceof Buffer) hash.update(chunk);
	}
	return hash.digest("hex");
}

/** Breadth first, following no links. `.git` and `.pi` change without the work changing. */
async function describeEntries(top: string): Promise<string> {
	const lines: string[] = [];
	const folders = [""];
	for (const folder of folders) {
		if (lines.length >= ENTRIES_MAX) break;
		for await (const { name } of await opendir(join(top, folder)).catch(() => [])) {
			if (name === ".git" || PI_FOLDERS.includes(name)) continue;
			const path = join(folder, name);
			const stats = await lstat(join(top, path)).catch(() => undefined);
			if (stats?.isDirectory()) folders.push(path);
			if (lines.push(stats && !stats.isDirectory() ? `${path}\0${stamp(stats)}` : path) >= ENTRIES_MAX) break;
		}
	}
	return JSON.stringify(lines.sort());
}
