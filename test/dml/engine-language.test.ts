import { describe, expect, test } from "vitest";
import { answered, failedWith, ok, runProgram } from "../support/dml-program.ts";

describe.concurrent("the language", () => {
	test("is ordinary Prolog, and a program's own definitions win", async () => {
		const { outputs } = await runProgram(`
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
		expect((await runProgram(source)).outcome).toEqual(outcome);
	});

	test("the entry with as many arguments wins, and otherwise the first of /1, /2, /3 and /0", async () => {
		const source = "agent_main :- answer(none).\nagent_main(A, B) :- string(A), answer([A, B]).";
		expect((await runProgram(source)).outcome).toEqual(answered("none"));
		expect((await runProgram(source, { args: ["42"] })).outcome).toEqual(answered("[42,_1]"));
		expect((await runProgram(source, { args: ["a", "b", "c"] })).outcome).toEqual(answered("[a,b]"));
	});

	test("empty lines are dropped, and what is written becomes log lines", async () => {
		const { outputs, logs } = await runProgram(
			'agent_main :- output(""), yield(a), log(b), write(c), format("é~n"), write(d).',
		);
		expect({ outputs, logs }).toEqual({ outputs: ["a"], logs: ["b", "cé", "d"] });
	});

	test("only literals in goal position are interpolated", async () => {
		const { outputs } = await runProgram(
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

	test("a BOM, CRLF, CR and a missing final newline change nothing", async () => {
		const { outcome } = await runProgram('\uFEFF% start\ragent_main :-\r\n\tanswer("a\r\nb"). % end');
		expect(outcome).toEqual(answered("a\nb"));
	});
});
