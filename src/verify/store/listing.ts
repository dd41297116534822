import { existsSync } from "node:fs";
import { opendir } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, join, relative, sep } from "node:path";
import { setImmediate } from "node:timers/promises";
import { isInPiFolder, PI_FOLDERS } from "../../pi-folders.ts";
import { Disk, DRAFT, ignoreFilesAbove, slashed } from "./disk.ts";
import { checkIgnore, fromRaw, git, splitPaths, toRaw } from "./git.ts";
import { IN_WORK_TREE, type Limits, OUTSIDE_WORK_TREE, OverLimit } from "./limits.ts";
import type { Note } from "./notes.ts";
import { asUser, type Store } from "./store.ts";

/** pi's, wherever they are kept. */
const SESSION_FILES = /(?:^|\/)\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{3}Z_[^/]+\.jsonl$/;
const IGNORE_FILES = /(?:^|\/)\.gitignore(?:\/|$)/;

interface Repository {
	output: Buffer;
	files: string[];
	nested: string[];
	/** Listed whether they are ignored or not, so that those which ignore themselves are seen too. */
	untrackedIgnoreFiles: string[];
}

/** Which paths belong in a checkpoint. Some may be missing from the disk, or no longer be files. */
export class Listing {
	readonly limits: Limits;
	readonly #store: Store;
	readonly #privateFolders: string[];
	#repositories = new Map<string, Repository>();
	#paths = new Set<string>();
	#rules = "";
	#hiddenRules: Note["hiddenRules"] = {};

	constructor(store: Store) {
		this.#store = store;
		this.limits = store.isWorkTree ? IN_WORK_TREE : OUTSIDE_WORK_TREE;
		this.#privateFolders = [store.agentDir, store.dir]
			.map((folder) => slashed(store.root, folder))
			.filter((path) => path !== "" && !isAbsolute(path) && path.split("/")[0] !== "..")
			.map((path) => `${toRaw(path)}/`);
	}

	/** Gives the same set again, by identity, while nothing was added or removed. */
	async read(): Promise<ReadonlySet<string>> {
		const mayBeVast = !this.#store.isWorkTree || relative(homedir(), this.#store.root) === "";
		if (mayBeVast && this.#repositories.size === 0) await this.#survey();
		const found = new Map<string, Repository>();
		const prefixes = new Set([""]);
		let count = 0;
		for (const prefix of prefixes) {
			const repository = await this.#list(prefix);
			found.set(prefix, repository);
			count += repository.files.length;
			if (count > this.limits.files) throw new OverLimit(this.limits, "files");
			for (const nested of repository.nested) {
				if (existsSync(join(this.#store.root, fromRaw(nested), ".git"))) prefixes.add(nested);
			}
		}
		const known = this.#repositories;
		const doubtful = found.get("")?.untrackedIgnoreFiles ?? [];
		const texts = new Disk(this.#store.root).texts(ignoreFilesAbove(doubtful));
		const rules = JSON.stringify([...texts]);
		const isSame = found.size === known.size && [...found].every(([prefix, now]) => known.get(prefix) === now);
		if (!isSame || rules !== this.#rules) {
			const hidden = new Set(doubtful.length > 0 ? await checkIgnore(doubtful, asUser(this.#store)) : []);
			this.#rules = rules;
			this.#hiddenRules = Object.fromEntries([...texts].filter(([path]) => hidden.has(path)));
			this.#paths = new Set();
			for (const { files } of found.values()) {
				for (const file of files) if (this.#paths.add(file).size % 10_000 === 0) await setImmediate();
			}
			for (const path of hidden) this.#paths.delete(path);
		}
		this.#repositories = found;
		return this.#paths;
	}

	/** What the last `read` saw besides the paths. */
	surroundings(): Pick<Note, "hiddenRules" | "nested"> {
		const nested = this.#repositories.get("")?.nested ?? [];
		return { hiddenRules: this.#hiddenRules, nested: nested.map((prefix) => prefix.slice(0, -1)) };
	}

	#isPrivate(path: string): boolean {
		if (isInPiFolder(path) || SESSION_FILES.test(path) || DRAFT.test(path)) return true;
		return this.#privateFolders.some((folder) => path.startsWith(folder));
	}

	async #list(prefix: string): Promise<Repository> {
		const skipped = this.#privateFolders
			.filter((folder) => folder.startsWith(prefix))
			.map((folder) => `--exclude=/${fromRaw(folder.slice(prefix.length)).replace(/[\\*?[]/g, "\\$&")}`);
		skipped.push(...PI_FOLDERS.map((name) => `--exclude=${name}/`));
		const args = ["ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard", ...skipped];
		if (prefix === "") args.push("--exclude=!.gitignore");
		const output = await git(args, asUser(this.#store, fromRaw(prefix))).catch((error: unknown) => {
			// A broken nested repository costs only its own files.
			if (prefix !== "" && String(error).includes("git failed")) return Buffer.alloc(0);
			throw error;
		});
		const known = this.#repositories.get(prefix);
		if (known?.output.equals(output)) return known;
		const repository: Repository = { output, files: [], nested: [], untrackedIgnoreFiles: [] };
		for (const [position, line] of splitPaths(output).entries()) {
			if (position % 10_000 === 9_999) await setImmediate();
			// Either "? path" or "H mode id stage<tab>path".
			const isTracked = !line.startsWith("?");
			const path = prefix + line.slice(isTracked ? line.indexOf("\t") + 1 : 2);
			if (this.#isPrivate(path)) continue;
			if (isTracked && line.startsWith("160000", 2)) repository.nested.push(`${path}/`);
			if (!isTracked && IGNORE_FILES.test(path)) repository.untrackedIgnoreFiles.push(path);
			(path.endsWith("/") ? repository.nested : repository.files).push(path);
		}
		return repository;
	}

	/** ls-files walks everything before it prints, so count level by level first, and stop at the limit. */
	async #survey(): Promise<void> {
		const root = toRaw(this.#store.root + sep);
		const counts = { files: 0, folders: 0 };
		let level = [""];
		while (level.length > 0) {
			const next: string[] = [];
			const batch = new Map<string, boolean>();
			const countBatch = async () => {
				for (const path of await checkIgnore(batch.keys(), asUser(this.#store))) batch.delete(path);
				for (const [path, isFolder] of batch) {
					const kind = isFolder ? "folders" : "files";
					if (++counts[kind] > this.limits.files) throw new OverLimit(this.limits, kind);
					if (isFolder) next.push(`${path}/`);
				}
				batch.clear();
			};
			for (const folder of level) {
				const entries = await opendir(Buffer.from(root + folder, "latin1"), { encoding: "latin1" }).catch(() => []);
				for await (const entry of entries) {
					const path = folder + entry.name;
					if (entry.name === ".git" || this.#isPrivate(entry.isDirectory() ? `${path}/` : path)) continue;
					if (batch.set(path, entry.isDirectory()).size > OUTSIDE_WORK_TREE.files) await countBatch();
				}
			}
			if (batch.size > 0) await countBatch();
			level = next;
		}
	}
}
