import { wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { plainText } from "../text.ts";
import { detailsOf, type Paragraph } from "./browser-details.ts";
import { overview } from "./browser-overview.ts";
import { heading, itemLine, type Line, type Size, windowStart } from "./paint.ts";
import { brief, type Item, type Outline, outlineOf } from "./plan-text.ts";
import type { Scene } from "./scene.ts";

/** A line of text, or as much of one as is cheap to wrap. */
const PIECE = /[^\n]{1,4000}\n?|\n/gu;

/** Where the user is. The selection is by id, so that it stays put when tasks are added. */
export interface Place {
	/** Absent for the first row, which stands for the whole plan. */
	readonly selected?: Pick<Item, "kind" | "id"> | undefined;
	/** How far the details are scrolled. Absent in the list. */
	readonly scroll?: number | undefined;
}

export interface Page {
	readonly lines: Line[];
	/** As asked for, but within bounds. */
	readonly place: Place;
	/** The rows that scroll. */
	readonly pageRows: number;
	readonly position: string;
}

export function browserPage(scene: Scene, place: Place, size: Size): Page {
	const outline = outlineOf(scene.state);
	const at = indexOf(outline, place);
	if (place.scroll === undefined) return listPage(scene, outline, at, size);
	const item = outline.items[at];
	const isProgram = scene.state.execution.context.plan.kind === "program";
	const noun = item?.kind === "phase" ? "Phase" : isProgram ? "Step" : "Task";
	const title: Line = { text: item ? `${noun} ${item.id}` : wholeName(scene), tone: "accent" };
	const pageRows = Math.max(1, size.rows - 1);
	const body = wrapUpTo(detailsOf(scene.state, item), size.columns, Math.max(0, place.scroll) + pageRows + 1);
	const scroll = Math.max(0, Math.min(place.scroll, body.length - pageRows));
	return {
		lines: [title, ...body.slice(scroll, scroll + pageRows)],
		place: { selected: item, scroll },
		pageRows,
		position: body.length > scroll + pageRows ? "more below" : scroll > 0 ? "end" : "",
	};
}

export function moveBy(scene: Scene, place: Place, rows: number): Place {
	if (place.scroll !== undefined) return { ...place, scroll: Math.max(0, place.scroll + rows) };
	const outline = outlineOf(scene.state);
	return { selected: outline.items[Math.min(indexOf(outline, place) + rows, outline.items.length - 1)] };
}

function indexOf({ items }: Outline, { selected }: Place): number {
	return items.findIndex(({ kind, id }) => kind === selected?.kind && id === selected.id);
}

function wholeName({ state }: Scene): string {
	return state.execution.context.plan.contract ? "Goal and contract" : "The whole plan";
}

function listPage(scene: Scene, outline: Outline, at: number, { columns, rows }: Size): Page {
	const top = heading(scene, brief(scene.state.execution.context.plan.objective), outline, columns);
	const entries = [undefined, ...outline.items];
	const forList = Math.min(entries.length, Math.max(3, Math.floor(rows / 3)));
	const summary = overview(scene, { columns, rows: Math.max(0, rows - top.length - forList - 1) });
	const above: Line[] = [...top, ...summary, { text: "", tone: "text" }];
	const pageRows = Math.max(1, rows - above.length);
	const start = windowStart(entries.length, at + 1, pageRows);
	const list = entries.slice(start, start + pageRows).map((item, offset): Line => {
		const { text, tone }: Line = item ? itemLine(item) : { text: wholeName(scene), tone: "text" };
		return start + offset === at + 1 ? { text: `→ ${text}`, tone: "accent" } : { text: `  ${text}`, tone };
	});
	const position = entries.length > pageRows ? `${at + 2}/${entries.length}` : "";
	return { lines: [...above, ...list], place: { selected: outline.items[at] }, pageRows, position };
}

/** Stops once it has `count` lines, so that a long text costs only what is read of it. */
function wrapUpTo(paragraphs: readonly Paragraph[], columns: number, count: number): Line[] {
	const lines: Line[] = [];
	for (const { text, tone, indent = 0 } of paragraphs) {
		for (const [piece] of (text || "\n").matchAll(PIECE)) {
			if (lines.length >= count) return lines;
			const parts = wrapTextWithAnsi(plainText(piece).trimEnd(), Math.max(2, columns - indent));
			lines.push(...parts.map((part) => ({ text: " ".repeat(indent) + part, tone })));
		}
	}
	return lines;
}
