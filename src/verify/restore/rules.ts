import { mkdir, rm, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { Disk } from "../store/disk.ts";
import { checkIgnore, git, splitPaths } from "../store/git.ts";
import { readNote } from "../store/notes.ts";
import { asUser, inStore, type Store, scratchPath } from "../store/store.ts";
import { collect, pourBlobs } from "./blobs.ts";

/** The raw text of each .gitignore, by path. */
export type Rules = Map<string, string>;

export const isIgnoreFile = (path: string): boolean => path === ".gitignore" || path.endsWith("/.gitignore");

/** Those of the given .gitignore files that were in force when the tree was taken. */
export async function rulesOf(store: Store, tree: string, files: ReadonlySet<string>): Promise<Rules> {
	if (files.size === 0) return new Map();
	const rules = new Map(Object.entries(readNote(store, tree).hiddenRules).filter(([path]) => files.has(path)));
	// Each is "mode blob id<tab>path". git does not follow a .gitignore that is a link.
	const stored = splitPaths(await git(["ls-tree", "-r", "-z", tree], inStore(store)))
		.filter((line) => line.startsWith("100") && files.has(line.slice(53)))
		.map((line) => ({ id: line.slice(12, 52), path: line.slice(53) }));
	await pourBlobs(store, stored, ({ path }) => collect((text) => rules.set(path, text.toString("latin1"))));
	return rules;
}

/** Tells which of the paths a set of rules ignores, together with info/exclude and the user's global excludes. */
export async function ignoreJudge(
	store: Store,
	paths: readonly string[],
	folders: readonly string[],
): Promise<(rules: Rules) => Promise<Set<string>>> {
	if (paths.length === 0) return async () => new Set();
	const user = asUser(store);
	const ask = async (...args: string[]) => (await git(args, user)).toString().slice(0, -1);
	const [gitDir, excludes] = await Promise.all([
		ask("rev-parse", "--absolute-git-dir"),
		ask("config", "--type=path", "--default=", "--get", "core.excludesFile"),
	]);
	// A relative setting means the real work tree.
	const config = excludes && {
		GIT_CONFIG_COUNT: "1",
		GIT_CONFIG_KEY_0: "core.excludesFile",
		GIT_CONFIG_VALUE_0: resolve(store.root, excludes),
	};
	const verdicts = new Map<string, Set<string>>();
	return async (rules) => {
		const key = JSON.stringify([...rules].sort(([a], [b]) => (a < b ? -1 : 1)));
		const known = verdicts.get(key);
		if (known) return known;
		// git reads rules only from a work tree, so it gets one that holds nothing else.
		const cwd = scratchPath(store.dir);
		const disk = new Disk(cwd);
		try {
			await mkdir(cwd);
			for (const [path, text] of rules) {
				await mkdir(disk.at(path.slice(0, -".gitignore".length)), { recursive: true });
				await writeFile(disk.at(path), text, "latin1");
			}
			// A rule that ends in "/" matches only what git finds to be a folder.
			for (const folder of folders) await mkdir(disk.at(folder), { recursive: true }).catch(() => {});
			const env = { ...config, GIT_DIR: gitDir, GIT_WORK_TREE: cwd };
			const ignored = new Set(await checkIgnore(paths, { cwd, env, signal: store.signal }));
			verdicts.set(key, ignored);
			return ignored;
		} finally {
			await rm(cwd, { recursive: true, force: true });
		}
	};
}
