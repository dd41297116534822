import { beforeAll, expect, test } from "vitest";
import { runProgram } from "../support/dml-program.ts";

const DEFINITIONS = String.raw`
:- use_module(library(clpfd)).
:- use_module(library(clpq)).
:- op(700, xfx, likes).
:- dynamic empty/1.
:- initialization(assertz(started(yes))).
:- param(colour, "A colour", blue).
cut(1) :- !.
apart(1).
cut(2).
apart(2).
body(X) :- member(X, [1, 2, 3]).
k(1).
last(_, mine).
fact("hi {Name}").
ann likes tea.
greeting --> [hello], ( [world] | [you] ).
verify(a, b, own).
`;

/** Each goal binds V. */
const STATEMENTS = [
	["cut prunes", "findall(X, cut(X), V)", "[1]"],
	["a rule gives all its solutions", "findall(X, body(X), V)", "[1,2,3]"],
	["clauses need not be adjacent", "findall(X, apart(X), V)", "[1,2]"],
	["asserted and written clauses are one predicate", "assertz(k(2)), retract(k(1)), findall(X, k(X), V)", "[2]"],
	["asserts survive backtracking", "( assertz(kept(a)), fail ; kept(V) )", "a"],
	[
		"a program's own definition wins over a library's and a judgment's",
		"last([1], A), verify(a, b, B), V = A-B",
		"mine-own",
	],
	["a task term as data is unchanged", "V = task(a, b)", "task(a,b)"],
	["a string in a fact is not interpolated", "fact(V)", "hi {Name}"],
	["run-time text is not interpolated", 'V = "{colour} {open"', "{colour} {open"],
	["dict access is evaluated", "D = _{a: _{b: 5}}, V = D.a.b", "5"],
	[
		"DML goals work under once, ignore, *-> and lambdas",
		"once(user(a)), ignore(user(b)), ( user(c) *-> true ), maplist([X]>>user(X), [d]), get_memory(M), length(M, V)",
		"4",
	],
	["own predicates work under call/N, and a variable is a goal", "G = body(V), once(call(G)), once(G)", "1"],
	["setof takes ^", "setof(X, Y^member(X-Y, [b-1, a-2]), V)", "[a,b]"],
	["an empty dynamic predicate fails", "( empty(_) -> V = yes ; V = no )", "no"],
	["operators can be declared", "ann likes V", "tea"],
	["directives run", "started(V)", "yes"],
	["a param's default applies, and an absent param fails", 'param("colour", V), \\+ param(size, _)', "blue"],
	[
		"integers are unbounded, and rationals exact",
		"A is 2 ** 70, B is 1 rdiv 3 + 1 rdiv 6, V = [A, B]",
		"[1180591620717411303424,1r2]",
	],
	["double quotes give strings", '( string("a") -> V = string ; V = other )', "string"],
	["grammar rules work", "findall(W, phrase(greeting, [hello, W]), V)", "[world,you]"],
	["catch and throw work", "catch(throw(ball), V, true)", "ball"],
	["CLP(FD) solves", "V in 1..9, V * V #= 49", "7"],
	["CLP(Q) solves", "{ 3 * V = 1 }", "1r3"],
];

let outputs;
beforeAll(async () => {
	const clauses = STATEMENTS.map(([, goal], at) => `case(${at}, V) :- ${goal}.`);
	const main = "agent_main :- forall(between(0, 99, N), ( case(N, V) -> output(N = V) ; true )).";
	const run = await runProgram([DEFINITIONS, ...clauses, main].join("\n"));
	expect(run.outcome).toEqual({ kind: "succeeded" });
	outputs = run.outputs;
});

test.each(STATEMENTS.map(([name, , value], at) => [name, `${at}=${value}`]))("%s", (_name, line) => {
	expect(outputs).toContain(line);
});

test.each([
	["CLP(R) solves", ":- use_module(library(clpr)).\nagent_main :- { 2 * X = 3 }, answer(X).", { text: "1.5" }],
	[
		"JSON's library loads under its old name",
		':- use_module(library(http/json)).\nagent_main :- atom_json_dict("[1]", L, []), answer(L).',
		{ text: "[1]" },
	],
	["an answer cannot be caught", "agent_main :- catch(answer(a), _, true), answer(b).", { text: "a" }],
	["an exception skips the fallback", "agent_main :- throw(x).\nagent_main :- answer(no).", { kind: "error" }],
	[
		"no run sees another's facts",
		"agent_main :- ( retract(kept(_)) -> answer(old) ; answer(fresh) ).",
		{ text: "fresh" },
	],
	[
		"a tool with no body is not offered",
		'tool(t(_), "x").\nagent_main :- catch(( T = t, with_tools([T], true) ), _, answer(none)).',
		{ text: "none" },
	],
])("%s", async (_name, source, outcome) => {
	expect((await runProgram(source)).outcome).toMatchObject(outcome);
});
