import type { EntryRenderOptions, Theme } from "@earendil-works/pi-coding-agent";
import { type Component, Text } from "@earendil-works/pi-tui";
import { lines, plainText } from "../../text.ts";

export interface Drawing {
	readonly rows: readonly string[];
	readonly columns: number;
	/** What it leaves out. */
	readonly note: string;
}

export interface GraphEntry {
	readonly title: string;
	/** Best and widest first. */
	readonly drawings: readonly Drawing[];
	/** Absent if it is too long for a transcript. */
	readonly source?: string;
}

const PADDING = 1;
const STROKES = /[\u2500-\u257f▲▼◀◄►]+/g;

/** The best drawing that fits, and the Mermaid source when the transcript is expanded. */
export function graphView(
	{ title, drawings, source }: GraphEntry,
	options: EntryRenderOptions,
	theme: Theme,
): Component {
	const text = new Text("", PADDING, 0);
	let laidOutFor: number | undefined;
	const layOut = (width: number): string => {
		const drawing = drawings.find(({ columns }) => columns <= width - 2 * PADDING);
		const needed = (drawings.at(-1)?.columns ?? 0) + 2 * PADDING;
		const hint = source
			? !options.expanded && `${options.keyText("app.tools.expand")} shows the Mermaid source.`
			: "In print mode, this command gives the whole Mermaid source.";
		const misfit = drawings.length > 0 ? `Drawing it takes ${needed} columns.` : "It is too large to draw.";
		return lines(
			theme.bold(plainText(title)),
			drawing && plainText(drawing.rows.join("\n")).replace(STROKES, (strokes) => theme.fg("dim", strokes)),
			theme.fg("muted", plainText([drawing?.note ?? misfit, hint].filter(Boolean).join(" "))),
			options.expanded && source && plainText(source),
		).trimEnd();
	};
	return {
		render: (width) => {
			if (width !== laidOutFor) text.setText(layOut(width));
			laidOutFor = width;
			return text.render(width);
		},
		invalidate: () => {
			laidOutFor = undefined;
		},
	};
}
