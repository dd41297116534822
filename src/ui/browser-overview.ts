import { frontier, listIds } from "../../machines/graph.ts";
import { currentPause, type State } from "../../machines/state.ts";
import { oneLine } from "../text.ts";
import { type Line, type Size, wrap } from "./paint.ts";
import { brief, describeLastAudit, describeMove } from "./plan-text.ts";
import type { Scene } from "./scene.ts";

/** What stands above the list. The parts share the rows; the plan's details have the texts in full. */
export function overview({ state, activity }: Scene, size: Size): Line[] {
	const { plan } = state.execution.context;
	const pause = currentPause(state)?.detail;
	const move = describeMove(state);
	const audit = describeLastAudit(plan);
	const toReview = plan.contract?.userReviewItems.slice(0, size.rows).map(brief).join(" • ");
	const description = oneLine(plan.description.slice(0, size.columns * size.rows + 1).toWellFormed());
	const candidates: (Line | "" | undefined)[] = [
		description && { text: description, tone: "muted" },
		pause && { text: brief(pause), tone: "warning" },
		move && { text: `Next: ${move}${activity ? ` (${brief(activity)})` : ""}`, tone: "text" },
		...describeFrontier(state),
		audit && { text: audit, tone: "text" },
		toReview && { text: `For you to review: ${toReview}`, tone: "muted" },
	];
	const parts = candidates.flatMap((line) => (line ? [{ line, needs: wrap(line, size).length, rows: 0 }] : []));
	let left = size.rows;
	for (let round = 0; round < size.rows; round++) {
		for (const part of parts) {
			if (left === 0 || part.rows === part.needs) continue;
			part.rows++;
			left--;
		}
	}
	return parts.flatMap(({ line, rows }) => wrap(line, { ...size, rows }));
}

/** The open tasks of the current phase. */
export function describeFrontier({ execution }: State): Line[] {
	const { plan } = execution.context;
	if (plan.kind === "program" || !execution.hasTag("open")) return [];
	const { ready, waiting, blocked } = frontier(plan);
	const reason = blocked.length === 1 ? ` (${brief(blocked[0]?.summary ?? "")})` : "";
	const lines: (Line | false)[] = [
		ready.length > 0 && { text: `Ready: ${someIds(ready)}`, tone: "muted" },
		waiting.length > 0 && { text: `Waiting: ${someIds(waiting)}`, tone: "muted" },
		blocked.length > 0 && { text: `Blocked: ${someIds(blocked)}${reason}`, tone: "warning" },
	];
	return lines.filter((line) => line !== false);
}

function someIds(tasks: readonly { readonly id: number }[]): string {
	const shown = tasks.slice(0, 4);
	return listIds(shown) + (tasks.length > shown.length ? ` and ${tasks.length - shown.length} more` : "");
}
