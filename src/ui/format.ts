import type { TaskStatus } from "../../machines/plan.ts";
import type { OutlineStep } from "../../machines/schemas.ts";
import type { Spend } from "../host/ledger.ts";
import { listOrNone, oneLine } from "../text.ts";

export const STATUS_MARKS: Record<TaskStatus, string> = {
	pending: "○",
	in_progress: "▶",
	done: "✓",
	blocked: "!",
	failed: "✗",
	skipped: "–",
};

function formatDuration(milliseconds: number): string {
	const seconds = Math.floor(milliseconds / 1000);
	const minutes = Math.floor(seconds / 60);
	if (minutes === 0) return `${seconds}s`;
	return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** A model with no price still uses tokens, so those show instead. */
export function formatSpend({ dollars, tokens, milliseconds }: Spend): string {
	const cost =
		dollars === 0 && tokens > 0 ? `${tokens} tokens` : `$${dollars.toFixed(dollars > 0 && dollars < 0.1 ? 4 : 2)}`;
	return `${formatDuration(milliseconds)} · ${cost}`;
}

/** Each step with its executor, tools and skills, as the user approves it. */
export function formatOutline(outline: readonly OutlineStep[]): string[] {
	return outline.map(({ title, executor, tools, skills }, index) => {
		const access = executor === "pi" ? `pi: ${listOrNone(tools)}` : "dml: no tools";
		return oneLine(`${index + 1}. ${title} [${access}${skills.length > 0 ? `; skills: ${skills.join(", ")}` : ""}]`);
	});
}
