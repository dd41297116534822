import type { State } from "../../machines/state.ts";
import { loadProgram } from "../dml/engine/engine.ts";
import { readProgram } from "../dml/library.ts";
import { readMetadata } from "../dml/metadata.ts";
import { outlineOf, termsOf } from "../dml/outline.ts";
import { readWorkspaceFile } from "../dml/workspace-files.ts";
import { GRAPH_ENTRY } from "../host/entry-types.ts";
import type { Services } from "../host/services.ts";
import { headline } from "../text.ts";
import { chartOf } from "../ui/graph/chart.ts";
import { toMermaid } from "../ui/graph/mermaid.ts";
import { graphOfOutline, graphOfRun, type PlanGraph } from "../ui/graph/plan.ts";
import { fenced } from "../ui/markdown.ts";
import { type Reply, refuseIf } from "./handler.ts";

export async function graph({ host }: Services, plan: string | undefined): Promise<Reply> {
	const { cwd, mode } = host.ctx;
	const shown = plan ? await graphOfFile(cwd, plan) : graphOfSession(host.state);
	refuseIf(
		shown.steps.length === 0 &&
			`${headline(shown.title, 80)} has no steps to draw: no pi step, and no task after a line such as output("Step 1/2: …").`,
	);
	if (mode !== "tui") return { kind: "text", text: fenced(toMermaid(chartOf(shown, true)), "mermaid") };
	const { drawGraph } = await import("../ui/graph/drawings.ts");
	host.pi.appendEntry(GRAPH_ENTRY, drawGraph(shown));
	return { kind: "announced", text: "" };
}

/** Starting a run resets the planning, so a draft is newer than any run. */
function graphOfSession(state: State): PlanGraph {
	const { draft } = state.planning.context;
	if (draft && !state.planning.matches("cancelled")) return graphOfOutline(draft.title, draft.outline, draft.terms);
	refuseIf(
		state.execution.matches("idle") &&
			"No plan has run in this session. Name a saved one: /waymark graph <plan>. /dc-list shows them.",
	);
	return graphOfRun(state);
}

/** Loading only reads the program. None of it runs. */
async function graphOfFile(cwd: string, name: string): Promise<PlanGraph> {
	const file = readProgram(cwd, name);
	const { title } = readMetadata(file);
	const engine = await loadProgram(file.path, file.source, { readSource: (path) => readWorkspaceFile(cwd, path) });
	const { calls } = engine;
	engine.close();
	return graphOfOutline(title || file.path, outlineOf(calls), termsOf(calls, []));
}
