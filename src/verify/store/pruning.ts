import { randomUUID } from "node:crypto";
import { statSync, utimesSync, writeFileSync } from "node:fs";
import { readdir, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { git } from "./git.ts";
import { inStore, type Store, writeWhole } from "./store.ts";

const DAY_MS = 86_400_000;
/** A checkpoint lasts this long after it was last taken, and a store this long after it was last used. */
const KEPT_DAYS = 30;

/** An index names the blobs of its last tree, so it is dropped well before that tree can be pruned. */
export const isTooOldToTrust = (keptAtMs: number): boolean => Date.now() - keptAtMs > (KEPT_DAYS - 2) * DAY_MS;

/** A ref holds the tree's objects, and its modification time says when the tree was last taken. */
export function keep(store: Store, tree: string): void {
	const now = new Date();
	utimesSync(join(store.dir, "root"), now, now);
	try {
		utimesSync(join(store.dir, "refs", "taken", tree), now, now);
	} catch {
		writeWhole(store.dir, `refs/taken/${tree}`, `${tree}\n`);
	}
}

/** Does nothing if any process has pruned this store within a day. */
export async function pruneIfDue(store: Store): Promise<void> {
	const marker = join(store.dir, "pruned");
	if (Date.now() - (statSync(marker, { throwIfNoEntry: false })?.mtimeMs ?? 0) < DAY_MS) return;
	writeFileSync(marker, new Date().toISOString());
	await Promise.all([pruneCheckpoints(store), pruneStores(dirname(store.dir))]);
}

async function pruneCheckpoints(store: Store): Promise<void> {
	let hasGarbage = false;
	for (const tree of await readdir(join(store.dir, "refs", "taken"))) {
		if (!(await hasExpired(join(store.dir, "refs", "taken", tree)))) continue;
		for (const folder of ["refs/taken", "notes", "modes"]) await rm(join(store.dir, folder, tree), { force: true });
		hasGarbage = true;
	}
	// git touches an object that is stored again, so the expiry spares what another process is taking right now.
	if (hasGarbage) await git(["prune", `--expire=${KEPT_DAYS}.days.ago`], inStore(store));
}

/** A missing workspace is no reason to hurry: it may be on a drive that is not mounted. */
async function pruneStores(folder: string): Promise<void> {
	for (const name of await readdir(folder)) {
		const dir = join(folder, name);
		if (name.startsWith("deleted-")) await rm(dir, { recursive: true, force: true });
		else if (/^[0-9a-f]{16}$/.test(name) && (await hasExpired(join(dir, "root")))) {
			// Moved first, so that nobody opens half a store.
			const doomed = join(folder, `deleted-${randomUUID()}`);
			await rename(dir, doomed);
			await rm(doomed, { recursive: true, force: true });
		}
	}
}

function hasExpired(file: string): Promise<boolean> {
	return stat(file).then(
		({ mtimeMs }) => Date.now() - mtimeMs > KEPT_DAYS * DAY_MS,
		() => false,
	);
}
