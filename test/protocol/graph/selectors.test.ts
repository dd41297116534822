import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
	findCycle,
	frontier,
	listIds,
	nextMove,
	rootBlockers,
	unlockedBy,
	unmetDependencies,
} from "../../../machines/graph.ts";
import { addTasks, NO_PLAN } from "../../../machines/plan.ts";
import { canBeOrdered } from "./reference-plan.ts";

const SETTINGS = { seed: Number(process.env.PROTOCOL_SEED ?? 1), numRuns: 500 };

const sketch = fc.record({
	status: fc.constantFrom("pending", "pending", "pending", "in_progress", "done", "blocked"),
	rank: fc.nat(20),
	links: fc.array(fc.nat(9), { maxLength: 4 }),
});
const sketches = fc.array(sketch, { minLength: 1, maxLength: 10 });

/** Links lead only to lower ranks, so there is no cycle, yet a task may wait for one with a higher id. */
const plans = fc.tuple(sketches, fc.nat(3)).map(([all, openPhase]) => ({
	...NO_PLAN,
	phases: openPhase ? [1, 2, 3].map((id) => ({ id, status: id < openPhase ? "done" : "pending" })) : [],
	tasks: all.map(({ status, rank, links }, at) => ({
		id: at + 1,
		status,
		phase: openPhase ? 1 + Math.floor(rank / 7) : undefined,
		blockedBy: [...new Set(links.map((link) => (link % all.length) + 1))].filter((id) => all[id - 1].rank < rank),
	})),
}));

const idsOf = (tasks) => tasks.map(({ id }) => id).toSorted((a, b) => a - b);
const waitsFor = (tasks, task) => tasks.filter(({ id, status }) => task.blockedBy.includes(id) && status !== "done");
const isReady = (tasks, task) => task.status === "pending" && waitsFor(tasks, task).length === 0;

function roots(tasks, task) {
	return waitsFor(tasks, task).flatMap((other) =>
		other.status === "blocked" || waitsFor(tasks, other).length === 0 ? [other] : roots(tasks, other),
	);
}

test("the frontier sorts the open tasks of the current phase", async () => {
	const property = fc.property(plans, (plan) => {
		const open = plan.phases.find(({ status }) => status !== "done");
		const own = plan.tasks.filter(({ phase }) => phase === open?.id);
		expect(frontier(plan)).toEqual({
			inProgress: own.filter(({ status }) => status === "in_progress"),
			ready: own.filter((task) => isReady(plan.tasks, task)),
			waiting: own.filter((task) => task.status === "pending" && !isReady(plan.tasks, task)),
			blocked: own.filter(({ status }) => status === "blocked"),
		});
	});
	await fc.assert(property, SETTINGS);
});

test("unmet dependencies, root blockers and unlocked tasks agree with a naive search", async () => {
	const property = fc.property(plans, (plan) => {
		const { tasks } = plan;
		for (const task of tasks.filter(({ status }) => status !== "done")) {
			const afterwards = tasks.with(task.id - 1, { ...task, status: "done" });
			const freed = afterwards.filter((other) => isReady(afterwards, other) && !isReady(tasks, other));
			expect(unmetDependencies(plan, task).toSorted((a, b) => a - b)).toEqual(idsOf(waitsFor(tasks, task)));
			expect(idsOf(rootBlockers(plan, task))).toEqual([...new Set(idsOf(roots(tasks, task)))]);
			expect(idsOf(unlockedBy(plan, task))).toEqual(idsOf(freed));
		}
	});
	await fc.assert(property, SETTINGS);
});

test("a cycle is found exactly when the tasks have no order, and it is a real one", async () => {
	const seen = new Set();
	const property = fc.property(sketches, (all) => {
		const tasks = all.map(({ links }) => ({ blockedBy: links.filter((id) => id >= 1 && id <= all.length) }));
		const cycle = findCycle(tasks) ?? [];
		seen.add(Math.min(cycle.length, 4));
		expect(cycle.length === 0).toBe(canBeOrdered(tasks));
		expect(cycle.at(-1)).toBe(cycle[0]);
		expect(cycle.slice(1).every((id, at) => tasks[cycle[at] - 1].blockedBy.includes(id))).toBe(true);
	});
	await fc.assert(property, SETTINGS);
	expect(seen).toEqual(new Set([0, 2, 3, 4]));
});

test("the search for a cycle looks at each task once, however many wait for it", () => {
	let looks = 0;
	const tasks = [[], [1], [1, 2], [1, 2, 3]].map((ids) => ({
		get blockedBy() {
			looks++;
			return ids;
		},
	}));
	expect(findCycle(tasks)).toBeUndefined();
	expect(looks).toBe(4);
});

test("the next move is a task in progress, then a ready one, then the blocked ones, then closing", () => {
	const moveAmong = (...statuses) =>
		nextMove({ ...NO_PLAN, kind: "task", tasks: statuses.map((status, at) => ({ id: at + 1, status })) });
	expect(moveAmong("blocked", "pending", "in_progress")).toMatchObject({ kind: "work", task: { id: 3 } });
	expect(moveAmong("blocked", "pending")).toMatchObject({ kind: "work", task: { id: 2 } });
	expect(moveAmong("blocked", "done")).toMatchObject({ kind: "unblock", tasks: [{ id: 1 }] });
	expect(moveAmong("skipped", "done")).toEqual({ kind: "close" });
});

test("a list of ids shows twenty, and counts the rest", () => {
	const upTo = (length) => listIds(Array.from({ length }, (_, at) => at + 1));
	expect(listIds([1, { id: 4 }])).toBe("#1, #4");
	expect(upTo(20)).toMatch(/#19, #20$/);
	expect(upTo(23)).toMatch(/#19, #20 and 3 more$/);
});

test("a dependency that is named twice still unlocks its task", () => {
	const plan = addTasks(NO_PLAN, [{}, { blockedBy: [1, 1] }]);
	expect(unlockedBy(plan, plan.tasks[0])).toEqual([plan.tasks[1]]);
});
