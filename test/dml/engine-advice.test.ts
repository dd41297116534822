import { describe, expect, test } from "vitest";
import { loadProgram } from "../../src/dml/engine/engine.ts";
import { ok, runProgram } from "../support/dml-program.ts";

const workspace = (files) => ({
	readSource(path) {
		if (!(path in files)) throw new Error("there is no such file");
		return files[path];
	},
});
const fileHost =
	(files) =>
	({ request }) =>
		ok({ value: request.operation === "read" ? files[request.path] : request.path in files });
const refusal = (source, files = {}) =>
	loadProgram("plan.dml", source, workspace(files)).then(
		(engine) => engine.close(),
		(error) => error.message,
	);

describe("consult", () => {
	test("as a directive loads each file once, in every form, with tools and interpolation", async () => {
		const files = {
			"lib/a.dml": '\ufeff:- module(a, []).\r\n:- consult("lib/b").\r\nn(1).\r\nsay(X) :- answer("é {X}").',
			"lib/b.pl": ':- consult("lib/a.dml").\nn(2).\ntool(echo(A, A)) :- true.',
			"c.dml": "n(3).",
		};
		const source =
			":- [\"lib/a\"].\n:- use_module('./c.dml').\n:- ensure_loaded(c).\nagent_main :- findall(N, n(N), L), with_tools([echo], say(L)).";
		expect((await runProgram(source, {}, workspace(files))).outcome).toMatchObject({
			text: "é [2,1,3]",
		});
	});

	test("as a goal reads through an effect, and runs the file's directives", async () => {
		const files = { "made.dml": ":- output(loaded).\nn(2).\ntwice(X) :- Y is 2 * X, answer(Y)." };
		const { outcome, outputs } = await runProgram(
			"n(1).\nagent_main :- consult(made), aggregate_all(sum(N), n(N), S), twice(S).",
			{ respond: fileHost(files) },
		);
		expect([outcome.text, outputs]).toEqual(["6", ["loaded"]]);
	});

	test("names the consulted file in its problems", async () => {
		expect(await refusal(":- consult(lib).\nagent_main.", { "lib.dml": "a.\nb :- c(." })).toMatch(
			/^lib\.dml:2:\d+: /,
		);
		expect(await refusal("agent_main.\n:- consult(gone).")).toBe(
			"plan.dml:2:1: gone cannot be consulted: there is no such file",
		);
		const { outcome } = await runProgram("agent_main :- consult(bad).", {
			respond: fileHost({ "bad.dml": "a.\nb(." }),
		});
		expect(outcome.message).toMatch(/^bad\.dml:2:\d+: /);
	});
});

describe.concurrent("an error names its place and its goal", () => {
	test.for([
		[
			"a type error after an effect",
			"half(X, Y) :-\n  Y is X / 2.\nagent_main :- exec(a, R), half(R, _).",
			/^plan\.dml:2:3: .*\n {2}in Y is X \/ 2$/,
		],
		[
			"a throw",
			"agent_main :- member(X, [1, 2]), X > 1, throw(oops(X)).",
			/^plan\.dml:1:41: .*oops\(2\)\n {2}in throw\(oops\(X\)\)$/,
		],
		[
			"an unknown goal built at run time",
			"agent_main :- G =.. [outptu, a], G.",
			/^plan\.dml:1:34: outptu\/1 is not defined; did you mean output\?/,
		],
		["an endless loop", "loop :- loop.\nagent_main :- loop.", /^plan\.dml:1:9: .*gasLimit of 100 .*\n {2}in loop$/],
	])("for %s", async ([, source, message]) => {
		const { outcome, requests } = await runProgram(source, { gasLimit: 100 });
		expect(outcome.message).toMatch(message);
		expect(requests.length).toBeLessThanOrEqual(1);
	});
});

test("lint suggests a near name for a predicate and for a tool", async () => {
	expect(await refusal("summarise(_).\nagent_main :- sumarise(a), lenght([], _).")).toMatch(
		/did you mean summarise\?\n.*did you mean length\?/,
	);
	expect(await refusal("tool(search(_, a)) :- true.\nagent_main :- with_tools([serch], true).")).toMatch(
		/^plan\.dml:2:15: serch .*did you mean search\?/,
	);
});

test("lint warns only where backtracking could repeat a paid call", async () => {
	const clauses = [
		'a :- member(X, [1, 2]), task("Try {X}", R), R == "yes".',
		"b :- ask(R), R == 1.",
		'ask(R) :- task("One", R).',
		'ask(R) :- task("Two", R).',
		"c :- once(ask(R)), R == 1.",
		"d :- ask(R), !, R == 1.",
		'e :- forall(member(X, [1, 2]), task("Try {X}")), 1 > 2.',
		'f :- member(X, [1, 2]), task("Try {X}", R), answer(R).',
		'agent_main :- task("Go", R), R == "yes".',
		"agent_main :- answer(no).",
	];
	const engine = await loadProgram("plan.dml", clauses.join("\n"));
	engine.close();
	expect(engine.warnings.map((warning) => warning.split(": ")[0])).toEqual(["plan.dml:1:25", "plan.dml:2:6"]);
});
