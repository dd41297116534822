import { git, splitPaths } from "./git.ts";
import { inStore, type Store } from "./store.ts";

/** A file or link as a tree holds it. */
export interface Entry {
	mode: string;
	id: string;
}

export interface Difference {
	/** Raw, and relative to the root. */
	path: string;
	before: Entry | undefined;
	after: Entry | undefined;
}

export async function differences(store: Store, from: string, to: string): Promise<Difference[]> {
	// Each is ":mode mode id id status", and then its path.
	const fields = splitPaths(await git(["diff-tree", "-r", "-z", from, to, "--"], inStore(store)));
	const entry = (mode = "", id = "") => (mode === "000000" ? undefined : { mode, id });
	return Array.from({ length: fields.length / 2 }, (_, n) => {
		const [modeBefore, modeAfter, idBefore, idAfter] = (fields[2 * n] ?? "").slice(1).split(" ");
		return { path: fields[2 * n + 1] ?? "", before: entry(modeBefore, idBefore), after: entry(modeAfter, idAfter) };
	});
}
