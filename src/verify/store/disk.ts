import { lstatSync, readFileSync, type Stats } from "node:fs";
import { join, relative, sep } from "node:path";
import { fromRaw, toRaw } from "./git.ts";
import type { Place } from "./store.ts";

/** A file that a restore is still writing. */
export const DRAFT = /(?:^|\/)\.waymark-[0-9a-f-]{36}\.tmp$/;

export const slashed = (from: string, to: string): string => relative(from, to).split(sep).join("/");

/** A raw path below the root as callers see it: text, relative to cwd. */
export const shown = (place: Place, path: string): string => slashed(place.cwd, join(place.root, fromRaw(path))) || ".";

/** The folders above a path, outermost first, without the root. */
export function parents(path: string): string[] {
	const found: string[] = [];
	for (let end = path.indexOf("/"); end >= 0; end = path.indexOf("/", end + 1)) found.push(path.slice(0, end));
	return found;
}

/** Every place where a .gitignore could bear on one of the paths. */
export function ignoreFilesAbove(paths: readonly string[]): Set<string> {
	const files = new Set(paths.length > 0 ? [".gitignore"] : []);
	for (const path of paths) for (const folder of parents(path)) files.add(`${folder}/.gitignore`);
	return files;
}

/** Looks at raw paths below a root, never through a link. It remembers folders, so make a new one after a change. */
export class Disk {
	readonly #base: string;
	readonly #folders = new Map<string, boolean>();

	constructor(root: string) {
		this.#base = toRaw(root + sep);
	}

	at(path: string): Buffer {
		return Buffer.from(this.#base + path, "latin1");
	}

	stats(path: string): Stats | undefined {
		const end = path.lastIndexOf("/");
		if (end >= 0 && !this.isFolder(path.slice(0, end))) return undefined;
		return lstatSync(this.at(path), { throwIfNoEntry: false });
	}

	isFolder(path: string): boolean {
		const isFolder = this.#folders.get(path) ?? this.stats(path)?.isDirectory() ?? false;
		this.#folders.set(path, isFolder);
		return isFolder;
	}

	/** The raw text of those that are readable files. */
	texts(paths: Iterable<string>): Map<string, string> {
		const texts = new Map<string, string>();
		for (const path of paths) {
			try {
				if (this.stats(path)?.isFile()) texts.set(path, readFileSync(this.at(path), "latin1"));
			} catch {
				// git skips an unreadable .gitignore too.
			}
		}
		return texts;
	}
}
