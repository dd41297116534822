import { setImmediate } from "node:timers/promises";
import { isInPiFolder } from "../../pi-folders.ts";
import { Disk, DRAFT, ignoreFilesAbove, parents, slashed } from "../store/disk.ts";
import { fromRaw, git, splitPaths, toRaw } from "../store/git.ts";
import { readNote } from "../store/notes.ts";
import { asUser, type Store } from "../store/store.ts";
import { type Difference, differences } from "../store/trees.ts";
import { hasObjects } from "./blobs.ts";
import { obstacles, type Progress, progress } from "./presence.ts";
import { ignoreJudge, isIgnoreFile, type Rules, rulesOf } from "./rules.ts";

export type Why = "ignored" | "nested" | "changed";

export interface Decision {
	steps: Difference[];
	/** Gone already, perhaps by a restore that was killed before it removed their folders. */
	removed: string[];
	kept: Map<string, Why>;
}

interface Candidate extends Difference {
	progress: Progress;
	obstacles: string[];
}

/** Which differences a restore may undo. It only reads, and decides alike however far an earlier call has come. */
export async function decide(store: Store, from: string, to: string): Promise<Decision> {
	const [all, { tracked, submodules }] = await Promise.all([storedDifferences(store, from, to), userIndex(store)]);
	const disk = new Disk(store.root);
	const note = readNote(store, to);
	const repositories = new Set([...note.nested, ...submodules]);
	const isRepository = (folder: string) => disk.stats(`${folder}/.git`) !== undefined;
	const repositoryOf = (path: string) =>
		parents(path).find((folder) => repositories.has(folder) || isRepository(folder)) ??
		(isRepository(path) ? path : undefined);

	const nested = new Set<string>();
	const own = all.filter(({ path }) => {
		const repository = repositoryOf(path);
		if (repository !== undefined) nested.add(repository);
		return repository === undefined;
	});
	const candidates = await inspect(store, disk, own);
	const byPath = new Map(candidates.map((candidate) => [candidate.path, candidate]));
	const changesRules = candidates.some(({ path }) => isIgnoreFile(path));
	const others = changesRules ? await untracked(store, disk, from) : [];
	const bystanders = others.filter((path) => !byPath.has(path));
	const folders = bystanders.filter((path) => disk.isFolder(path));
	const paths = [...new Set([...byPath.keys(), ...candidates.flatMap((each) => each.obstacles), ...bystanders])];

	const files = ignoreFilesAbove(paths);
	const onDisk = disk.texts(files);
	const [judge, rulesThen, rulesFrom] = await Promise.all([
		ignoreJudge(store, paths, folders),
		rulesOf(store, to, files),
		changesRules ? rulesOf(store, from, files) : onDisk,
	]);
	const diskWith = (rules: Rules, isReplaced: (candidate: Candidate) => boolean): Rules => {
		const mixed = new Map(onDisk);
		for (const { path } of candidates.filter((each) => files.has(each.path) && isReplaced(each))) {
			const text = rules.get(path);
			if (text === undefined) mixed.delete(path);
			else mixed.set(path, text);
		}
		return mixed;
	};
	// A .gitignore that an earlier call has rewritten still protects what it did before.
	const ignoredNow = await judge(diskWith(rulesFrom, (each) => each.progress === "done"));
	const ignoredThen = await judge(rulesThen);
	const missingThen = new Set(note.missing);
	let ignoredAfter = ignoredThen;
	const isIgnored = (path: string): boolean => {
		if (isInPiFolder(`${path}/`)) return true;
		if (!tracked.has(path)) return ignoredNow.has(path) || ignoredThen.has(path) || ignoredAfter.has(path);
		// Tracked now is not tracked then: a step may have staged the .env that it stopped ignoring.
		return ignoredThen.has(path) && !byPath.get(path)?.after && !missingThen.has(path);
	};

	const kept = new Map<string, Why>();
	const whyKept = (candidate: Candidate): Why | undefined => {
		if (isIgnored(candidate.path)) return "ignored";
		if (candidate.progress === "changed") return "changed";
		const obstacle = candidate.obstacles.find((path) => !byPath.has(path) || kept.has(path));
		if (obstacle === undefined) return undefined;
		return repositoryOf(obstacle) !== undefined ? "nested" : isIgnored(obstacle) ? "ignored" : "changed";
	};
	// A kept .gitignore leaves rules that neither tree had. What those ignore could not be undone, so it stays too.
	for (let isSettled = false; !isSettled; ) {
		const { size } = kept;
		for (const candidate of candidates) {
			const why = whyKept(candidate);
			if (why) kept.set(candidate.path, why);
		}
		const ignored = await judge(diskWith(rulesThen, ({ path }) => !kept.has(path)));
		isSettled = kept.size === size && [...ignored].every((path) => ignoredAfter.has(path));
		ignoredAfter = ignored;
	}

	const allowed = candidates.filter(({ path }) => !kept.has(path));
	// These are in neither tree, and will show in the next one.
	for (const path of bystanders) {
		if (ignoredNow.has(path) && !ignoredAfter.has(path)) kept.set(path, "ignored");
	}
	for (const path of nested) kept.set(path, "nested");
	return {
		steps: allowed.filter((each) => each.progress === "due"),
		removed: allowed.filter((each) => each.progress === "done" && !each.after).map(({ path }) => path),
		kept,
	};
}

/** The blobs of `from` count as well: without them the restore could not be undone. */
async function storedDifferences(store: Store, from: string, to: string): Promise<Difference[]> {
	const gone = (tree: string, cause?: unknown) =>
		new Error(`Nothing was restored: checkpoint ${tree} is no longer whole in the store.`, { cause });
	const all = await differences(store, from, to).catch(async (error: unknown) => {
		throw gone((await hasObjects(store, [to])) ? `${from} or ${to}` : to, error);
	});
	const [hasFrom, hasTo] = await Promise.all([
		hasObjects(
			store,
			all.flatMap(({ before }) => before?.id ?? []),
		),
		hasObjects(
			store,
			all.flatMap(({ after }) => after?.id ?? []),
		),
	]);
	if (!hasFrom || !hasTo) throw gone(hasTo ? from : to);
	return all;
}

async function inspect(store: Store, disk: Disk, own: readonly Difference[]): Promise<Candidate[]> {
	const removals = new Set(own.filter(({ after }) => !after).map(({ path }) => path));
	// Where names ignore case, "Readme" in one tree and "README" in the other are one file, which goes and comes back.
	const fold = (path: string) => fromRaw(path).normalize().toLowerCase();
	const spellings = new Map([...removals].map((path) => [fold(path), path]));
	const cwd = `${toRaw(slashed(store.root, store.cwd))}/`;
	const candidates: Candidate[] = [];
	for (const difference of own) {
		if (candidates.length % 200 === 199) await setImmediate();
		const { path, before, after } = difference;
		const candidate: Candidate = { ...difference, progress: progress(disk, difference), obstacles: [] };
		candidates.push(candidate);
		if (!after) continue;
		const twin = before ? undefined : spellings.get(fold(path));
		if (twin !== undefined && isSameFile(disk, twin, path)) {
			candidate.progress = "due";
			candidate.obstacles.push(twin);
		} else if (cwd.startsWith(`${path}/`)) candidate.progress = "changed";
		else if (candidate.progress === "due") {
			for (const obstacle of obstacles(disk, path)) {
				candidate.obstacles.push(obstacle);
				if (!removals.has(obstacle)) break;
			}
		}
	}
	return candidates;
}

function isSameFile(disk: Disk, a: string, b: string): boolean {
	const stats = disk.stats(a);
	return stats !== undefined && !stats.isDirectory() && stats.ino === disk.stats(b)?.ino;
}

async function userIndex(store: Store): Promise<{ tracked: Set<string>; submodules: string[] }> {
	// Each is "mode id stage<tab>path".
	const lines = store.isWorkTree ? splitPaths(await git(["ls-files", "-z", "--stage"], asUser(store))) : [];
	const pathOf = (line: string) => line.slice(line.indexOf("\t") + 1);
	return {
		tracked: new Set(lines.map(pathOf)),
		submodules: lines.filter((line) => line.startsWith("160000")).map(pathOf),
	};
}

/** Ignored or not, since an earlier call may have changed the rules. An ignored folder is one path. */
async function untracked(store: Store, disk: Disk, present: string): Promise<string[]> {
	// --directory overlooks a folder that stands where a tracked file was.
	const brief = readNote(store, present).missing.some((path) => disk.isFolder(path)) ? [] : ["--directory"];
	const list = (...options: string[]) =>
		git(["ls-files", "-z", "--others", "--exclude-standard", ...options], asUser(store)).then(splitPaths);
	const paths = (await Promise.all([list(), list("--ignored", ...brief)]))
		.flat()
		.map((path) => path.replace(/\/$/, ""));
	return paths.filter((path) => !isInPiFolder(`${path}/`) && !DRAFT.test(path));
}
