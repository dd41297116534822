import { accessSync, constants, existsSync, rmSync, type Stats } from "node:fs";
import { cp, link, readdir, rename, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { Disk } from "./disk.ts";
import { git, splitPaths } from "./git.ts";
import { OverLimit } from "./limits.ts";
import { Listing } from "./listing.ts";
import { writeNote } from "./notes.ts";
import { isTooOldToTrust, keep } from "./pruning.ts";
import { inStore, type Store, scratchPath } from "./store.ts";

/** git compares whole seconds, and some file systems round to two. */
const RECENT_MS = 2000;

/**
 * A git index that follows the workspace. Each is a file of its own, so there is no lock to share or inherit;
 * it starts from the last one published, and so is warm. Discard it once `writeTree` has failed.
 */
export class CheckpointIndex {
	readonly #store: Store;
	readonly #listing: Listing;
	readonly #file: string;
	readonly #sizes = new Map<string, number>();
	/** Change times of files stored so soon after a write that git might miss the next one. */
	#recent = new Map<string, number>();
	#listed: ReadonlySet<string> | undefined;
	/** Listed, but missing, unreadable or not a file when last seen. */
	#skipped: string[] = [];
	#bytes = 0;
	#tree: string | undefined;
	#noted = "";
	#keptAt = Date.now();

	constructor(store: Store) {
		this.#store = store;
		this.#listing = new Listing(store);
		this.#file = scratchPath(store.dir);
	}

	async warm(): Promise<void> {
		await sweep(join(this.#store.dir, "indexes"));
		const published = join(this.#store.dir, "index");
		await stat(published)
			.then(({ mtimeMs }) => (isTooOldToTrust(mtimeMs) ? undefined : duplicate(published, this.#file)))
			.catch(() => {});
	}

	async writeTree(): Promise<string> {
		if (this.#sizes.size > 0 && !existsSync(this.#file)) throw new Error("the checkpoint index was deleted");
		if (isTooOldToTrust(this.#keptAt)) throw new Error("the checkpoint index may name pruned files");
		const [listed, modified, inherited] = await Promise.all([
			this.#listing.read(),
			this.#git(["diff-files", "-z", "--name-only"]).then(splitPaths),
			this.#listed ? undefined : this.#git(["ls-files", "-z"]).then(splitPaths),
		]);
		const { remove, add } = await this.#compare(listed, new Set(modified), new Set(inherited));
		if (this.#tree && remove.length + add.length === 0) return this.#keep(this.#tree);
		if (remove.length > 0) await this.#git(["update-index", "--force-remove", "-z", "--stdin"], remove);
		if (add.length > 0) await this.#git(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], add);
		this.#tree = this.#keep((await this.#git(["write-tree"])).toString().trim());
		// Publishing only saves the next process time.
		await duplicate(this.#file, `${this.#file}.next`)
			.then(() => rename(`${this.#file}.next`, join(this.#store.dir, "index")))
			.catch(() => {});
		return this.#tree;
	}

	discard(): void {
		try {
			rmSync(this.#file);
		} catch {
			// Never written, or left for a later sweep.
		}
	}

	#keep(tree: string): string {
		const note = { ...this.#listing.surroundings(), missing: this.#skipped };
		const noted = tree + JSON.stringify(note);
		if (noted !== this.#noted) writeNote(this.#store, tree, note);
		keep(this.#store, tree);
		this.#noted = noted;
		this.#keptAt = Date.now();
		return tree;
	}

	#git(args: string[], paths: string[] = []): Promise<Buffer> {
		return git(args, { ...inStore(this.#store, this.#file), paths });
	}

	/** Looks only at paths that may have changed, and checks the size limit before anything is hashed. */
	async #compare(listed: ReadonlySet<string>, modified: Set<string>, inherited: Set<string>) {
		const suspects = new Set([...modified, ...this.#skipped, ...this.#recent.keys()]);
		let seen = 0;
		if (listed !== this.#listed) {
			for (const paths of [listed, inherited, this.#sizes.keys()]) {
				for (const path of paths) {
					if (++seen % 10_000 === 0) await setImmediate();
					if (!listed.has(path) || !this.#sizes.has(path)) suspects.add(path);
				}
			}
		}
		const disk = new Disk(this.#store.root);
		const recentSince = Date.now() - RECENT_MS;
		const recent = new Map<string, number>();
		const remove: string[] = [];
		const add: string[] = [];
		this.#skipped = [];
		for (const path of suspects) {
			if (++seen % 500 === 0) await setImmediate();
			const wasStored = this.#sizes.has(path) || inherited.has(path);
			const stats = listed.has(path) ? storable(disk, path) : undefined;
			this.#bytes += (stats?.size ?? 0) - (this.#sizes.get(path) ?? 0);
			if (!stats) {
				this.#sizes.delete(path);
				if (wasStored) remove.push(path);
				if (listed.has(path)) this.#skipped.push(path);
				continue;
			}
			this.#sizes.set(path, stats.size);
			if (stats.ctimeMs > recentSince) recent.set(path, stats.ctimeMs);
			const gitMissedIt = !modified.has(path) && (this.#recent.get(path) ?? stats.ctimeMs) !== stats.ctimeMs;
			if (gitMissedIt) remove.push(path);
			if (gitMissedIt || !wasStored || modified.has(path)) add.push(path);
		}
		if (this.#bytes > this.#listing.limits.bytes) throw new OverLimit(this.#listing.limits, "bytes");
		this.#recent = recent;
		this.#listed = listed;
		return { remove, add };
	}
}

/** The stats of what git can store: a link or a readable file. */
function storable(disk: Disk, path: string): Stats | undefined {
	try {
		const stats = disk.stats(path);
		if (stats?.isSymbolicLink()) return stats;
		if (!stats?.isFile()) return undefined;
		accessSync(disk.at(path), constants.R_OK);
		return stats;
	} catch {
		return undefined;
	}
}

/** Keeps the modification time, by which git tells which entries to distrust. git never writes an index in place. */
function duplicate(from: string, to: string): Promise<void> {
	return link(from, to).catch(() => cp(from, to, { preserveTimestamps: true, force: false }));
}

/** Removes the indexes and locks of processes that have ended. */
async function sweep(folder: string): Promise<void> {
	for (const name of await readdir(folder)) {
		try {
			process.kill(Number.parseInt(name, 10), 0);
		} catch (error) {
			const hasEnded = error instanceof Error && "code" in error && error.code === "ESRCH";
			if (hasEnded) await rm(join(folder, name), { force: true, recursive: true });
		}
	}
}
