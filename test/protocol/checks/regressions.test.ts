import { expect, test } from "vitest";
import { finishTask, RESUME, task, taskPlan } from "../graph/inputs.ts";
import { edit, finishRestore, goOn, reportChecks, reportPoorly, reportStep, start } from "./adapter.ts";
import { begun, checking, goOnWith, PAUSE, run, send, undoable } from "./by-hand.ts";
import { accept, RETRY } from "./progress.ts";
import { goal, step } from "./script.ts";

test("retry after a rollback also repeats the finished steps that it undid", () => {
	const world = begun(start([undoable([step("A"), step("B")])]));
	run(world, { blocks: "B" });
	expect(run(send(world, [RETRY]))).toEqual(["A", "B"]);
});

test("an edit does not reuse a step that was rolled back", () => {
	const world = begun(start([undoable([step("A"), step("B")], [step("C")])]));
	run(world, { blocks: "B", until: "C" });
	expect(run(goOnWith(world, [undoable([step("A"), step("D")], [step("C")])]))).toEqual(["A", "D"]);
});

test("an edit does not reuse a step that an interrupted rollback undid", () => {
	const world = begun(start([undoable([step("A"), step("B")])]));
	run(world, { until: "B" });
	send(world, [reportStep(world, "blocked")]);
	for (const input of goOn(world)) {
		if (input.type === "endRestore") break;
		world.session.given(input);
	}
	world.reload();
	send(world, finishRestore(world));
	expect(run(send(world, [{ ...RESUME, edit: edit(world, [goal(step("A"))]) }]))).toEqual(["A"]);
});

test("accepting one task's failed check does not finish another whose checks never ran", () => {
	const tasks = ["unit", "lint"].map((command) => ({ ...task(command), ...checking(command) }));
	const world = begun({ ...taskPlan(), tasks });
	world.change({ broken: ["unit", "lint"] });
	send(world, [finishTask({ id: 1 })]);
	send(world, [reportChecks(world), finishTask({ id: 2 }), PAUSE]);
	world.session.dispatch(accept(world));
	expect(world.session.status.tasks[1].status).toBe("pending");
});

test("task_plan cannot replace a Task Plan while the files are half restored", () => {
	const { session } = begun(taskPlan());
	session.open(session.branch).given({ type: "beginRestore", restore: { cause: "rewind", from: "new", to: "old" } });
	expect(session.dispatch(taskPlan()).refusal ?? "Taken.").toContain("partly restored");
});

test("a rollback after two edits keeps a step that was finished before its checkpoint", () => {
	const world = begun(start([goal(step("A")), goal(step("Z"))]));
	run(world, { until: "Z" });
	const inserted = undoable([step("B")], [step("C")]);
	run(goOnWith(world, [inserted, goal(step("A")), goal(step("Z"))]), { until: "B" });
	expect(run(goOnWith(world, [inserted, goal(step("A"))]), { blocks: "B" })).toEqual(["B", "C"]);
});

test("the check of an audit that an edit took out does not hold the plan open", () => {
	const world = begun(start([goal({ kind: "audit", ...checking("unit") }), goal(step("A"))]));
	run(world, { until: "A" });
	world.change({ broken: ["unit"] });
	run(goOnWith(world, [goal(step("A"))]));
	expect(world.phase).toBe("done");
});

test("an interrupted command is not repeated unasked after two edits", () => {
	const script = [goal(step("A")), goal({ kind: "exec" })];
	const world = begun(start(script, { grants: ["yes", "allow-bash"] }));
	world.session.attended = false;
	run(world, { until: "A" });
	send(world, [reportStep(world, "done")]);
	send(world, [goOn(world).next().value]);
	for (const last of ["B", "C"]) goOnWith(world, [...script, goal(step(last))]);
	run(world);
	expect(world.context.pause?.flag).toBe("--redo");
});

test("a task whose checks pass in the end is not shown as accepted", () => {
	const world = begun({ ...taskPlan(), tasks: [{ ...task(1), ...checking("unit") }] });
	const become = (status) => ({ type: "updatePlan", update: { target: "task", id: 1, status, reason: "Stuck." } });
	world.change({ broken: ["unit"] });
	send(world, [finishTask({ id: 1 })]);
	send(world, [reportChecks(world), become("blocked"), PAUSE]);
	expect(world.session.dispatch(accept(world)).refusal).toContain("nothing to accept");
	send(world, [RESUME]);
	world.session.dispatch(become("in_progress"));
	world.change({ broken: [] });
	world.session.dispatch(finishTask({ id: 1 }));
	world.session.dispatch(reportChecks(world));
	expect(world.session.status.tasks).toMatchObject([{ status: "done", passed: true }]);
});

test("a second retry during a repair leaves the plan able to finish", () => {
	const world = begun(start([goal(step("A", checking("unit")), step("B", checking("unit")), step("C"))]));
	run(world, { until: "C" });
	world.change({ broken: ["unit"] });
	run(world);
	send(world, [RETRY]);
	send(world, goOn(world));
	world.change({ broken: [] });
	run(send(world, [PAUSE, RETRY]));
	expect(world.phase).toBe("done");
});

test("retry after a failed closing check and a lapsed audit audits again, and finishes", () => {
	const world = begun(start([goal(step("A", checking("unit")), step("B")), goal({ kind: "audit", checks: [] })]));
	run(world, { until: "B" });
	world.change({ broken: ["unit"] });
	run(world);
	world.change({ broken: [] });
	run(send(world, [RESUME]));
	expect(world.context.pause.reason).toBe("audit");
	run(send(world, [RETRY]));
	expect(world.phase).toBe("done");
});

test.each([
	["stands again if the edit no longer rejects it", false, ["done"]],
	["stays failed if the edit still rejects it", true, ["failed", "done"]],
])("a rejected step %s", (_, judges, statuses) => {
	const ways = [[step("A")], [step("B")]];
	const world = begun(start([{ ways, judges: true }]));
	run(world, { until: "A" });
	run(send(world, [reportPoorly(world)]), { until: "B" });
	run(goOnWith(world, [{ ways, judges }]));
	expect(world.session.status.tasks.map(({ status }) => status)).toEqual(statuses);
});

test("a rollback after two edits undoes every step that was finished after its checkpoint", () => {
	const world = begun(start([undoable([step("A")]), goal(step("B")), goal(step("Z"))]));
	run(world, { until: "Z" });
	run(goOnWith(world, [undoable([step("B")]), goal(step("Z"))]), { until: "Z" });
	goOnWith(world, [undoable([step("C")], [step("D")]), goal(step("A")), goal(step("B"))]);
	expect(run(world, { blocks: "C" })).toEqual(["C", "D", "A", "B"]);
});

test("a step that was accepted, rejected and then done well is verified", () => {
	const world = begun(start([{ ways: [[step("A", checking("unit"))]], judges: true }]));
	run(world, { until: "A" });
	send(world, [reportPoorly(world)]);
	run(send(world, [reportChecks(world, { cannotRun: true }), PAUSE, accept(world)]));
	run(send(world, [RETRY]));
	expect(world.session.status.tasks).toMatchObject([{ status: "done", verified: true }]);
});

test("an interrupted command that an edit put first is not repeated unasked after a second edit", () => {
	const world = begun(start([goal(step("A")), goal(step("B"))], { grants: ["yes", "allow-bash"] }));
	world.session.attended = false;
	run(world, { until: "B" });
	goOnWith(world, [goal({ kind: "exec" }), goal(step("A"))]);
	send(world, [goOn(world).next().value]);
	run(goOnWith(world, [goal({ kind: "exec" }), goal(step("C"))]));
	expect(world.context.pause?.flag).toBe("--redo");
});

test("a program that crashed in the step after a failure cannot be taken up at that failure", () => {
	const world = begun(start([{ ...goal(step("A")), optional: true }, goal(step("B"))]));
	run(world, { blocks: "A", until: "B" });
	const { session } = send(world, [PAUSE, RESUME]);
	session.given({ type: "endProgram", attempt: world.context.attempt, ending: "crashed", text: "Out of memory." });
	expect(session.dispatch({ type: "skip", task: 2, grants: [] }).refusal).toContain("No paused or failed plan");
});

test("a skip from before an edit goes with the way that is rolled back", () => {
	const way = undoable([step("A"), step("B")], [step("C")]);
	const world = begun(start([way]));
	run(world, { until: "A" });
	send(world, [PAUSE, { type: "skip", task: 1, grants: [] }]);
	run(goOnWith(world, [goal(step("X")), way]), { blocks: "B", until: "C" });
	expect(run(goOnWith(world, [goal(step("A"))]))).toEqual(["A"]);
});
