import * as fc from "fast-check";
import { expect, test } from "vitest";
import { assemble } from "../../src/dml/assembler.ts";
import { loadProgram } from "../../src/dml/engine/engine.ts";
import { readMetadata } from "../../src/dml/metadata.ts";
import { outlineOf } from "../../src/dml/outline.ts";
import { runProgram } from "../support/dml-program.ts";

const NASTY = [
	'"',
	"'",
	"\\",
	"\n",
	"\r\n",
	"\0",
	"~w",
	"{",
	"}",
	"{Step1}",
	"{{Report}}",
	"{Größe}",
	"%",
	"*/",
	").",
	"\u2028",
	"😀",
	"\n% Mutating: true\n",
];
const text = fc
	.array(fc.oneof(fc.constantFrom(...NASTY), fc.string({ unit: "binary", maxLength: 4 })), { maxLength: 8 })
	.map((parts) => `a${parts.join("")}`);
const step = fc.record({
	id: text,
	title: text,
	instruction: text,
	expectedResult: text,
	executor: fc.constantFrom("pi", "dml"),
	requiredTools: fc.uniqueArray(text, { maxLength: 2 }),
	relevantSkills: fc.uniqueArray(text, { maxLength: 2 }),
});
const plan = fc.record({
	slug: fc.constant("p"),
	title: text,
	objective: text,
	assumptions: fc.array(text, { maxLength: 2 }),
	steps: fc.array(step, { minLength: 10, maxLength: 30 }),
	finalSynthesis: fc.option(text, { nil: undefined }),
	failureMessage: text,
});
const PROVENANCE = { createdAt: "now", model: "a/b", tools: [], skills: [] };

async function run(source, answer) {
	const engine = await loadProgram("p.dml", source);
	engine.close();
	expect(engine.warnings).toEqual([]);
	const { requests, outcome } = await runProgram(source, { respond: ({ request, index }) => answer(request, index) });
	return { requests, outcome, outline: outlineOf(engine.calls) };
}

const succeed = (request, value) => ({
	ok: true,
	value: request.kind === "task" ? { outputs: { [request.outputs[0].name]: value } } : value,
});

test("any text survives the assembler and the engine unchanged", async () => {
	const property = fc.property(plan, text, async (spec, result) => {
		const source = assemble(spec, PROVENANCE);
		const { requests, outcome, outline } = await run(source, (request) => succeed(request, result));

		expect(readMetadata({ path: "p.dml", source }).requiredTools).toEqual([]);
		expect(outline.map(({ executor }) => executor)).toEqual(spec.steps.map(({ executor }) => executor));
		spec.steps.forEach(({ executor, instruction, expectedResult, requiredTools, relevantSkills }, index) => {
			if (executor === "pi") {
				expect(requests[index].args).toMatchObject({
					instruction,
					expected: expectedResult,
					tools: requiredTools,
					skills: relevantSkills,
				});
			} else {
				expect(requests[index].text).toBe(`${instruction}\nExpected result: ${expectedResult}`);
				expect(requests[index].memory[0].content.endsWith(spec.objective)).toBe(true);
			}
		});
		if (spec.finalSynthesis) expect(requests.at(-1).text.endsWith(spec.finalSynthesis)).toBe(true);
		expect(outcome.kind).toBe("answered");
		expect(outcome.text.endsWith(result)).toBe(true);
	});
	await fc.assert(property, { numRuns: 15, seed: 7 });
});

test("a failed step re-enters no earlier one, and the plan gives up in its own words", async () => {
	const property = fc.property(plan, fc.nat(9), async (spec, failing) => {
		const answer = (request, index) => (index === failing ? { ok: false, reason: "no" } : succeed(request, "fine"));
		const { requests, outcome } = await run(assemble(spec, PROVENANCE), answer);
		expect(requests).toHaveLength(failing + 1);
		expect(outcome).toEqual({ kind: "gave_up", text: spec.failureMessage });
	});
	await fc.assert(property, { numRuns: 8, seed: 7 });
});

test("so does the text of checks, alternatives, conditions and criteria", async () => {
	const property = fc.property(text, text, text, async (command, alternative, value) => {
		const terms = {
			checks: [{ command }, { command, once: true }],
			alternatives: [alternative],
			rollback: true,
			outputs: [{ name: "word", type: "string" }],
			continueWhen: { output: "word", op: "eq", value },
		};
		const only = {
			id: "a",
			title: value,
			instruction: "Do.",
			expectedResult: "Done",
			executor: "pi",
			requiredTools: [],
		};
		const criteria = [{ criterion: value, evidence: alternative, check: command }];
		const spec = {
			title: "T",
			objective: "O",
			failureMessage: "F",
			steps: [{ ...only, ...terms }],
			acceptanceCriteria: criteria,
		};
		const { requests, outcome } = await run(assemble(spec, PROVENANCE), ({ operation, args }, index) => {
			const outputs = { word: args?.instruction === alternative ? value : "other" };
			return operation === "pi_reject"
				? { ok: false, reason: "no" }
				: { ok: true, value: { index, summary: "s", outputs } };
		});
		expect(requests.filter(({ kind }) => kind === "exec").map(({ args }) => args)).toMatchObject([
			{ checks: [command, { command, once: true }] },
			[`word must be eq ${JSON.stringify(value)}, and is other`],
			{ instruction: alternative },
			{ criteria },
		]);
		expect(outcome.kind).toBe("answered");
	});
	await fc.assert(property, { numRuns: 4, seed: 7 });
});
