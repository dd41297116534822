import { createHash, randomUUID } from "node:crypto";
import { existsSync, renameSync, writeFileSync } from "node:fs";
import { mkdir, realpath } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { type GitCall, git } from "./git.ts";

export interface Place {
	cwd: string;
	root: string;
	isWorkTree: boolean;
	/** Whether the root had a `.git`; a change calls for another look. */
	hadGit: boolean;
}

export interface Store extends Place {
	dir: string;
	agentDir: string;
	signal: AbortSignal;
}

/** Outranks every .gitattributes, so that bytes are stored as they are and content alone decides what is binary. */
const ATTRIBUTES = "* -text -crlf -filter -ident !eol !working-tree-encoding !diff\n";
const IS_POSIX = process.platform !== "win32";
const CONFIG = `[core]
repositoryformatversion = 0
filemode = ${IS_POSIX}
protectNTFS = ${!IS_POSIX}
longpaths = true
quotepath = false
compression = 1
`;

export async function locate(directory: string, signal: AbortSignal): Promise<Place> {
	const cwd = await realpath(directory);
	try {
		const top = await git(["rev-parse", "--show-toplevel"], { cwd, signal, secondsMax: 10 });
		const root = resolve(top.toString().slice(0, -1));
		return { cwd, root, isWorkTree: true, hadGit: existsSync(join(root, ".git")) };
	} catch (error) {
		if (!String(error).includes("not a git repository")) throw error;
		return { cwd, root: cwd, isWorkTree: false, hadGit: existsSync(join(cwd, ".git")) };
	}
}

/** Laid out by hand: `git init` takes locks, which a second process or a crash would trip over. */
export async function openStore(place: Place, agentDir: string, signal: AbortSignal): Promise<Store> {
	const name = createHash("sha256").update(place.root).digest("hex").slice(0, 16);
	const dir = resolve(agentDir, "waymark", "checkpoints", name);
	for (const part of ["objects", "refs/taken", "notes", "modes", "restores", "info", "indexes"]) {
		await mkdir(join(dir, part), { recursive: true, mode: 0o700 });
	}
	const files = { "info/attributes": ATTRIBUTES, config: CONFIG, root: place.root, HEAD: "ref: refs/heads/none\n" };
	for (const [file, content] of Object.entries(files)) writeWhole(dir, file, content);
	return { ...place, dir: await realpath(dir), agentDir: await realpath(agentDir), signal };
}

/** A new name in the store. Whatever it holds is swept away once this process has ended. */
export function scratchPath(dir: string): string {
	return join(dir, "indexes", `${process.pid}-${randomUUID()}`);
}

/** Writes a file of the store so that no reader sees a part of it. */
export function writeWhole(dir: string, file: string, content: string): void {
	const draft = scratchPath(dir);
	writeFileSync(draft, content);
	renameSync(draft, join(dir, file));
}

/** Aims git at the store, with none of the user's configuration. */
export function inStore(store: Store, index = join(store.dir, "no-index")): GitCall {
	const env = {
		GIT_DIR: store.dir,
		GIT_WORK_TREE: store.root,
		GIT_INDEX_FILE: index,
		GIT_CONFIG_NOSYSTEM: "1",
		GIT_CONFIG_GLOBAL: join(store.dir, "no-config"),
	};
	return { cwd: store.root, signal: store.signal, env };
}

/** Aims git at the root or a repository nested in it, with the user's ignore rules. For reading only. */
export function asUser(store: Store, nested = ""): GitCall {
	const cwd = resolve(store.root, nested);
	const env =
		store.isWorkTree || nested
			? { GIT_CEILING_DIRECTORIES: dirname(cwd) }
			: { GIT_DIR: store.dir, GIT_WORK_TREE: cwd, GIT_INDEX_FILE: join(store.dir, "no-index") };
	return { cwd, signal: store.signal, env, secondsMax: 20 };
}
