import { expect, test } from "vitest";
import { assurance, demandsOf, describeFaults, hasPassed, isApproved, needsChecks } from "../../../machines/checks.ts";
import { NO_PLAN } from "../../../machines/plan.ts";
import { task, taskPlan } from "../graph/inputs.ts";
import { delivering, job } from "../transcripts/plans.ts";
import { round } from "../transcripts/rounds.ts";
import { goOn, start } from "./adapter.ts";
import { begun, checking, goOnWith, run, send, undoable } from "./by-hand.ts";
import { accept } from "./progress.ts";
import { goal, step } from "./script.ts";

test("an edited program that asks for a rolled-back step further on has it done again", () => {
	const world = begun(start([undoable([step("A"), step("B")], [step("C")]), goal(step("Z"))]));
	run(world, { blocks: "B", until: "Z" });
	expect(run(goOnWith(world, [goal(step("C")), goal(step("A"))]))).toEqual(["A"]);
});

test.each([
	["closes the plan", {}, "done"],
	["leaves it open if the files have changed since", { byUser: 1 }, "choosing"],
])("accepting a check that failed at closing %s", (_, change, phase) => {
	const world = begun({ ...taskPlan(), tasks: [{ ...task(1), ...checking("unit") }] });
	while (world.session.status.tasks[0].status !== "done") send(world, goOn(world));
	world.change({ broken: ["unit"] });
	run(world);
	world.change(change);
	expect(send(world, [accept(world)]).phase).toBe(phase);
});

const PASS = { outcome: "pass", approved: true };
const CLOSING = { type: "plan.completed" };
const done = (spec, more) => ({ ...spec, status: "done", ...more });
const criteria = (...checks) => ({ acceptanceCriteria: checks.map((check) => ({ check })) });

/** `known` holds results by command. */
function planWith(tasks, known = {}, more = {}) {
	const checks = Object.fromEntries(Object.entries(known).map(([command, result]) => [`$ ${command}`, result]));
	return { ...NO_PLAN, kind: "task", tasks, checks, ...more };
}

test("a check is approved by name, or by --allow-bash", () => {
	const plan = { grants: ["yes"], approvedChecks: ["unit"] };
	expect([isApproved(plan, "unit"), isApproved(plan, "lint")]).toEqual([true, false]);
	expect(isApproved({ ...plan, grants: ["allow-bash"] }, "lint")).toBe(true);
});

test.each([
	["verified", PASS],
	["passed", { ...PASS, approved: false }],
	["doubtful", { ...PASS, isDoubtful: true }],
	["failing", { ...PASS, outcome: "could_not_run" }],
	["failing", undefined],
])("the weakest of its checks makes a task %s", (level, lint) => {
	expect(assurance(planWith([], { unit: PASS, lint }), done(job("A", "unit", "lint")))).toBe(level);
});

test.each([
	[undefined, { ...job("A"), status: "skipped" }],
	["claimed", done(job("A"))],
	["accepted", done(job("A", "unit"), { isAccepted: true })],
])("with no results, a task's assurance is %s", (level, unchecked) => {
	expect(assurance(NO_PLAN, unchecked)).toBe(level);
});

test("closing asks for the lasting checks and the files of the tasks that stand", () => {
	const once = { checks: [{ command: "red", once: true }, { command: "unit" }] };
	const open = { ...job("C", "open"), status: "pending" };
	const plan = planWith([
		done(once),
		done(delivering("a.md")),
		open,
		done(job("D", "accepted"), { isAccepted: true }),
	]);
	expect(demandsOf(plan, CLOSING)).toEqual({ commands: ["unit"], files: ["a.md"] });
	expect(demandsOf(plan, { task: 1 })).toEqual({ commands: ["red", "unit"], files: [] });
});

test("closing leaves out a waived check, and one that has passed on these very files", () => {
	const known = {
		waived: { outcome: "fail", isWaived: true },
		fresh: { ...PASS, stamp: "now" },
		stale: { ...PASS, stamp: "then" },
		failed: { outcome: "fail", stamp: "now" },
		unstamped: PASS,
	};
	const plan = planWith([done(job("A", ...Object.keys(known), "new"))], known);
	expect(demandsOf(plan, CLOSING, "now").commands).toEqual(["stale", "failed", "unstamped", "new"]);
	expect(demandsOf(plan, CLOSING).commands).toEqual(["fresh", "stale", "failed", "unstamped", "new"]);
});

test("a phase's audit asks for that phase's checks, and the goal's for all", () => {
	const tasks = [1, 2].map((phase) => done(job("A", `task${phase}`), { phase }));
	const phases = [1, 2].map((id) => ({ id, ...criteria(`phase${id}`, undefined) }));
	const plan = planWith(tasks, {}, { kind: "goal", phases, contract: criteria("goal") });
	expect(demandsOf(plan, { type: "audit.started", phase: 2 }).commands).toEqual(["task2", "phase2"]);
	expect(demandsOf(plan, { type: "audit.started" }).commands).toEqual(["task1", "task2", "phase1", "phase2", "goal"]);
});

test.each([
	["approved", { result: "approved" }, ["unit"]],
	["rejected", { result: "rejected" }, []],
	["was overruled", { result: "approved", acceptedByUser: true }, []],
])("a program's criteria bind it only if the auditor approved them: the audit %s", (_, audit, commands) => {
	const plan = planWith([], {}, { kind: "program", contract: criteria("unit"), audit });
	expect(demandsOf(plan, { type: "program.ended" }).commands).toEqual(commands);
});

test("a claim is checked if there is a command, a deliverable or a protected file", () => {
	const needs = (spec, more) => needsChecks(planWith([spec], {}, more), { task: 1 });
	expect(needs(job("A"))).toBe(false);
	expect([needs(job("A", "unit")), needs(delivering("a.md")), needs(job("A"), { protect: ["*"] })]).not.toContain(
		false,
	);
});

test("a round passes only with no fault of any kind", () => {
	expect(hasPassed(round({ unit: "pass" }))).toBe(true);
	expect(hasPassed(round({ unit: "pass" }, { missing: ["a.md"], changedProtected: ["a.lock"] }))).toBe(false);
});

test("each fault of a round has a line", () => {
	const outcomes = { lint: "pass", unit: "fail", e2e: "could_not_run" };
	expect(describeFaults(round(outcomes, { missing: ["a.md"], changedProtected: ["a", "b"] })).split("\n")).toEqual([
		"Protected files were changed: a, b",
		"The deliverable a.md does not exist",
		"The check failed: unit",
		"The check could not run: e2e",
	]);
});
