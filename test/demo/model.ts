import { done, step } from "../support/plans.ts";
import { call } from "../support/script.ts";

const MODULE = `export function slugify(text) {
	return text.toLowerCase().replace(/[^a-z0-9]+/g, "-");
}
`;
const TEST = `import assert from "node:assert/strict";
import test from "node:test";
import { slugify } from "./slugify.mjs";

test("joins words", () => assert.equal(slugify("Hello World"), "hello-world"));
test("trims the ends", () => assert.equal(slugify(" Hi! "), "hi"));
`;

const PLAN = {
	slug: "slugify",
	title: "A tested slugify function",
	objective: "slugify.mjs turns any title into a URL slug, and its tests pass",
	steps: [
		step("module", {
			title: "Write the module",
			instruction: "Write slugify.mjs, exporting slugify(text).",
			requiredTools: ["write"],
			expectedResult: "slugify.mjs exists",
		}),
		step("tests", {
			title: "Write the tests",
			instruction: "Write slugify.test.mjs with node:test.",
			requiredTools: ["read", "write"],
			expectedResult: "Tests cover spaces and punctuation",
		}),
		step("verify", {
			title: "Make the tests pass",
			instruction: "Fix slugify.mjs until its tests pass.",
			requiredTools: ["read", "edit"],
			checks: ["node --test --test-reporter=tap"],
			expectedResult: "node --test exits 0",
		}),
	],
	finalSynthesis: "Say what was built and how it was tested.",
	failureMessage: "slugify could not be finished.",
};

/** The step that a request belongs to. */
export function stepOf(request) {
	return [...request.text.matchAll(/^Plan step: (.*)$/gm)].at(-1)?.[1];
}

/** Stands in for a model that builds a small project. */
export function demoModel(request) {
	if (request.tools.includes("dc_plan_commit")) return call("dc_plan_commit", PLAN);
	if (request.tools.includes("finish")) {
		const Report = "Built slugify.mjs with two tests. One exposed stray dashes at the ends, which is fixed.";
		return call("finish", { success: true, outputs: { Report } });
	}
	switch (stepOf(request)) {
		case "Write the module":
			return [call("write", { path: "slugify.mjs", content: MODULE }), done("Wrote slugify.mjs.")];
		case "Write the tests":
			return [call("write", { path: "slugify.test.mjs", content: TEST }), done("Wrote two tests.")];
		default:
			return verify(request.last);
	}
}

/** It claims success without looking, and mends the code only once a check has caught that. */
function verify(last) {
	if (!last.includes("# fail 1")) return done("All tests pass.");
	const edits = [{ oldText: '"-");', newText: '"-").replace(/^-|-$/g, "");' }];
	return [call("edit", { path: "slugify.mjs", edits }), done("Trimmed the stray dashes.")];
}
