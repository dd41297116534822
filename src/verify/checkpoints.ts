import { setMaxListeners } from "node:events";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { errorMessage } from "../text.ts";
import type { RestorePlan } from "./restore/restore.ts";
import { CheckpointIndex } from "./store/checkpoint-index.ts";
import { shown, slashed } from "./store/disk.ts";
import { GitTimeout, git } from "./store/git.ts";
import { OverLimit } from "./store/limits.ts";
import { pruneIfDue } from "./store/pruning.ts";
import { inStore, locate, openStore, type Store } from "./store/store.ts";
import { differences } from "./store/trees.ts";

type Taken = { tree: string } | { unavailable: string };

export interface FileChange {
	path: string;
	change: "added" | "changed" | "deleted";
}

const DIFF_BYTES_MAX = 16 * 1024 ** 2;
/** A refusal stands for this long, and then the workspace gets another look: it may have shrunk. */
const REFUSAL_MS = 60_000;
const ATTEMPTS_MAX = 4;

/** Git tree ids for the workspace, kept in a private object store. The user's repository is only read. */
export class Checkpoints {
	readonly #cwd: string;
	readonly #agentDir: string;
	readonly #closing = new AbortController();
	#queue: Promise<unknown> = Promise.resolve();
	#store: Promise<Store> | undefined;
	#index: CheckpointIndex | undefined;
	#refusal: { unavailable: string; until: number } | undefined;

	constructor(cwd: string, agentDir: string) {
		this.#cwd = cwd;
		this.#agentDir = agentDir;
		setMaxListeners(0, this.#closing.signal);
	}

	/** Never rejects. Calls are serialised. */
	take(): Promise<Taken> {
		return this.#inTurn(() => this.#take());
	}

	/** What `restore` would do now; undefined if a tree, or a file that it needs, is no longer in the store. */
	planRestore(from: string, to: string): Promise<RestorePlan | undefined> {
		return this.#inTurn(() =>
			this.#between(from, to, async (store) => (await import("./restore/restore.ts")).planRestore(store, from, to)),
		);
	}

	/**
	 * Turns the files of `from`, a checkpoint of the present, into those of `to`, and says what this call did.
	 * If it is cut short, call it again to finish, or restore from a new checkpoint to `from` to undo it.
	 */
	restore(from: string, to: string): Promise<RestorePlan> {
		return this.#inTurn(async () => {
			if (!areIds(from, to)) throw new Error(`Nothing was restored: "${from}" or "${to}" is not a checkpoint id.`);
			return (await import("./restore/restore.ts")).restore(await this.#open(), from, to);
		});
	}

	/** Paths relative to cwd, with forward slashes; undefined if a tree is no longer in the store. */
	changes(from: string, to: string): Promise<FileChange[] | undefined> {
		return this.#between(from, to, async (store) =>
			(await differences(store, from, to)).map(({ path, before, after }) => ({
				path: shown(store, path),
				change: before && after ? "changed" : after ? "added" : "deleted",
			})),
		);
	}

	async changedFiles(from: string, to: string): Promise<string[] | undefined> {
		return (await this.changes(from, to))?.map(({ path }) => path);
	}

	/** One file's text; undefined if the tree does not hold it, or is no longer in the store. */
	read(tree: string, path: string): Promise<string | undefined> {
		return this.#between(tree, tree, async (store) => {
			const name = `${tree}:${slashed(store.root, resolve(store.cwd, path))}`;
			return (await git(["cat-file", "blob", name], inStore(store))).toString();
		});
	}

	/** A unified diff that only names binary files; undefined if a tree is no longer in the store. */
	diff(from: string, to: string): Promise<string | undefined> {
		return this.#between(from, to, async (store) => {
			const call = { ...inStore(store), bytesMax: DIFF_BYTES_MAX };
			const patch = (options: string[], ...paths: string[]) =>
				git(["diff-tree", "-r", "-p", ...options, from, to, "--", ...paths], call);
			const below = slashed(store.root, store.cwd);
			const up = slashed(store.cwd, store.root);
			// --relative drops whatever lies outside cwd, so that part is asked for separately.
			const parts = below
				? [
						patch([`--relative=${below}/`]),
						patch([`--src-prefix=a/${up}/`, `--dst-prefix=b/${up}/`], `:(exclude,literal)${below}`),
					]
				: [patch([])];
			const whole = Buffer.concat(await Promise.all(parts));
			if (whole.length <= DIFF_BYTES_MAX) return whole.toString();
			return `${whole.toString("utf8", 0, whole.lastIndexOf("\n", DIFF_BYTES_MAX - 100))}\n[diff cut at 16 MB]\n`;
		});
	}

	/** The enclosing git work tree, or else cwd. */
	root(): Promise<string> {
		return locate(this.#cwd, this.#closing.signal).then(
			(place) => place.root,
			() => resolve(this.#cwd),
		);
	}

	/** Ends running git children. Later checkpoints are unavailable. */
	close(): void {
		this.#closing.abort();
		this.#reset();
	}

	#inTurn<T>(work: () => Promise<T>): Promise<T> {
		const result = this.#queue.then(work);
		this.#queue = result.catch(() => {});
		return result;
	}

	async #take(): Promise<Taken> {
		if (this.#refusal && performance.now() < this.#refusal.until) return { unavailable: this.#refusal.unavailable };
		// A file that vanishes while git reads it fails an attempt, and so does a damaged index.
		for (let attempt = 1; ; attempt++) {
			try {
				return { tree: await this.#writeTree(attempt < ATTEMPTS_MAX) };
			} catch (error) {
				this.#reset();
				if (this.#closing.signal.aborted) return { unavailable: "the checkpoint store is closed" };
				const unavailable = errorMessage(error);
				const isLasting = error instanceof OverLimit || error instanceof GitTimeout;
				if (isLasting) this.#refusal = { unavailable, until: performance.now() + REFUSAL_MS };
				if (isLasting || attempt === ATTEMPTS_MAX) return { unavailable };
			}
		}
	}

	async #writeTree(startWarm: boolean): Promise<string> {
		let store = await this.#open();
		if (store.hadGit !== existsSync(join(store.root, ".git"))) {
			this.#reset();
			store = await this.#open();
		}
		const index = this.#index ?? new CheckpointIndex(store);
		if (index !== this.#index) {
			this.#index = index;
			if (startWarm) await index.warm();
		}
		try {
			const tree = await index.writeTree();
			// Whatever a failure leaves behind goes another day.
			pruneIfDue(store).catch(() => {});
			return tree;
		} finally {
			if (this.#closing.signal.aborted) index.discard();
		}
	}

	#open(): Promise<Store> {
		const { signal } = this.#closing;
		this.#store ??= locate(this.#cwd, signal).then((place) => openStore(place, this.#agentDir, signal));
		return this.#store;
	}

	#reset(): void {
		this.#index?.discard();
		this.#index = undefined;
		this.#store = undefined;
	}

	async #between<T>(from: string, to: string, read: (store: Store) => Promise<T>): Promise<T | undefined> {
		if (!areIds(from, to)) return undefined;
		try {
			return await read(await this.#open());
		} catch {
			return undefined;
		}
	}
}

/** Ids come back from session files, and must not be taken for options. */
function areIds(...ids: string[]): boolean {
	return ids.every((id) => /^[0-9a-f]{40}$/.test(id));
}
