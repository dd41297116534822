import { describe, expect, test, vi } from "vitest";
import { loadProgram } from "../../src/dml/engine/engine.ts";
import { failedWith, ok, RUN_DEFAULTS, runProgram } from "../support/dml-program.ts";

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
		const { outcome } = await runProgram(`agent_main :- catch((${goal}), _, true), answer(escaped).`, { gasLimit });
		expect(outcome).toEqual(failedWith(limit));
	});

	test("each effect refills the gas", async () => {
		const source = "agent_main :- forall(between(1, 20, _), (forall(between(1, 2000, N), N > 0), exec(a, _))).";
		expect((await runProgram(source, { gasLimit: 10 })).outcome).toEqual({ kind: "succeeded" });
	});
});

describe("stopping", () => {
	test("the watchdog counts computing, not waiting for the host", async ({ onTestFinished }) => {
		vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
		onTestFinished(() => void vi.useRealTimers());
		const engine = await loadProgram("plan.dml", "agent_main :- exec(a, _), output(busy), repeat, fail.");
		const outputs: string[] = [];
		const outcome = await engine.run({
			...RUN_DEFAULTS,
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
		expect(await engine.run({ ...RUN_DEFAULTS, onOutput: () => running.abort() })).toEqual({ kind: "closed" });
	});

	test("a callback that throws ends the run with its message", async () => {
		const { outcome } = await runProgram("agent_main :- exec(a, _).", {
			respond() {
				throw new Error("disk full");
			},
		});
		expect(outcome).toEqual(failedWith("disk full"));
	});
});
