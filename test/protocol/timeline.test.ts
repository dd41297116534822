import { expect, test } from "vitest";
import { timelineOf } from "../../machines/timeline.ts";

const event = (type, fields = {}) => [{ type, ...fields }];
const started = event("plan.started");
const moved = (task, status) => event("task.updated", { task, change: { status } });
const planWith = (...statuses) => ({ tasks: statuses.map((status, at) => ({ id: at + 1, status })) });
const checked = (task, outcome) => [
	event("checks.started", { claim: moved(task, "done")[0] }),
	event("checks.reported", { round: { results: [{ outcome }], missing: [], changedProtected: [] } }),
];

test("a task ends when it is done, reported or skipped, and earlier plans do not count", () => {
	const earlier = [started, moved(1, "done")];
	const current = [started, moved(1, "done"), moved(2, "blocked"), event("task.reported"), event("task.skipped")];
	expect(timelineOf([...earlier, ...current], planWith())).toEqual({
		start: 2,
		endings: [3, 5, 6],
		openFrom: 7,
		kept: [],
	});
});

test("open work begins with the first task that is still in progress", () => {
	const branch = [started, moved(1, "in_progress"), moved(3, "in_progress"), moved(2, "in_progress")];
	expect(timelineOf(branch, planWith("done", "in_progress", "in_progress")).openFrom).toBe(2);
	expect(timelineOf([started, moved(1, "blocked"), moved(1, "in_progress")], planWith("in_progress")).openFrom).toBe(
		2,
	);
});

test("the planner's exploration is kept, from the plan's start to the handoff", () => {
	const branch = ["message", started, "message", event("handoff.switched"), "message"];
	expect(timelineOf(branch, planWith()).kept).toEqual([[1, 3]]);
});

test.each([
	["plan.paused", "plan.resumed"],
	["turn.escaped", "task.skipped"],
	["plan.paused", "plan.replaced"],
])("chat is kept from the first %s until %s", (stop, goOn) => {
	const branch = [started, event(stop), "message", event(stop), event(goOn), "message", event(goOn)];
	expect(timelineOf(branch, planWith()).kept).toEqual([[1, 4]]);
});

test.each([
	["fail", "in_progress", [[2, 4]]],
	["fail", "done", []],
	["pass", "in_progress", []],
])("a check's %s, with its task %s, keeps %j", (outcome, status, kept) => {
	const branch = [started, ...checked(1, outcome), [], "message", "message"];
	expect(timelineOf(branch, planWith(status)).kept).toEqual(kept);
});
