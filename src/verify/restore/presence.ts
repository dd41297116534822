import { createHash } from "node:crypto";
import { closeSync, openSync, readdirSync, readlinkSync, readSync, type Stats } from "node:fs";
import { PI_FOLDERS } from "../../pi-folders.ts";
import { type Disk, DRAFT, parents } from "../store/disk.ts";
import type { Difference, Entry } from "../store/trees.ts";

export const LINK = "120000";
export const EXECUTABLE = "100755";

/** Where one path stands: as `to` has it, safe to make so, or holding something that no checkpoint has. */
export type Progress = "done" | "due" | "changed";

const buffer = Buffer.allocUnsafe(256 * 1024);

/** A folder counts as absent; `obstacles` says whether it can give way. */
export function progress(disk: Disk, { path, before, after }: Difference): Progress {
	try {
		const stats = disk.stats(path);
		if (!stats || stats.isDirectory()) return after ? "due" : "done";
		if (!stats.isFile() && !stats.isSymbolicLink()) return "changed";
		const id = blobId(disk.at(path), stats);
		const holds = (entry: Entry | undefined) => entry?.id === id && hasMode(stats, entry.mode);
		return holds(after) ? "done" : holds(before) ? "due" : "changed";
	} catch {
		return "changed";
	}
}

/** What must go before a file can be written at the path: a file or link above it, or all that lies below it. */
export function* obstacles(disk: Disk, path: string): Generator<string> {
	const above = parents(path).find((folder) => !disk.isFolder(folder));
	if (above !== undefined && disk.stats(above)) yield above;
	if (disk.isFolder(path)) yield* below(disk, path);
}

function* below(disk: Disk, folder: string): Generator<string> {
	for (const name of readdirSync(disk.at(folder), "latin1")) {
		const path = `${folder}/${name}`;
		if (name !== ".git" && !PI_FOLDERS.includes(name) && disk.isFolder(path)) yield* below(disk, path);
		else if (!DRAFT.test(name)) yield path;
	}
}

function hasMode(stats: Stats, mode: string): boolean {
	if (stats.isSymbolicLink() || mode === LINK) return stats.isSymbolicLink() && mode === LINK;
	return process.platform === "win32" || Boolean(stats.mode & 0o100) === (mode === EXECUTABLE);
}

function blobId(file: Buffer, stats: Stats): string {
	const hash = createHash("sha1");
	if (stats.isSymbolicLink()) {
		const target = readlinkSync(file, "buffer");
		return hash.update(`blob ${target.length}\0`).update(target).digest("hex");
	}
	hash.update(`blob ${stats.size}\0`);
	const fd = openSync(file, "r");
	try {
		for (let size = readSync(fd, buffer); size > 0; size = readSync(fd, buffer))
			hash.update(buffer.subarray(0, size));
	} finally {
		closeSync(fd);
	}
	return hash.digest("hex");
}
