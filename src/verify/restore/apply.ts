import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { Disk, parents, slashed } from "../store/disk.ts";
import { toRaw } from "../store/git.ts";
import { addModes, type Modes, readModes } from "../store/notes.ts";
import { type Store, writeWhole } from "../store/store.ts";
import type { Difference, Entry } from "../store/trees.ts";
import { collect, pourBlobs, type Sink } from "./blobs.ts";
import type { Decision } from "./decision.ts";
import { EXECUTABLE, LINK, obstacles, progress } from "./presence.ts";
import { isIgnoreFile } from "./rules.ts";

type Write = Difference & Entry;

/** Carries a decision out, and gives the paths that it left alone because they changed meanwhile. */
export async function apply(
	store: Store,
	from: string,
	to: string,
	{ steps, removed }: Decision,
): Promise<Set<string>> {
	const writer = new Writer(store, readModes(store, to));
	if (steps.length > 0) addModes(store, from, modesOf(new Disk(store.root), steps));
	// Listed first, so that whichever restore comes after a kill can clear the draft and the empty folders away.
	const folders = new Set([...steps.map(({ path }) => path), ...removed].map(folderOf));
	writeWhole(store.dir, `restores/${writer.draftName}`, [...folders].join("\0"));
	const journals = fs.readdirSync(join(store.dir, "restores"));
	const visited = journals.flatMap((name) => removeDrafts(store, name));
	try {
		for (const phase of phases(steps)) {
			for (const [position, step] of phase.entries()) {
				if (position % 200 === 199) await setImmediate();
				store.signal.throwIfAborted();
				if (!step.after) writer.remove(step);
			}
			const writes = phase.flatMap((step) => (step.after ? { ...step, ...step.after } : []));
			await pourBlobs(store, writes, (write) => writer.open(write));
		}
	} catch (error) {
		writer.close();
		removeDrafts(store, writer.draftName);
		throw error;
	}
	// Last, so that a folder which only changes its files keeps its permissions.
	removeEmpty(store, visited);
	for (const name of journals) fs.rmSync(join(store.dir, "restores", name), { force: true });
	return writer.overtaken;
}

/**
 * The .gitignore files go first, with what is in their way. Half of them may ignore what neither tree does,
 * and a file that was rewritten by then would be out of reach for an undo.
 */
function phases(steps: readonly Difference[]): Difference[][] {
	const folders = new Set(steps.flatMap(({ path, after }) => (after && isIgnoreFile(path) ? parents(path) : [])));
	const isEarly = ({ path }: Difference) => folders.has(path) || [path, ...parents(path)].some(isIgnoreFile);
	return [steps.filter(isEarly), steps.filter((step) => !isEarly(step))];
}

/** Looks at each path once more just before it changes it. */
class Writer {
	readonly draftName = `.waymark-${randomUUID()}.tmp`;
	readonly overtaken = new Set<string>();
	readonly #root: string;
	readonly #modes: Modes;
	#fd: number | undefined;

	constructor(store: Store, modes: Modes) {
		this.#root = store.root;
		this.#modes = modes;
	}

	remove(step: Difference): void {
		const disk = new Disk(this.#root);
		const now = progress(disk, step);
		if (now === "due") fs.unlinkSync(disk.at(step.path));
		if (now === "changed") this.overtaken.add(step.path);
	}

	open(write: Write): Sink {
		const disk = new Disk(this.#root);
		if (!obstacles(disk, write.path).next().done) {
			this.overtaken.add(write.path);
			return { write: () => {}, end: () => {} };
		}
		const folder = folderOf(write.path);
		if (folder && !disk.isFolder(folder.slice(0, -1))) fs.mkdirSync(disk.at(folder), { recursive: true });
		const draft = disk.at(folder + this.draftName);
		if (write.mode === LINK) {
			return collect((target) => {
				fs.symlinkSync(target, draft);
				this.#publish(write, draft);
			});
		}
		const stats = disk.stats(write.path);
		const old = stats?.isFile() ? stats : undefined;
		const mode = permissions(write.mode === EXECUTABLE, old?.mode, this.#modes.get(write.path));
		const fd = fs.openSync(draft, "wx", mode === undefined ? (write.mode === EXECUTABLE ? 0o777 : 0o666) : 0o600);
		this.#fd = fd;
		return {
			write: (chunk) => fs.writeFileSync(fd, chunk),
			end: () => {
				if (old) keepOwner(fd, old);
				if (mode !== undefined) fs.fchmodSync(fd, mode);
				this.close();
				this.#publish(write, draft);
			},
		};
	}

	close(): void {
		if (this.#fd !== undefined) fs.closeSync(this.#fd);
		this.#fd = undefined;
	}

	#publish(write: Write, draft: Buffer): void {
		const disk = new Disk(this.#root);
		if (progress(disk, write) === "changed") {
			this.overtaken.add(write.path);
			fs.unlinkSync(draft);
			return;
		}
		if (disk.isFolder(write.path)) removeFolders(disk, write.path);
		fs.renameSync(draft, disk.at(write.path));
	}
}

/** Undefined for a new file, which gets what the umask allows. */
function permissions(
	isExecutable: boolean,
	present: number | undefined,
	saved: number | undefined,
): number | undefined {
	const fits = (mode: number) => Boolean(mode & 0o100) === isExecutable;
	const mode = present !== undefined && fits(present) ? present : (saved ?? present);
	if (mode === undefined) return undefined;
	// The saved bits serve only while nobody has changed the others.
	const base = present !== undefined && (present ^ mode) & 0o666 ? present : mode;
	if (fits(base)) return base & 0o7777;
	return (isExecutable ? base | 0o100 | ((base & 0o044) >> 2) : base & ~0o111) & 0o7777;
}

function keepOwner(fd: number, { uid, gid }: fs.Stats): void {
	try {
		fs.fchownSync(fd, uid, gid);
	} catch {
		// Only root may give a file away.
	}
}

function modesOf(disk: Disk, steps: readonly Difference[]): Modes {
	const modes: Modes = new Map();
	for (const { path, before, after } of steps) {
		const stats = before && before.mode !== after?.mode ? disk.stats(path) : undefined;
		if (stats?.isFile()) modes.set(path, stats.mode);
	}
	return modes;
}

/** With its closing slash, and empty for the root. */
const folderOf = (path: string): string => path.slice(0, path.lastIndexOf("/") + 1);

/** Gives the folders that the restore with this draft name set out to change. */
function removeDrafts(store: Store, name: string): string[] {
	const disk = new Disk(store.root);
	const folders = fs.readFileSync(join(store.dir, "restores", name), "utf8").split("\0");
	for (const folder of folders) if (disk.stats(folder + name)) fs.unlinkSync(disk.at(folder + name));
	return folders;
}

/** Throws on meeting a file. */
function removeFolders(disk: Disk, folder: string): void {
	for (const name of fs.readdirSync(disk.at(folder), "latin1")) {
		if (disk.isFolder(`${folder}/${name}`)) removeFolders(disk, `${folder}/${name}`);
	}
	fs.rmdirSync(disk.at(folder));
}

function removeEmpty(store: Store, folders: readonly string[]): void {
	const disk = new Disk(store.root);
	const cwd = toRaw(slashed(store.root, store.cwd));
	for (const folder of [...new Set(folders.flatMap(parents))].sort((a, b) => b.length - a.length)) {
		try {
			if (folder !== cwd && disk.isFolder(folder)) fs.rmdirSync(disk.at(folder));
		} catch {
			// Not empty.
		}
	}
}
