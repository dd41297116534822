import { Marked, visibleWidth } from "@earendil-works/pi-tui";
import * as fc from "fast-check";
import { render } from "lovely-mermaid";
import { expect, test } from "vitest";
import { chartOf } from "../../src/ui/graph/chart.ts";
import { drawGraph } from "../../src/ui/graph/drawings.ts";
import { toMermaid } from "../../src/ui/graph/mermaid.ts";
import { graphOfOutline, graphOfRun } from "../../src/ui/graph/plan.ts";
import { graphView } from "../../src/ui/graph/view.ts";
import { fenced } from "../../src/ui/markdown.ts";
import { confirm, finishTask, propose, review, startGoal, taskPlan } from "../protocol/graph/inputs.ts";
import { Session } from "../protocol/session.ts";

const PIECES =
	`" ' \` \`\`\` [ ] ( ) { } | ; & &quot; #quot; %% %%{init:{}}%% $$ --> <b> <br> \\ \\n * end click subgraph ::: @{ a 中`
		.split(" ")
		.concat(" ", "\n", "\r", "\x1b[31m", "\x9b", '"] --> x["', "direction LR");

function shown(graph, width, expanded = false) {
	const theme = { fg: (_tone, text) => text, bold: (text) => text };
	const rows = graphView(drawGraph(graph), { expanded, keyText: () => "ctrl+o" }, theme).render(width);
	expect(Math.max(...rows.map((row) => visibleWidth(row)))).toBeLessThanOrEqual(width);
	return rows.join("\n");
}

const runOf = (shapes) => graphOfRun(new Session().given(taskPlan(shapes)).state);

test("phases are subgraphs, with their tasks, dependencies and audits", () => {
	const session = new Session().given(startGoal(), propose("goal", [[{}, { blockedBy: [1] }], [{}]]));
	session.given(review(session, "approve"), confirm(), finishTask({ id: 1 }));
	expect(toMermaid(chartOf(graphOfRun(session.state), true))).toMatchInlineSnapshot(`
		"flowchart TD
		  subgraph p1["▶ Phase 1 (1/2): Phase 1"]
		    t1["• 1. Do 1. (claimed)"]
		    t2["▶ 2. Do 2. (in progress)"]
		    p1audit{{"Audit: not run"}}
		  end
		  subgraph p2["○ Phase 2 (0/1): Phase 2"]
		    t3["○ 3. Do 3."]
		    p2audit{{"Audit: not run"}}
		  end
		  audit{{"Audit: not run"}}
		  t1 --> t2
		  t2 --> p1audit
		  t3 --> p2audit
		  p1 --> p2
		  p2 --> audit"
	`);
});

test("a program's steps follow one another, each with its checks and alternatives", () => {
	const outline = [{ title: "Fix", checks: ["npm test"], alternatives: 2 }, { title: "Tell" }];
	expect(toMermaid(chartOf(graphOfOutline("Job", outline, { criteria: ["Works"] }), true))).toMatchInlineSnapshot(`
		"flowchart TD
		  t1["1. Fix"]
		  t1c1(["$ npm test"])
		  t1a1["Alternative 1"]
		  t1a2["Alternative 2"]
		  t2["2. Tell"]
		  audit{{"Audit"}}
		  t1 -.- t1c1
		  t1 -.->|else| t1a1
		  t1a1 -.->|else| t1a2
		  t1 --> t2
		  t1a1 --> t2
		  t1a2 --> t2
		  t2 --> audit"
	`);
});

test("a graph gives up checks before tasks, and says what it left out", () => {
	const outline = [1, 2, 3].map((step) => ({
		title: `The step with number ${step}`,
		checks: ["npm run lint:all", "npm test"],
	}));
	const graph = graphOfOutline("Job", outline, { criteria: [] });
	expect(shown(graph, 120)).toContain("$ npm test");
	expect(shown(graph, 40)).toMatch(/number[\s\S]*Checks are left out/);
	expect(shown(graph, 20)).toMatch(/Drawing it takes/);
	expect(shown(graph, 20, true)).toContain("flowchart TD");
});

test("independent tasks that are too wide in a row are drawn in a column", () => {
	expect(shown(runOf(Array.from({ length: 20 }, () => ({}))), 80)).toContain("20. Do 20.");
});

test("of 2,000 tasks, those around the one in hand are drawn", () => {
	const page = shown(runOf(Array.from({ length: 2000 }, (_, at) => ({ blockedBy: at > 0 ? [at] : [] }))), 80);
	expect(page).toContain("▶ 1. Do 1.");
	expect(page).toContain("Steps 8–2000");
	expect(page.split("\n").length).toBeLessThan(60);
});

test("no text adds to a graph, leaves its fence or steers a terminal", async () => {
	const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 6 }).map((pieces) => pieces.join(""));
	await fc.assert(
		fc.property(hostile, (text) => {
			const steps = [{ id: 1, title: `${text} Z`, phase: 1, after: [], checks: [`${text} Z`], alternatives: 0 }];
			const source = toMermaid(chartOf({ steps, phases: [{ id: 1, label: `P ${text}` }] }, true));
			const blocks = new Marked().lexer(fenced(source, "mermaid"));
			expect([...blocks]).toMatchObject([{ type: "code", lang: "mermaid", text: source }]);
			expect(source).not.toMatch(/[^\P{Cc}\n]|%%|\$\$|#\w+;|direction\s|[<`]/u);
			const { plain, warnings } = render(source);
			expect(warnings).toEqual([]);
			// A frame, a task and a check.
			expect(plain.join("").match(/[┌╭]/g)).toHaveLength(3);
			expect(plain.join("")).not.toMatch(/[▼▶]/);
		}),
		{ seed: 1, numRuns: 300 },
	);
});
