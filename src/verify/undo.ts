import type { Restore } from "../../machines/schemas.ts";
import type { Host } from "../host/host.ts";
import { eventsOf } from "../host/journal.ts";
import type { Site } from "../host/services.ts";
import { clip, lines, visible } from "../text.ts";
import type { RestorePlan } from "./restore/restore.ts";

const MAX_LISTED = 200;
const WHY_KEPT = {
	ignored: "git ignores it, or did then",
	nested: "a nested repository, which undo does not cover",
	changed: "it changed during the restore",
};

/** Carries out the restore that the journal says has begun. Doing so again after a kill is safe. */
export async function finishRestore({ host, workspace }: Site): Promise<RestorePlan | undefined> {
	const { undo } = host.state;
	if (!undo.matches("restoring") || !undo.context.last) return undefined;
	try {
		return await workspace.checkpoints.restore(undo.context.last.from, undo.context.last.to);
	} finally {
		// One that cannot be finished must not hold up every plan. It can still be undone.
		host.dispatch({ type: "endRestore" });
	}
}

export function touchedBy({ write, remove }: RestorePlan): number {
	return write.length + remove.length;
}

export function listRestore(plan: RestorePlan): string[] {
	const all = [...plan.write.map((path) => `restore ${path}`), ...plan.remove.map((path) => `delete ${path}`)];
	const more = all.length - MAX_LISTED;
	return [...all.slice(0, MAX_LISTED).map(visible), ...(more > 0 ? [`and ${more} more`] : []), ...listKept(plan)];
}

export function describeRestored(plan: RestorePlan): string {
	const did = (verb: string, paths: readonly string[]): string | false =>
		paths.length > 0 &&
		`${verb} ${paths.length === 1 ? "1 file" : `${paths.length} files`}: ${clip(visible(paths.join(", ")), 300)}`;
	return lines(
		did("Put back", plan.write),
		did("Deleted", plan.remove),
		touchedBy(plan) === 0 && "No file had to change.",
		...listKept(plan),
	);
}

function listKept({ kept }: RestorePlan): string[] {
	return kept.slice(0, MAX_LISTED).map(({ path, why }) => `leave ${visible(path)} (${WHY_KEPT[why]})`);
}

/** Every present that a restore in this session has saved, on any branch, oldest first. */
export function savedStates({ ctx }: Host): Restore[] {
	const events = ctx.sessionManager.getEntries().flatMap(eventsOf);
	return events.flatMap((event) => (event.type === "restore.began" ? [event.restore] : []));
}

/** By number, so that it still works after later restores. */
export function howToUndo(host: Host): string {
	return `Undo this with /waymark rewind --undo ${savedStates(host).length}`;
}
