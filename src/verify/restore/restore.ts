import { shown } from "../store/disk.ts";
import type { Store } from "../store/store.ts";
import { apply } from "./apply.ts";
import { type Decision, decide, type Why } from "./decision.ts";

/** Paths are relative to cwd, with forward slashes. One that is kept may be a folder, and stands for all it holds. */
export interface RestorePlan {
	write: string[];
	remove: string[];
	kept: { path: string; why: Why }[];
}

export async function planRestore(store: Store, from: string, to: string): Promise<RestorePlan> {
	return describe(store, await decide(store, from, to));
}

export async function restore(store: Store, from: string, to: string): Promise<RestorePlan> {
	const decision = await decide(store, from, to);
	const overtaken = await apply(store, from, to, decision);
	for (const path of overtaken) decision.kept.set(path, "changed");
	return describe(store, { ...decision, steps: decision.steps.filter(({ path }) => !overtaken.has(path)) });
}

function describe(store: Store, { steps, kept }: Decision): RestorePlan {
	return {
		write: steps.filter(({ after }) => after).map(({ path }) => shown(store, path)),
		remove: steps.filter(({ after }) => !after).map(({ path }) => shown(store, path)),
		kept: [...kept].sort(([a], [b]) => (a < b ? -1 : 1)).map(([path, why]) => ({ path: shown(store, path), why })),
	};
}
