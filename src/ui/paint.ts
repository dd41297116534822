import type { Theme, ThemeColor } from "@earendil-works/pi-coding-agent";
import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import type { TaskStatus } from "../../machines/plan.ts";
import { plainText } from "../text.ts";
import { type Item, itemLabel, type Outline, tally } from "./plan-text.ts";
import type { Scene } from "./scene.ts";

const MIN_NAME_COLUMNS = 14;

export interface Line {
	readonly text: string;
	readonly tone: ThemeColor;
}

export interface Size {
	readonly columns: number;
	readonly rows: number;
}

export const TONES: Record<TaskStatus, ThemeColor> = {
	pending: "muted",
	in_progress: "text",
	done: "success",
	blocked: "warning",
	failed: "error",
	skipped: "dim",
};

/** Every line passes through here on its way to the terminal. */
export function paint(lines: readonly Line[], width: number, theme: Pick<Theme, "fg">): string[] {
	return lines.map(({ text, tone }) => theme.fg(tone, cut(` ${text}`, width)));
}

/** pi-tui resets the style around its ellipsis, so that is stripped again. */
function cut(text: string, columns: number): string {
	return plainText(truncateToWidth(plainText(text), columns, "…"));
}

/** Ends with an ellipsis if it takes more than `rows`. */
export function wrap({ text, tone }: Line, { columns, rows }: Size): Line[] {
	if (rows < 1) return [];
	const parts = wrapTextWithAnsi(text, Math.max(2, columns));
	const kept = parts.length > rows ? [...parts.slice(0, rows - 1), cut(`${parts[rows - 1]}…`, columns)] : parts;
	return kept.map((part) => ({ text: part, tone }));
}

export function itemLine(item: Item): Line {
	const indent = item.kind === "step" && item.task?.phase !== undefined ? "  " : "";
	return { text: indent + itemLabel(item), tone: TONES[item.status] };
}

/** The name is cut before the figures are. Where both cannot share a line, the figures get their own. */
export function heading(scene: Scene, name: string, outline: Outline | undefined, columns: number): Line[] {
	const { planning, execution } = scene.state;
	const isPaused = planning.matches("paused") || execution.matches("paused");
	const isDone = !planning.hasTag("open") && execution.matches({ closed: "done" });
	const tone = isPaused ? "warning" : isDone ? "success" : "accent";
	const join = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(" · ");
	const { steps = [], phases = [] } = outline ?? {};
	const progress = steps.length > 0 && tally(steps);
	const figures = join(progress, scene.spend);
	const inFull = phases.length > 0 ? join(`${tally(phases)} phases`, `${progress} tasks`, scene.spend) : figures;
	const lead = join(scene.stage, inFull);
	if (visibleWidth(lead) + MIN_NAME_COLUMNS <= columns) return [{ text: join(lead, name), tone }];
	return [join(scene.stage, name), inFull.length <= columns ? inFull : figures].map((text) => ({ text, tone }));
}

/** Where a view of `rows` starts, to have `focus` in its middle. */
export function windowStart(length: number, focus: number, rows: number): number {
	return Math.max(0, Math.min(focus - Math.floor((rows - 1) / 2), length - rows));
}
