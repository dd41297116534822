import * as fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { loadProgram } from "../../src/dml/engine/engine.ts";
import { escapeBraces, quoteString } from "../../src/dml/engine/quote.ts";
import type { Effect, EffectResult, Json, RunOptions } from "../../src/dml/engine/types.ts";

type Setup = Partial<RunOptions> & { respond?: (effect: Effect) => EffectResult };

const ok = (value: Json): EffectResult => ({ ok: true, value });
const answered = (text: string, fallback = false) => ({ kind: "answered", text, fallback });
const failedWith = (part: string) => ({ kind: "error", message: expect.stringContaining(part) });

const defaults: RunOptions = {
	args: [],
	params: { workspace_path: "/project" },
	memory: [],
	seed: 1,
	gasLimit: 100_000,
	replay: [],
	skipOutputs: 0,
	onOutput() {},
	onLog() {},
	onEffect() {},
};

async function run(source: string, { respond = () => ok("done"), ...options }: Setup = {}) {
	const engine = await loadProgram("plan.dml", source);
	const outputs: string[] = [];
	const logs: string[] = [];
	const journal: (Effect & { result: EffectResult })[] = [];
	const outcome = await engine.run({
		...defaults,
		onOutput: (text) => outputs.push(text),
		onLog: (text) => logs.push(text),
		onEffect(effect) {
			const result = respond(effect);
			journal.push({ ...effect, result });
			engine.reply(result);
		},
		...options,
	});
	return { outcome, outputs, logs, journal, requests: journal.map(({ request }) => request), calls: engine.calls };
}

async function problems(source: string): Promise<string[]> {
	return loadProgram("plan.dml", source).then(
		(engine) => {
			engine.close();
			return [];
		},
		(error: Error) => error.message.split("\n"),
	);
}

describe.concurrent("the language", () => {
	test("is ordinary Prolog, and a program's own definitions win", async () => {
		const { outputs } = await run(`
			:- use_module(library(clpfd)).
			:- op(700, xfx, ===>).
			:- dynamic seen/1.
			:- table fib/2.
			:- initialization(output(last)).
			:- output(first).
			one(1) :- !.
			one(2).
			fib(N, F) :- ( N < 2 -> F = N ; A is N - 1, B is N - 2, fib(A, X), fib(B, Y), F is X + Y ).
			greeting --> "hi ", [_].
			size(N, Size), N > 9 => Size = big.
			size(_, Size) => Size = small.
			last(mine, _).
			transpose(mine, _).
			user(mine).
			kept(1).
			agent_main :-
				findall(X, one(X), Xs), output(Xs),
				7 #= Y + 3, output(Y ===> 4),
				\\+ seen(_), assertz(kept(2)), findall(K, kept(K), Ks), output(Ks),
				fib(70, F), output(F),
				phrase(greeting, \`hi x\`), size(1, S), output(S),
				last(A, _), transpose(B, _), user(C), output([A, B, C]),
				setof(V, D^(member(D, [_{k: 2}, _{k: 1}]), V = D.k), Vs), output(Vs).`);
		expect(outputs).toEqual([
			"first",
			"last",
			"[1]",
			"4===>4",
			"[1,2]",
			"190392490709135",
			"small",
			"[mine,mine,mine]",
			"[1,2]",
		]);
	});

	test.for([
		["agent_main.", { kind: "succeeded" }],
		["agent_main :- fail.", { kind: "no_solution" }],
		["agent_main :- catch(answer(a), _, true), answer(b).", answered("a")],
		['agent_main :- X = 1, catch(give_up("no {X}"), _, true).', { kind: "gave_up", text: "no 1" }],
		["agent_main :- fail.\nagent_main :- answer(sorry).", answered("sorry", true)],
		["agent_main :- throw(oops(_)).\nagent_main :- answer(sorry).", failedWith("Uncaught exception: oops(_)")],
		["agent_main :- atom_length(_, _).", failedWith("not sufficiently instantiated")],
		["agent_main :- length(_, 1000000000).", failedWith("256 MB")],
		[":- 1 > 2.\nagent_main.", failedWith("A directive failed: 1>2")],
	] as const)("%s has its outcome", async ([source, outcome]) => {
		expect((await run(source)).outcome).toEqual(outcome);
	});

	test("the entry with as many arguments wins, and otherwise the first of /1, /2, /3 and /0", async () => {
		const source = "agent_main :- answer(none).\nagent_main(A, B) :- string(A), answer([A, B]).";
		expect((await run(source)).outcome).toEqual(answered("none"));
		expect((await run(source, { args: ["42"] })).outcome).toEqual(answered("[42,_1]"));
		expect((await run(source, { args: ["a", "b", "c"] })).outcome).toEqual(answered("[a,b]"));
	});

	test("empty lines are dropped, and what is written becomes log lines", async () => {
		const { outputs, logs } = await run(
			'agent_main :- output(""), yield(a), log(b), write(c), format("é~n"), write(d).',
		);
		expect({ outputs, logs }).toEqual({ outputs: ["a"], logs: ["b", "cé", "d"] });
	});

	test("only literals in goal position are interpolated", async () => {
		const { outputs } = await run(
			`:- param(depth, "How deep", 3).
			:- param(width, "How wide", 1).
			twice(Goal) :- Goal, Goal.
			agent_main :-
				Größe = 2,
				output("{Größe} {{Größe}} {Depth} {width} {workspace_path} {} {\\"a\\": 1} {→} ~w"),
				forall(member(X, [a]), once(output('{X}'))),
				maplist([Y]>>output("{Y}"), [b]),
				twice(output("{Größe}")),
				Data = output("{Größe}"), output(Data),
				exec(read, Text), output("{Text}").`,
			{ params: { workspace_path: "/project", width: 5 }, respond: () => ok("{Größe} {depth}") },
		);
		expect(outputs).toEqual([
			'2 {Größe} 3 5 /project {} {"a": 1} {→} ~w',
			"a",
			"b",
			"2",
			"2",
			"output({Größe})",
			"{Größe} {depth}",
		]);
	});

	test("a BOM, CRLF and a missing final newline change nothing", async () => {
		const { outcome } = await run('\uFEFFagent_main :-\r\n\tanswer("a\r\nb"). % end');
		expect(outcome).toEqual(answered("a\nb"));
	});
});

describe.concurrent("effects", () => {
	test("a task sends its memory and typed outputs under unique source names, and is remembered", async () => {
		const { requests, outcome } = await run(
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
		const { outcome } = await run('agent_main :- \\+ exec(a, _), ignore(task("Go")), get_memory(M), answer(M).', {
			respond: () => ({ ok: false, reason: "no" }),
		});
		expect(outcome).toEqual(answered("[]"));
	});

	test("exec takes every form, also when built at run time", async () => {
		const { requests } = await run(`agent_main :-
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
				const { outputs } = await run(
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
		const { requests } = await run("agent_main :- exec(a, V), exec(b(v: V), _).", {
			respond: () => ok([odd, value]),
		});
		expect(requests[1]).toEqual({ kind: "exec", operation: "b", args: { v: [odd, value] } });
	});

	test("a result of 4 MB crosses the bridge", async () => {
		const text = "é\n".repeat(1_400_000);
		const { outcome } = await run("agent_main :- exec(a, T), answer(T).", { respond: () => ok(text) });
		expect(outcome.kind === "answered" && outcome.text === text).toBe(true);
	});
});

describe.concurrent("replay", () => {
	const source = `agent_main :-
		output(start), log(early), get_time(T), random_between(1, 1000000, R), format(string(V), "~w", [_]),
		exec(a(T, R, V, _), _), output(middle), log(late), exec(b, _), answer(R).`;
	const respond = () => ok(1_700_000_000.5);

	test("repeats no effect, output or log line, and then goes live", async () => {
		const first = await run(source, { respond });
		const resumed = await run(source, { respond, replay: first.journal.slice(0, 2), skipOutputs: 1 });
		expect(first.requests[0]).toEqual({ kind: "clock" });
		expect(resumed).toMatchObject({
			outcome: first.outcome,
			journal: first.journal.slice(2),
			outputs: ["middle"],
			logs: ["late"],
		});
	});

	test("diverges at a different request, or when recorded effects are left over", async () => {
		const { journal } = await run(source, { respond });
		expect((await run(source, { replay: journal, seed: 2 })).outcome).toEqual({ kind: "diverged", index: 1 });
		const shorter = await run("agent_main :- get_time(_), answer(a).", { replay: journal });
		expect(shorter.outcome).toEqual({ kind: "diverged", index: 1 });
	});
});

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

describe.concurrent("limits hold under a catch-all", () => {
	test.for([
		["gasLimit", "repeat, catch_with_backtrace((repeat, fail), _, true), fail", 100],
		["256 MB", "length(_, 20000000)"],
		["256 MB", "numlist(1, 1000, L), repeat, assertz(big(L)), fail"],
		["4 MB", 'format(string(S), "~*c", [5000000, 0\'x]), exec(a(S), _)'],
		["100,000", "repeat, nl, fail"],
		["16 MB", 'format(string(S), "~*c", [1000000, 0\'x]), repeat, output(S), fail'],
		["JavaScript", 'G =.. [js_run_script, "1"], system:G'],
		["exit", "G =.. [halt, 3], system:G"],
		["not supported", "G =.. [size_file, a, _], G"],
	] as const)("%s: %s", async ([limit, goal, gasLimit = 100_000]) => {
		const { outcome } = await run(`agent_main :- catch((${goal}), _, true), answer(escaped).`, { gasLimit });
		expect(outcome).toEqual(failedWith(limit));
	});

	test("each effect refills the gas", async () => {
		const source = "agent_main :- forall(between(1, 20, _), (forall(between(1, 2000, N), N > 0), exec(a, _))).";
		expect((await run(source, { gasLimit: 10 })).outcome).toEqual({ kind: "succeeded" });
	});
});

describe("stopping", () => {
	test("the watchdog counts computing, not waiting for the host", async ({ onTestFinished }) => {
		vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
		onTestFinished(() => void vi.useRealTimers());
		const engine = await loadProgram("plan.dml", "agent_main :- exec(a, _), output(busy), repeat, fail.");
		const outputs: string[] = [];
		const outcome = await engine.run({
			...defaults,
			gasLimit: 1e12,
			onEffect() {
				vi.advanceTimersByTime(600_000);
				engine.reply(ok(null));
			},
			onOutput(text) {
				outputs.push(text);
				vi.advanceTimersByTime(60_000);
			},
		});
		expect({ outputs, outcome }).toEqual({ outputs: ["busy"], outcome: failedWith("60 s") });
	});

	test("an abort rejects a load and closes a run", async () => {
		const loading = new AbortController();
		const loaded = loadProgram("plan.dml", "agent_main.", { signal: loading.signal });
		loading.abort();
		await expect(loaded).rejects.toThrow("aborted");

		const running = new AbortController();
		const engine = await loadProgram("plan.dml", "agent_main :- output(a), repeat, fail.", {
			signal: running.signal,
		});
		expect(await engine.run({ ...defaults, onOutput: () => running.abort() })).toEqual({ kind: "closed" });
	});

	test("a callback that throws ends the run with its message", async () => {
		const { outcome } = await run("agent_main :- exec(a, _).", {
			respond() {
				throw new Error("disk full");
			},
		});
		expect(outcome).toEqual(failedWith("disk full"));
	});
});
