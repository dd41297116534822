import { expect, test } from "vitest";
import { addTasks, NO_PLAN } from "../../../machines/plan.ts";
import { whyIllegal } from "../../../machines/plan-rules.ts";
import { proposalProblems, taskListProblems, whyMalformed } from "../../../machines/plan-structure.ts";
import { propose, task } from "./inputs.ts";

const problemsOf = (...shapes) => taskListProblems(shapes.map((shape, at) => task(at + 1, shape)));
const proposal = (...terms) => propose(...terms).proposal;

test("a refusal shows ten problems, and counts the rest", () => {
	const refusal = (count) => whyMalformed("abcdefghijkl".split("", count));
	expect(refusal(0)).toBeUndefined();
	expect(refusal(10)).toBe("a\nb\nc\nd\ne\nf\ng\nh\ni\nj");
	expect(refusal(12)).toBe("a\nb\nc\nd\ne\nf\ng\nh\ni\nj\nAnd 2 more.");
});

test("a plan holds 2,000 tasks, however they get there", () => {
	const tasks = (count) => Array(count).fill(task(1));
	const whyNotAddTo = (count) => whyIllegal(addTasks(NO_PLAN, tasks(count)), { type: "task.added", task: task(2) });
	expect(taskListProblems(tasks(2000))).toEqual([]);
	expect(taskListProblems(tasks(2001))).toEqual(["A plan holds at most 2000 tasks."]);
	expect(whyNotAddTo(1999)).toBeUndefined();
	expect(whyNotAddTo(2000)).toBe("A plan holds at most 2000 tasks.");
});

test("a task needs only a subject and a description", () => {
	expect(taskListProblems([{ subject: "Do it.", description: "Why." }])).toEqual([]);
});

test("each blank field of a task is named", () => {
	const blank = {
		subject: "",
		description: " ",
		deliverables: [{ target: "", description: "" }],
		checks: [{ command: " " }],
	};
	expect(taskListProblems([task(1), blank])).toEqual([
		"Task #2: subject is blank.",
		"Task #2: description is blank.",
		"Task #2: a deliverable's target is blank.",
		"Task #2: a deliverable's description is blank.",
		"Task #2: a check's command is blank.",
	]);
});

test("a task's deliverables differ by more than spaces", () => {
	expect(problemsOf({ targets: ["a", "b"] }, { targets: ["a", " a"] })).toEqual([
		"Task #2: two deliverables have the same target.",
	]);
});

test("a task waits only for other tasks that exist", () => {
	expect(problemsOf({ blockedBy: [1, 2, 3] }, {})).toEqual([
		"Task #1: it cannot wait for itself.",
		"Task #1: there is no task #3 to wait for. Tasks are numbered 1 to 2.",
	]);
});

test("a cycle is shown without the tasks that lead into it", () => {
	expect(problemsOf({ blockedBy: [2] }, { blockedBy: [3, 4] }, {}, { blockedBy: [2] })).toEqual([
		"These tasks would wait for each other: #2 -> #4 -> #2. Drop one dependency.",
	]);
});

test("a task waits for its own phase or an earlier one", () => {
	expect(proposalProblems(proposal("goal", [[{ blockedBy: [2] }, {}], [{ blockedBy: [1] }]]))).toEqual([]);
	expect(proposalProblems(proposal("goal", [[{ blockedBy: [2] }], [{}]]))).toEqual([
		"Task #1: it cannot wait for #2, in a later phase.",
	]);
});

test("a proposal needs phases, and each of them a task", () => {
	expect(proposalProblems(proposal("phase", []))).toEqual(["A plan needs at least one phase."]);
	expect(proposalProblems(proposal("phase", [[{}], []]))).toEqual(["Phase #2: it has no tasks."]);
});

test("the goal needs criteria, and so do the phases of a Goal Plan", () => {
	expect(proposalProblems(proposal("phase", [[{}]], { lacksCriteria: true }))).toEqual([
		"The goal: acceptanceCriteria needs at least one criterion.",
	]);
	expect(proposalProblems({ ...proposal("phase"), kind: "goal" })).toEqual([
		"Phase #1: acceptanceCriteria needs at least one criterion.",
	]);
});

test("each blank field of a proposal is named", () => {
	const sound = proposal("goal");
	const phases = [
		{ subject: "", description: "", acceptanceCriteria: [{ criterion: "", evidence: "Try.", check: " " }] },
	];
	const contract = { ...sound.contract, verification: "" };
	expect(proposalProblems({ ...sound, objective: "", description: "", contract, phases })).toEqual([
		"objective is blank.",
		"description is blank.",
		"verification is blank.",
		"Phase #1: subject is blank.",
		"Phase #1: description is blank.",
		"Phase #1: criterion 1's criterion is blank.",
		"Phase #1: criterion 1's check is blank.",
	]);
});
