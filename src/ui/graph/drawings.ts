import { render } from "lovely-mermaid";
import { headline } from "../../text.ts";
import { chartOf, foldedChartOf } from "./chart.ts";
import { type Chart, toMermaid } from "./mermaid.ts";
import type { PlanGraph } from "./plan.ts";
import type { Drawing, GraphEntry } from "./view.ts";

const MAX_COLUMNS = 240;
const MAX_ROWS = 200;
/** More than this would not fit the rows and columns above, and take long to lay out. */
const MAX_BOXES = 100;
const MAX_SOURCE_LINES = 400;

/**
 * pi draws Mermaid only in messages that the model sees, so this calls the renderer that pi uses. The drawings are
 * stored, each narrower than the last, so that the transcript follows the terminal's width without loading it.
 */
export function drawGraph(graph: PlanGraph): GraphEntry {
	const whole = chartOf(graph, true);
	const folded = `${graph.phases.length > 0 ? "Tasks are left out" : "Only some steps are drawn"} to fit.`;
	const choices: [Chart, string][] = [
		[whole, ""],
		[chartOf(graph, false), "Checks are left out to fit."],
		[foldedChartOf(graph), folded],
	];
	const drawings: Drawing[] = [];
	for (const [chart, note] of choices.filter(([{ boxes }]) => boxes.length <= MAX_BOXES)) {
		for (const direction of ["TD", "LR"] as const) {
			const art = render(toMermaid(chart, direction));
			const room = drawings.at(-1)?.columns ?? MAX_COLUMNS;
			if (!art || art.warnings.length > 0 || art.width >= room || art.plain.length > MAX_ROWS) continue;
			drawings.push({ rows: art.plain, columns: art.width, note });
		}
	}
	const source = toMermaid(whole);
	const isShort = source.split("\n").length <= MAX_SOURCE_LINES;
	return { title: headline(graph.title, 200), drawings, ...(isShort && { source }) };
}
