import { describe, expect, test } from "vitest";
import { loadProgram } from "../../src/dml/engine/engine.ts";

async function problems(source: string): Promise<string[]> {
	return loadProgram("plan.dml", source).then(
		(engine) => {
			engine.close();
			return [];
		},
		(error: Error) => error.message.split("\n"),
	);
}

describe.concurrent("loading", () => {
	test("lists calls in source order, with only their literals", async () => {
		const engine = await loadProgram(
			"plan.dml",
			`:- output("😀 not in a clause"), repeat, fail.
			agent_main(X) :-
				output("Step {{X}}"), output("{X}"),
				once(exec(step(tools: ["read"], instruction: X), _)),
				task("Sum up"), prompt("{X}"),
				exec(run("ls", [X]), _).`,
		);
		engine.close();
		expect(engine.calls[1]).toMatchObject({ file: "plan.dml", column: 10 });
		expect(engine.calls.map(({ file: _, column: __, ...call }) => call)).toEqual([
			{ line: 3, kind: "output", text: "Step {X}" },
			{ line: 4, kind: "exec", operation: "step", args: { tools: ["read"], instruction: null } },
			{ line: 5, kind: "task", text: "Sum up" },
			{ line: 5, kind: "task" },
			{ line: 6, kind: "exec", operation: "run", args: ["ls", null] },
		]);
	});

	test("reports every syntax error with its place", async () => {
		expect(await problems('a :- "😀", x y.\nagent_main.\nb :- "open')).toEqual([
			"plan.dml:1:12: Syntax error: Operator expected",
			expect.stringMatching(/^plan.dml:3:\d+: Syntax error: End of file in quoted string/),
		]);
	});

	test("reports mistakes that would otherwise show only in mid-run", async () => {
		const source = 'answer(1).\nmain :- output("{Typo}"),\n  findall(X, mian(X), _), maplist(main, [1]).';
		expect(await problems(source)).toEqual([
			"plan.dml:1:1: answer/1 is built in and cannot be redefined; give yours another name",
			"plan.dml:1:1: the program has no agent_main with 0 to 3 arguments",
			expect.stringContaining("plan.dml:2:9: {Typo} is neither a variable"),
			"plan.dml:3:14: mian/1 is not defined; did you mean main?",
			"plan.dml:3:35: main/1 is not defined, but main/0 is",
		]);
	});

	test("accepts predicates that are asserted or autoloaded", async () => {
		const source = "agent_main :- assertz(a(1)), a(_), F = b(1), assertz(F), b(_), pairs_keys([], _).";
		expect(await problems(source)).toEqual([]);
	});

	test("refuses what is not supported, line by line", async () => {
		const lines = [
			'a :- see("f").',
			"b :- use_module(library(chr)).",
			"c :- with_recipe(a, true).",
			'agent_main :- holds("state", "Done?").',
		];
		expect(await problems(lines.join("\n"))).toEqual(
			lines.map((_, index) => expect.stringMatching(`^plan.dml:${index + 1}:\\d+: .* not supported`)),
		);
	});

	test("refuses over 1 MB of source", async () => {
		expect(await problems("%".repeat(1024 * 1024 + 1))).toEqual([expect.stringContaining("limit of 1 MB")]);
	});
});
