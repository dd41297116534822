import * as fc from "fast-check";
import { expect, test } from "vitest";
import { quoteString } from "../../src/dml/engine/quote.ts";
import { runProgram } from "../support/dml-program.ts";

// Each run boots an engine, so one program carries many cases.
const LIMITS = {
	seed: Number(process.env.FUZZ_SEED ?? 1),
	numRuns: Math.ceil(Number(process.env.FUZZ_RUNS ?? 300) / 100),
};
const many = (arbitrary) => fc.array(arbitrary, { minLength: 1, maxLength: 200, size: "max" });

test("interpolation fills in each {Name}, unescapes each {{Name}}, and leaves all else", async () => {
	const piece = fc.constantFrom("{A}", "{A}", "{{A}}", "{", "}", "{}", "{1}", "{ A}", "~w", "\\", '"', " ", "😀 ");
	const property = fc.asyncProperty(many(fc.array(piece).map((pieces) => `.${pieces.join("")}`)), async (texts) => {
		const goals = texts.map((text) => `output(${quoteString(text)})`);
		const { outputs } = await runProgram(`agent_main :- A = "{A}~w", ${goals.join(",\n")}.`);
		expect(outputs).toEqual(
			texts.map((text) => text.replace(/\{\{A\}\}|\{A\}/g, (found) => (found === "{A}" ? "{A}~w" : "{A}"))),
		);
	});
	await fc.assert(property, LIMITS);
});

test("any Prolog term reaches the host as JSON, the same each time", async () => {
	const leaf = fc.oneof(
		fc.constantFrom(
			"_",
			"X",
			"[]",
			"'[]'",
			"{}",
			"true",
			"null",
			"inf",
			"1r3",
			"1.0Inf",
			"1.5NaN",
			"-0.0",
			"'a\\nb'",
			"0'a",
			"(:-)",
		),
		fc.bigInt({ min: -(2n ** 70n), max: 2n ** 70n }).map((value) => `(${value})`),
		fc.string({ unit: "binary" }).map(quoteString),
	);
	const { term } = fc.letrec((tie) => ({
		term: fc.oneof(
			{ maxDepth: 3 },
			leaf,
			fc
				.tuple(fc.constantFrom("[@, #]", "[@|#]", "f(@, #)", "_{a: @, 1: #}", "(@ - #)"), tie("term"), tie("term"))
				.map(([form, left, right]) => form.replace(/[@#]/g, (slot) => (slot === "@" ? left : right))),
		),
	}));
	const property = fc.asyncProperty(many(term), async (terms) => {
		const source = `agent_main :- ${terms.map((each) => `exec(probe(value: ${String(each)}), _)`).join(",\n")}.`;
		const first = await runProgram(source);
		expect([first.outcome, first.requests.length]).toEqual([{ kind: "succeeded" }, terms.length]);
		expect((await runProgram(source, { replay: first.journal })).outcome).toEqual({
			kind: "succeeded",
		});
	});
	await fc.assert(property, LIMITS);
});
