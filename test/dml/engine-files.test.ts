import { describe, expect, test } from "vitest";
import type { Effect, Json } from "../../src/dml/engine/types.ts";
import { ok, runProgram } from "../support/dml-program.ts";

async function run(source: string, values: Record<string, Json> = {}) {
	const respond = ({ request }: Effect) => {
		const path = request.kind === "file" ? request.path : "";
		if (path === "missing") return ok({ error: "missing", message: "It is gone." });
		if (path === "denied" || path === "failed") return ok({ error: path, message: "The host says no." });
		return ok({ value: values[path] ?? true });
	};
	const ran = await runProgram(source, { respond });
	const asked = ran.requests
		.filter((request) => request.kind === "file")
		.map(({ operation, path, text }) => [operation, path, text].join(" ").trimEnd());
	return { ...ran, asked };
}

describe.concurrent("workspace files", () => {
	test("each predicate asks the host, with the path as written", async () => {
		const { asked, outcome } = await run(
			`agent_main :-
				read_file("a", "text"), read_file_to_string(a, "text", []), write_file('/b', f(1)), append_file("../c", "x"),
				exists_file(d), \\+ exists_file(no), exists_directory(d), \\+ exists_directory(no),
				directory_files(dir, ['1', 'a.txt']),
				make_directory(e), make_directory_path("e/f"), delete_file(g), G =.. [delete_directory, e], G.`,
			{ a: "text", no: false, dir: ["1", "a.txt"] },
		);
		expect(outcome).toEqual({ kind: "succeeded" });
		expect(asked).toEqual([
			"read a",
			"read a",
			"write /b f(1)",
			"append ../c x",
			"exists_file d",
			"exists_file no",
			"exists_directory d",
			"exists_directory no",
			"directory_files dir",
			"make_directory e",
			"make_directory_path e/f",
			"delete_file g",
			"delete_directory e",
		]);
	});

	test("errors are ISO errors that carry the host's message", async () => {
		const { outputs, outcome } = await run(`
			try(Goal) :- catch(Goal, error(Formal, _), output(Formal)).
			agent_main :-
				try(open(missing, read, _)), try(delete_file(missing)), try(make_directory(failed)),
				open(denied, write, S), try(close(S)), try(open(a, update, _)), try(open(pipe(a), read, _)),
				write_file(denied, x).`);
		expect(outputs).toEqual([
			"existence_error(source_sink,missing)",
			"existence_error(file,missing)",
			"permission_error(create,directory,failed)",
			"permission_error(open,source_sink,denied)",
			"domain_error(io_mode,update)",
			"type_error(text,pipe(a))",
		]);
		expect(outcome).toEqual({ kind: "error", message: expect.stringContaining("The host says no.") });
		expect((await run("agent_main :- read_file(missing, _).")).outcome).toEqual({
			kind: "error",
			message: expect.stringContaining("It is gone."),
		});
	});
});

describe.concurrent("streams", () => {
	test("read the host's text, even under a name that the engine has a file for", async () => {
		const { outputs } = await run(
			`agent_main :-
				open(a, read, S), read(S, T), get_char(S, _), read_line_to_string(S, L), read_string(S, _, R), close(S),
				maplist(output, [T, L, R]),
				open('/runtime/boot.pl', read, _, [alias(in)]), read_string(in, _, Own), close(in), output(Own).`,
			{ a: "f(é).\nline\n😀\0\r\n", "/runtime/boot.pl": "the workspace's" },
		);
		expect(outputs).toEqual(["f(é)", "line", "😀\0\r\n", "the workspace's"]);
	});

	test("send what was written when they are closed", async () => {
		const { asked, logs } = await run(`agent_main :-
			open(a, write, S), format(S, "é~w\\r\\n", ['😀']), exists_file(first), write(S, x), close(S),
			open(b, append, _, [alias(out)]), writeq(out, 'B'), close(out, [force(true)]),
			setup_call_cleanup(open('/dev/log', write, Log), write(Log, y), close(Log)),
			open_string("z", Other), close(Other).`);
		expect(asked).toEqual(["exists_file first", "write a é😀\r\nx", "append b 'B'", "write /dev/log y"]);
		expect(logs).toEqual([]);
	});

	test("send what is new at each flush", async () => {
		const { asked } = await run(`agent_main :-
			open(a, write, S), write(S, é), flush_output(S), exists_file(a), flush_output(S),
			set_output(S), write(y), flush_output, write(z), close(S), flush_output(user_output),
			open(b, write, T), write(T, x), flush_output(T), close(T).`);
		expect(asked).toEqual(["write a é", "exists_file a", "append a y", "append a z", "write b x"]);
	});

	const LOST = ["a was still open, so what was last written to it is not saved."];
	test.for([
		["answer(done)", ["write a x"], []],
		["true", ["write a x"], []],
		["give_up(no)", [], LOST],
		["fail", [], LOST],
		["throw(oops)", [], LOST],
		["flush_output(S), fail", ["write a x"], []],
	] as const)("left open at %s send %j, and name what they lose", async ([ending, asked, outputs]) => {
		expect(await run(`agent_main :- open(a, write, S), write(S, x), ${ending}.`)).toMatchObject({ asked, outputs });
	});

	test("that cannot be saved turn the answer into an error", async () => {
		const { outcome } = await run("agent_main :- open(denied, write, _), catch(answer(done), _, true).");
		expect(outcome).toEqual({ kind: "error", message: expect.stringContaining("The host says no.") });
	});
});

test("atomics_to_string joins with or without a separator", async () => {
	const { outcome } = await run(
		'agent_main :- atomics_to_string([a, "b", 1], "ab1"), atomics_to_string([a, 1], ", ", "a, 1").',
	);
	expect(outcome).toEqual({ kind: "succeeded" });
});
