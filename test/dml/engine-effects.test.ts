import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { escapeBraces, quoteString } from "../../src/dml/engine/quote.ts";
import type { Json } from "../../src/dml/engine/types.ts";
import { answered, ok, runProgram } from "../support/dml-program.ts";

describe.concurrent("effects", () => {
	test("a task sends its memory and typed outputs under unique source names, and is remembered", async () => {
		const { requests, outcome } = await runProgram(
			`agent_main :-
				system("Be brief"), ( user("draft"), fail ; true ),
				push_context(clear), user("aside"), pop_context,
				task("Count", integer(N), list(string(Names)), _, boolean(_)),
				prompt("Alone"),
				task("Next"),
				answer([N, Names]).`,
			{
				memory: [{ role: "user", content: "Hello" }],
				respond: () => ok({ outputs: { N: 2, Names: ["a"], Var: "x", Var2: true, Summary: "s" } }),
			},
		);
		const hello = { role: "user", content: "Hello" };
		const system = { role: "system", content: "Be brief" };
		const summary = [{ name: "Summary", type: "string" }];
		expect(requests).toMatchObject([
			{
				kind: "task",
				text: "Count",
				memory: [hello, system],
				outputs: [
					{ name: "N", type: "integer" },
					{ name: "Names", type: { list: "string" } },
					{ name: "Var", type: "string" },
					{ name: "Var2", type: "boolean" },
				],
			},
			{ kind: "task", text: "Alone", memory: [], outputs: summary },
			{
				kind: "task",
				text: "Next",
				memory: [
					system,
					hello,
					{ role: "user", content: "Subtask: Count" },
					{ role: "assistant", content: 'Task completed. Results: N: 2, Names: ["a"], Var: x, Var2: true' },
				],
				outputs: summary,
			},
		]);
		expect(outcome).toEqual(answered("[2,[a]]"));
	});

	test("a failed result fails the goal and leaves memory unchanged", async () => {
		const { outcome } = await runProgram(
			'agent_main :- \\+ exec(a, _), ignore(task("Go")), get_memory(M), answer(M).',
			{
				respond: () => ({ ok: false, reason: "no" }),
			},
		);
		expect(outcome).toEqual(answered("[]"));
	});

	test("exec takes every form, also when built at run time", async () => {
		const { requests } = await runProgram(`agent_main :-
			exec(a, _), exec(b("x", y, 1.5, true, f(_), 12345678901234567890), _), exec(c(k: [1]), _),
			with_output_to(string(_), exec(d(_{k: 1}), _)), Call =.. [e, k: 2], Goal =.. [exec, Call, _], Goal.`);
		expect(requests).toEqual([
			{ kind: "exec", operation: "a", args: [] },
			{ kind: "exec", operation: "b", args: ["x", "y", 1.5, true, "f(_1)", "12345678901234567890"] },
			{ kind: "exec", operation: "c", args: { k: [1] } },
			{ kind: "exec", operation: "d", args: { k: 1 } },
			{ kind: "exec", operation: "e", args: { k: 2 } },
		]);
	});

	test("any text survives quoting, escaping and the bridge", async () => {
		const piece = fc.oneof(
			fc.constantFrom(
				"{",
				"}",
				"{{",
				"}}",
				"{X}",
				"X",
				"é",
				"1",
				"_",
				'"',
				"\\",
				"~w",
				"\r\n",
				"\0",
				"\uD800",
				"\uFEFF",
			),
			fc.string({ unit: "binary", maxLength: 2 }),
		);
		const text = fc.array(piece, { maxLength: 12, size: "max" }).map((pieces) => pieces.join(""));
		await fc.assert(
			fc.asyncProperty(fc.array(text, { minLength: 1, maxLength: 400, size: "max" }), async (texts) => {
				const goals = texts.map((each) => `output(${quoteString(escapeBraces(each))})`);
				const { outputs } = await runProgram(
					`agent_main :- X = 1, ${goals.join(",\n")}, exec(a, L), maplist(output, L).`,
					{
						respond: () => ok(texts),
					},
				);
				const expected = texts.filter(Boolean).map((each) => each.toWellFormed());
				expect(outputs).toEqual([...expected, ...expected]);
			}),
			{ numRuns: 4 },
		);
	});

	test("JSON values come back as they went in", async () => {
		const odd = JSON.parse('[4294967301, 1e21, -1e-7, {"$t": "v", "__proto__": [], "it\'s": -1, "1": {}, "": null}]');
		const generated = fc.sample(fc.jsonValue({ stringUnit: "binary", maxDepth: 3 }), 300);
		// An integer past 2^53 leaves Prolog as a string.
		const value: Json = JSON.parse(
			JSON.stringify(generated, (_key, each) => (Number.isInteger(each) && !Number.isSafeInteger(each) ? 0 : each)),
		);
		const { requests } = await runProgram("agent_main :- exec(a, V), exec(b(v: V), _).", {
			respond: () => ok([odd, value]),
		});
		expect(requests[1]).toEqual({ kind: "exec", operation: "b", args: { v: [odd, value] } });
	});

	test("a result of 4 MB crosses the bridge", async () => {
		const text = "é\n".repeat(1_400_000);
		const { outcome } = await runProgram("agent_main :- exec(a, T), answer(T).", { respond: () => ok(text) });
		expect(outcome.kind === "answered" && outcome.text === text).toBe(true);
	});
});

describe.concurrent("replay", () => {
	const source = `agent_main :-
		output(start), log(early), get_time(T), random_between(1, 1000000, R), format(string(V), "~w", [_]),
		exec(a(T, R, V, _), _), output(middle), log(late), exec(b, _), answer(R).`;
	const respond = () => ok(1_700_000_000.5);

	test("repeats no effect, output or log line, and then goes live", async () => {
		const first = await runProgram(source, { respond });
		const resumed = await runProgram(source, { respond, replay: first.journal.slice(0, 2), skipOutputs: 1 });
		expect(first.requests[0]).toEqual({ kind: "clock" });
		expect(resumed).toMatchObject({
			outcome: first.outcome,
			journal: first.journal.slice(2),
			outputs: ["middle"],
			logs: ["late"],
		});
	});

	test("diverges at a different request, or when recorded effects are left over", async () => {
		const { journal } = await runProgram(source, { respond });
		expect((await runProgram(source, { replay: journal, seed: 2 })).outcome).toEqual({ kind: "diverged", index: 1 });
		const shorter = await runProgram("agent_main :- get_time(_), answer(a).", { replay: journal });
		expect(shorter.outcome).toEqual({ kind: "diverged", index: 1 });
	});
});
