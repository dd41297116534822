import { homedir, tmpdir } from "node:os";
import { stripVTControlCharacters } from "node:util";
import { Markdown, Marked } from "@earendil-works/pi-tui";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { oneLine } from "../../src/text.ts";
import { Pen } from "../../src/ui/markdown.ts";
import { readHistory } from "../../src/ui/report/history.ts";
import { pathConcealer } from "../../src/ui/report/paths.ts";
import { writeReport } from "../../src/ui/report/report.ts";
import * as graph from "../protocol/graph/inputs.ts";
import { Session } from "../protocol/session.ts";

const { attemptOf, confirm, finishTask, propose, requestAudit, review, startGoal, update, verdict } = graph;

const PAUSE = { type: "pause", pause: { reason: "user", detail: "" } };
const FILES = { fingerprint: "f" };
const PIECES =
	`\` \`\`\` ~~~ * ** _ __ ~~ # > - + 1. 2) | --- === :-: [a](b) ![a](b) [a]: [^1] [x] <b> <!-- --> <http://a.b> \\ \\[ \\] \\( $ $$ x^2 &lt; &#64; @me #12 GH-3 :+1: http://a.b www.a.b a@b.co a 中 。`
		.split(" ")
		.concat(" ", " ", " ", "    ", "\n", "\n\n", "\r", "\t", "\u2028", "\x1b[31m", "\x1b]8;;u\x07", "\x9b", "\u202e");
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 10 }).map((pieces) => pieces.join(""));
const colourless = new Proxy(
	{},
	{ get: (_, key) => (/^(highlightCode|codeBlockIndent|resolveLink)$/.test(key) ? undefined : String) },
);

function given(session, ...inputs) {
	for (const input of inputs) session.given(typeof input === "function" ? input(session) : input);
	return session;
}

const goal = (kind, proposal) =>
	given(new Session(), startGoal(), proposal ?? propose(kind), (s) => review(s, "approve"), confirm());

function taskPlan(...commands) {
	const tasks = commands.map((command, at) => ({ ...graph.task(at + 1), checks: command ? [{ command }] : [] }));
	return { ...graph.taskPlan(), tasks };
}

function round(command, outcome, { approved = false, output = "", ...found } = {}) {
	const results = [{ command, outcome, output, approved }];
	const whole = { results, missing: [], changedProtected: [], changedTests: [], files: FILES, ...found };
	return (session) => ({ type: "reportChecks", attempt: attemptOf(session), round: whole, maxAttempts: 1 });
}

const historyOf = ({ branch }) => readHistory(branch.map(({ id, json }) => ({ id, data: JSON.parse(json) })));

function reportOf(session, facts = {}) {
	const spend = { dollars: 0.5, tokens: 1200, milliseconds: 61_000, byModel: new Map() };
	const { decisions } = historyOf(session);
	return writeReport(
		{ state: session.state, spend, decisions, files: undefined, changedTests: [], ...facts },
		new Pen(),
	);
}

const sectionOf = (report, heading) => report.split(`## ${heading}\n\n`)[1].split("\n\n## ")[0];

test("each way of being done is shown apart, and the legend has only those", () => {
	const session = given(new Session(), taskPlan("a", "b", "c", "", "e", "", "g", "g"));
	given(session, finishTask({ id: 1 }), round("a", "pass", { approved: true }));
	given(session, finishTask({ id: 2 }), round("b", "pass"));
	given(session, finishTask({ id: 3 }), round("c", "pass", { changedTests: ["c.test.js"] }), finishTask({ id: 4 }));
	expect(
		sectionOf(reportOf(session), "Tasks")
			.split("Legend:")[1]
			.match(/(?<=- . \*\*)[^*]+/g),
	).toHaveLength(4);
	given(session, finishTask({ id: 5 }), round("e", "fail", { output: "1 failed" }));
	given(session, { type: "accept", grants: [], files: FILES }, PAUSE, { type: "skip", grants: [], task: 6 });
	given(session, finishTask({ id: 7 }), round("g", "pass"), finishTask({ id: 8 }), round("g", "fail"), graph.RESUME);

	const report = reportOf(session);
	expect(report.match(/(?<=\*\*)[^*]+(?=\*\* · Task)/g)).toEqual([
		"verified",
		"passed",
		"passed with changed tests",
		"claimed",
		"accepted by the user",
		"skipped",
		"now failing",
		"in progress",
	]);
	expect(sectionOf(report, "The user's decisions").split("\n")).toEqual([
		"- The user accepted task 5 although `e` did not pass",
		"- The user skipped task 6: Do 6.",
		"- The user retried after the checks had failed",
	]);
	expect(report).toContain("- ✗ **failed** · `e` (not approved by the user; the user accepted the failure)");
	expect(report).toContain("- ✓ **passed** · `a` (approved by the user)");
	expect(report).toContain("Output of `e`:\n\n```text\n1 failed\n```");
});

test("an overruled audit keeps its findings, and is never called approved", () => {
	const session = given(goal("phase"), finishTask({ id: 1 }), update({ target: "phase", id: 1, status: "done" }));
	const audit = [requestAudit(), (s) => verdict(s, "unsure", "f")];
	given(session, ...audit, { type: "retry", grants: [] }, ...audit, { type: "accept", grants: [], files: FILES });

	const report = reportOf(session);
	expect(sectionOf(report, "The user's decisions").split("\n")).toEqual([
		"- The user asked for another audit of the goal",
		"- The user overruled the audit of the goal, which had not approved criterion 2",
	]);
	expect(report).toContain("### Audit of the goal: overruled by the user\n\n`auditor` found 1 of 2 criteria met.");
	expect(report).toContain("- ? **not judged** · Criterion 2: It looks right.");
});

test("an earlier plan's decisions, a plain resume and a repeated entry are not decisions", () => {
	const session = given(
		new Session(),
		taskPlan("", ""),
		PAUSE,
		{ type: "skip", grants: [], task: 1 },
		{ type: "cancel" },
	);
	given(session, taskPlan("", ""), PAUSE, graph.RESUME, PAUSE, { type: "skip", grants: [], task: 2 });
	session.open([...session.branch, session.branch.at(-1)]);
	expect(sectionOf(reportOf(session), "The user's decisions")).toBe("- The user skipped task 2: Do 2.");
});

test("2,000 tasks fit a pull request, and the ones that need a look are still written out", () => {
	const session = given(
		new Session(),
		taskPlan(...Array.from({ length: 2000 }, (_, at) => (at > 9 ? `check ${at}` : ""))),
	);
	given(session, finishTask({ id: 1 }), finishTask({ id: 2 }), PAUSE, { type: "skip", grants: [], task: 1500 });
	const changes = Array.from({ length: 5000 }, (_, at) => ({ path: `src/${at}.ts`, change: "added" }));

	const report = reportOf(session, { files: { changes, isPresent: true } });
	expect(report.length).toBeLessThan(20_000);
	expect(report).toContain("**pending** (1996): 4–1499, 1501–2000");
	expect(report).toContain("**skipped** · Task 1500: Do 1500.");
	expect(report).toContain("… and 4900 more");
});

test("paths of this machine are concealed, and routes and URLs are not", () => {
	const conceal = pathConcealer(`${tmpdir()}/my (app)`);
	expect(conceal(`at ${tmpdir()}/my (app)/src/a.ts:3, in ${tmpdir()}/my (app).`)).toBe("at ./src/a.ts:3, in ..");
	expect(conceal(`file://${tmpdir()}/my%20(app)/a.js`)).toBe("./a.js");
	expect(conceal(`${homedir()}/.npmrc -I/usr/include/x C:\\Users\\me\\a.txt`)).toBe("~/.npmrc -I…/x …/a.txt");
	const kept = "GET /api/users https://a.b/usr/lib src/usr/lib 2>/dev/null";
	expect(conceal(kept)).toBe(kept);
});

test("pi shows any text letter for letter", async () => {
	await fc.assert(
		fc.property(hostile, (text) => {
			const shown = new Markdown(new Pen().text(text), 0, 0, colourless).render(500).join("\n");
			expect(stripVTControlCharacters(shown).trim()).toBe(oneLine(text));
		}),
		{ seed: 1, numRuns: 1000 },
	);
});

function reportSaying(text) {
	const said = `a ${text}`;
	const { proposal } = propose("phase");
	const criteria = [{ criterion: said, evidence: said }];
	const session = goal("phase", {
		type: "proposeGoal",
		proposal: {
			...proposal,
			objective: said,
			description: `${text}\na`,
			contract: { ...proposal.contract, acceptanceCriteria: criteria, userReviewItems: [`${text} a`] },
			phases: [{ ...proposal.phases[0], subject: said }],
			tasks: [{ subject: said, description: said, phase: 1, checks: [{ command: said }] }],
		},
	});
	given(
		session,
		update({ target: "task", id: 1, status: "done", evidence: said }),
		round(said, "fail", { output: said }),
	);
	given(
		session,
		{ type: "accept", grants: [], files: FILES },
		update({ target: "phase", id: 1, status: "done" }),
		requestAudit(),
	);
	const audit = verdict(session, "unsure", "f");
	given(session, {
		...audit,
		report: { fingerprint: "f", model: said, findings: [{ id: 1, met: null, evidence: said }] },
	});
	return reportOf(session, { changedTests: [text], files: { changes: [{ path: text, change: "added" }] } });
}

/** The document's elements, apart from text, code spans and the paragraphs of a quotation. */
function parse(markdown) {
	const marked = new Marked();
	const found = { elements: [], prose: "" };
	void marked.walkTokens(marked.lexer(markdown), ({ type, tokens, text, task }) => {
		if (type === "text" && !tokens) found.prose += `${text} `;
		if (!["text", "codespan", "paragraph", "space"].includes(type)) found.elements.push(task ? "checkbox" : type);
	});
	return found;
}

test("no text changes the report's structure, mentions anyone or steers a terminal", async () => {
	const { elements } = parse(reportSaying("a"));
	await fc.assert(
		fc.property(hostile, (text) => {
			const report = reportSaying(text);
			const parsed = parse(report);
			expect(parsed.elements).toEqual(elements);
			expect(parsed.prose).not.toMatch(/@|#\d|GH-\d|:\+1:|:\/\/|&\w/);
			expect(report).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
		}),
		{ seed: 1, numRuns: 100 },
	);
});
