import { expect } from "vitest";
import { loadProgram } from "../../src/dml/engine/engine.ts";
import type { Effect, EffectResult, Json, LoadOptions, RunOptions } from "../../src/dml/engine/types.ts";

type Setup = Partial<RunOptions> & { respond?: (effect: Effect) => EffectResult };

export const ok = (value: Json): EffectResult => ({ ok: true, value });
export const answered = (text: string, fallback = false) => ({ kind: "answered", text, fallback });
export const failedWith = (part: string) => ({ kind: "error", message: expect.stringContaining(part) });

export const RUN_DEFAULTS: RunOptions = {
	args: [],
	params: {},
	memory: [],
	seed: 1,
	gasLimit: 100_000,
	replay: [],
	skipOutputs: 0,
	onOutput() {},
	onLog() {},
	onEffect() {},
};

/** Runs a program on the real engine, with `respond` as its host. */
export async function runProgram(
	source: string,
	{ respond = () => ok("done"), ...options }: Setup = {},
	loading: LoadOptions = {},
) {
	const engine = await loadProgram("plan.dml", source, loading);
	const outputs: string[] = [];
	const logs: string[] = [];
	const journal: (Effect & { result: EffectResult })[] = [];
	const outcome = await engine.run({
		...RUN_DEFAULTS,
		onOutput: (text) => outputs.push(text),
		onLog: (text) => logs.push(text),
		onEffect(effect) {
			const result = respond(effect);
			journal.push({ ...effect, result });
			engine.reply(result);
		},
		...options,
	});
	return { outcome, outputs, logs, journal, requests: journal.map(({ request }) => request) };
}
