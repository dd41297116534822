import { describe, expect, test } from "vitest";
import type { Effect, RunOptions } from "../../src/dml/engine/types.ts";
import { ok, runProgram } from "../support/dml-program.ts";

/** `script` maps a task's text to its turns, and a turn is a list of calls such as "add 1 2". */
async function run(source: string, script: Record<string, string[][]> = {}, options: Partial<RunOptions> = {}) {
	const respond = ({ index, request }: Effect) => {
		if (request.kind !== "task") return ok("{X} ~w");
		const calls = script[request.text]?.[request.turns.length]?.map((call) => {
			const [name = "", ...args] = call.split(" ");
			return { name, args };
		});
		if (calls) return ok({ effect: index, calls });
		return ok({ outputs: Object.fromEntries(request.outputs.map(({ name }) => [name, "given"])) });
	};
	const ran = await runProgram(source, { respond, ...options });
	const tasks = ran.requests.filter((request) => request.kind === "task");
	return {
		...ran,
		tasks,
		results: tasks.at(-1)?.turns.flatMap((turn) => turn.results),
		offers: tasks.map(({ text, tools }) => `${text}: ${tools.map(({ name }) => name).join(" ")}`),
	};
}

describe.concurrent("a task", () => {
	test("asks again after each turn, with the results of all earlier ones, and remembers no calls", async () => {
		const { tasks, outputs } = await run(
			`tool(shout(Text, Loud), "Upper-case") :- string_upper(Text, Loud).
			agent_main :- task("Go", R), output(R), get_memory(M), length(M, N), output(N).`,
			{ Go: [["shout a", "shout b"], [], ["shout c"]] },
		);
		const turns = [
			{ effect: 0, results: ["A", "B"] },
			{ effect: 1, results: [] },
			{ effect: 2, results: ["C"] },
		];
		expect(tasks.map((task) => task.turns)).toEqual([0, 1, 2, 3].map((count) => turns.slice(0, count)));
		expect(outputs).toEqual(["given", "2"]);
	});

	test("has one solution, and does not compare an output that is already bound", async () => {
		const { tasks, outputs } = await run(`agent_main :-
			A = mine, B = [1], findall(A-B, task("Go", A, B), All), output(All),
			task("Again", A), get_memory([_, Reply]), output(Reply.content).`);
		expect(tasks).toHaveLength(2);
		expect(outputs).toEqual(["[mine-[1]]", "Task completed. Results: A: given"]);
	});

	test("asks for each output form by its type", async () => {
		const { tasks } = await run(`agent_main :-
			task("a", string(_), number(_), float(_), list(_)), prompt("b", object(_), dict(_), list(integer(_))).`);
		expect(tasks.map(({ outputs }) => outputs.map(({ type }) => type))).toEqual([
			["string", "number", "number", "list"],
			["object", "object", { list: "integer" }],
		]);
	});
});

test.concurrent("memory follows the stack and is undone as bindings are", async () => {
	const { outputs } = await run(`
		show :- get_memory(M), findall(C, (member(D, M), C = D.content), Cs), output(Cs).
		agent_main :-
			pop_context, system(s), push_context, user(a), show, pop_context, show,
			\\+ \\+ user(x), findall(_, user(x), _), forall(user(x), true), aggregate_all(count, user(x), _),
			bagof(1, user(x), _), setof(1, user(x), _), catch((user(x), throw(e)), e, true), prompt("x"),
			( push_context(clear), fail ; true ), maplist(user, [b]), ( user(c) -> true ; true ), pop_context, show,
			clear_memory, show.`);
	expect(outputs).toEqual(["[s,a]", "[s]", "[s,b,c]", "[]"]);
});

describe.concurrent("a tool", () => {
	test("is offered once, as its first clause has it, and never to a prompt", async () => {
		const { tasks } = await run(`
			tool(pick(Key, Key, _, "x", _), "First") :- true.
			tool(ping) :- true.
			tool(pick(_A, _B, _C, _D, _), "Second") :- true.
			tool(now(_), "Now") :- true.
			tool(finish(_), "No") :- true.
			tool(set_result(_), "No") :- true.
			agent_main :- task("a"), prompt("b").`);
		expect(tasks.map(({ tools }) => tools)).toEqual([
			[
				{ name: "pick", description: "First", inputs: ["Key", "Key2", "arg3", "arg4"] },
				{ name: "ping", description: "", inputs: [] },
				{ name: "now", description: "Now", inputs: [] },
			],
			[],
		]);
	});

	test("tries its clauses in order, with cut, for one solution", async () => {
		const { results, outputs } = await run(
			`tool(pick("cut", _)) :- !, fail.
			tool(pick(Key, R)) :- Key == "if" -> R = then.
			tool(pick(_, R)) :- member(R, [1, 2]), output(R).
			agent_main :- task("Go"), fail.`,
			{ Go: [["pick cut", "pick if", "pick other"]] },
		);
		expect({ results, outputs }).toEqual({ results: [false, "then", 1], outputs: ["1"] });
	});

	test("gives JSON, true, false or the message of what it threw", async () => {
		const { results, outcome } = await run(
			`tool(json(R)) :- R = _{a: [1, "é", null]}.
			tool(unbound(_)) :- true.
			tool(bare) :- true.
			tool(fails(_)) :- fail.
			tool(throws(_)) :- atom_length(_, _).
			tool(cyclic(R)) :- R = f(R).
			agent_main :- task("Go").`,
			{ Go: [["json", "unbound", "bare", "fails", "throws", "cyclic", "absent"]] },
		);
		expect(results).toEqual([
			{ a: [1, "é", null] },
			true,
			true,
			false,
			{ message: expect.stringContaining("not sufficiently instantiated") },
			{ message: expect.stringContaining("cyclic") },
			{ error: "There is no tool named absent." },
		]);
		expect(outcome).toEqual({ kind: "succeeded" });
	});

	test("ends with an error at answer, give_up or input, whatever would catch it", async () => {
		const { results, outputs, outcome } = await run(
			`tool(a(_)) :- catch(answer(x), _, output(caught)), output(after).
			tool(a(_)) :- output(next).
			tool(b(_)) :- findall(_, (member(_, [1, 2]), \\+ catch(give_up(x), _, true)), _), output(after).
			tool(c(R)) :- input("Name?", R).
			tool(d(1)) :- catch(with_output_to(string(_), answer(x)), _, true).
			agent_main :- findall(X, (member(X, [1]), task("Go")), Xs), answer(Xs).`,
			{ Go: [["a", "b", "c", "d"]] },
		);
		expect(results).toEqual(
			["answer/1", "give_up/1", "input/2", "answer/1"].map((name) => ({
				error: `${name} cannot be used inside a tool.`,
			})),
		);
		expect(outputs).toEqual([]);
		expect(outcome).toMatchObject({ kind: "answered", text: "[1]" });
	});

	test("has its own memory and stack, shares facts, and shows output but no log", async () => {
		const { results, outputs, logs } = await run(
			`tool(peek(M)) :- pop_context, get_memory(M), user(inner), push_context, assertz(seen(1)), output(o), log(l).
			agent_main :-
				user(a), push_context, user(b), task("Go"), seen(1),
				get_memory(M), length(M, N), pop_context, get_memory([Only]), output([N, Only.content]).`,
			{ Go: [["peek", "peek"]] },
		);
		expect({ results, outputs, logs }).toEqual({ results: [[], []], outputs: ["o", "o", "[4,a]"], logs: [] });
	});

	test("starts with no scope, and its tasks are not offered a running tool", async () => {
		const { offers } = await run(
			`tool(a(R)) :- task("in a", R).
			tool(b(R)) :- with_tools([a, c], task("in b", R)).
			tool(c(_)) :- true.
			agent_main :- with_tools([a], task("top")).`,
			{ top: [["a"]], "in a": [["b"]] },
		);
		expect(offers).toEqual(["top: a", "in a: b c", "in b: c", "in a: b c", "top: a"]);
	});

	test("cannot outrun the gas", async () => {
		const source = 'tool(spin) :- catch((repeat, fail), _, true).\nagent_main :- task("Go").';
		const { outcome } = await run(source, { Go: [["spin"]] }, { gasLimit: 100 });
		expect(outcome).toEqual({ kind: "error", message: expect.stringContaining("gasLimit") });
	});
});

describe.concurrent("a scope", () => {
	const tools = "tool(a) :- true.\ntool(b) :- true.\ntool(c) :- true.\n";

	test("replaces the outer one until it is left, by any way out", async () => {
		const { offers } = await run(`${tools}agent_main :-
			with_tools([a, "b"], (task("outer"), without_tools([a], task("inner")), task("restored"))),
			( with_tools([], (task("none"), fail)) ; task("failed") ),
			catch(with_tools([a], throw(e)), e, task("thrown")),
			with_tools([c], (member(N, [1, 2]), task("try {N}"))), task("left"), N == 2.`);
		expect(offers).toEqual([
			"outer: a b",
			"inner: b c",
			"restored: a b",
			"none: ",
			"failed: a b c",
			"thrown: a b c",
			"try 1: c",
			"left: a b c",
			"try 2: c",
			"left: a b c",
		]);
	});

	test("that names an unknown tool is an error", async () => {
		const { outcome } = await run(`${tools}agent_main :- T = typo, without_tools([T], true).`);
		expect(outcome.message).toMatch(/^plan\.dml:4:25: typo is not a tool of this program; its tools are \[a,b,c\]/);
	});
});

describe.concurrent("input", () => {
	test("gives a string, and leaves run-time text alone", async () => {
		const { requests, outputs } = await run(
			'agent_main :- X = 1, input("Name?", S), string(S), input(S, T), output(T), X == 1.',
		);
		expect(requests).toEqual(["Name?", "{X} ~w"].map((prompt) => ({ kind: "input", prompt })));
		expect(outputs).toEqual(["{X} ~w"]);
	});

	test("ends the run when it is cancelled", async () => {
		const source = 'agent_main :- catch(input("Name?", _), _, true).\nagent_main.';
		const { outcome } = await runProgram(source, { respond: () => ({ ok: false, reason: "cancelled" }) });
		expect(outcome).toEqual({ kind: "error", message: expect.stringContaining("no reply") });
	});
});

test("a replay asks for nothing twice: in findall, after backtracking or in a nested tool call", async () => {
	const source = `
		tool(outer(R)) :- task("Nested", R).
		tool(inner(R)) :- exec(b, R).
		agent_main :-
			findall(R, (member(N, [1, 2]), exec(a(N), R)), _), ( prompt("Draft"), fail ; true ), task("Go", A), answer(A).`;
	const script = { Go: [["outer"]], Nested: [["inner"]] };
	const { journal, outcome } = await run(source, script);
	expect(journal).toHaveLength(8);
	await Promise.all(
		[1, 3, 6].map(async (count) => {
			const resumed = await run(source, script, { replay: journal.slice(0, count) });
			expect(resumed).toMatchObject({ outcome, journal: journal.slice(count) });
		}),
	);
});
