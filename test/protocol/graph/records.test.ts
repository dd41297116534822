import { expect, test } from "vitest";
import { FRESH_BREAKERS, noteTree } from "../../../machines/breakers.ts";
import { contractOf } from "../../../machines/contract.ts";
import { currentTask, NO_PLAN, union } from "../../../machines/plan.ts";

test("the last eight states of the files are remembered, each once", () => {
	const seen = [..."abcdefghi".split(""), "c", undefined].reduce(noteTree, FRESH_BREAKERS);
	expect(seen.trees.join("")).toBe("bcdefghi");
});

test("a program's contract promises nothing beyond its criteria", () => {
	const acceptanceCriteria = [{ criterion: "It works.", evidence: "Try it." }];
	expect(contractOf(acceptanceCriteria)).toEqual({
		verification: "By its criteria.",
		acceptanceCriteria,
		userReviewItems: [],
		nonGoals: [],
		guardrails: [],
	});
});

test("the current task is the last one in progress", () => {
	const tasks = ["in_progress", "in_progress", "pending"].map((status, at) => ({ id: at + 1, status }));
	expect(currentTask({ ...NO_PLAN, tasks }).id).toBe(2);
});

test("a union adds only what is new", () => {
	expect(union(["a", "b"], ["b", "c"])).toEqual(["a", "b", "c"]);
	expect(union(["a"])).toEqual(["a"]);
});
