import { visibleWidth } from "@earendil-works/pi-tui";
import type { Draft } from "../../machines/schemas.ts";
import type { Host } from "../host/host.ts";
import { lines, listOrNone } from "../text.ts";
import { counted, formatOutline, formatTerms } from "./format.ts";

/** The choices, the widget and pi's footer. */
const ROWS_AROUND_DIALOG = 20;
const PADDING = 2;

/** A terminal dialog cannot scroll, so a text too tall for it goes into the transcript above. */
export function fitDialog(host: Host, heading: string | undefined, body: readonly string[], digest = ""): string {
	const { columns, rows } = process.stdout;
	const height = lines(...body)
		.split("\n")
		.reduce((sum, line) => sum + Math.ceil((visibleWidth(line) + PADDING) / columns), 0);
	if (host.ctx.mode !== "tui" || height <= rows - ROWS_AROUND_DIALOG) return lines(heading, ...body);
	host.tell(lines(heading, ...body));
	return lines(heading, `The details are listed above. ${digest}`.trim());
}

export function previewSteps(
	host: Host,
	heading: string | undefined,
	{ outline, terms }: Pick<Draft, "outline" | "terms">,
): string {
	const tools = new Set(outline.flatMap((step) => step.tools));
	return fitDialog(
		host,
		heading,
		[...formatOutline(outline), ...formatTerms(outline, terms)],
		`${counted(outline.length, "step")} and ${counted(terms.checks.length, "check")}, with these tools: ${listOrNone([...tools])}`,
	);
}
