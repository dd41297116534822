import { loadProgram } from "../../src/dml/engine/engine.ts";
import type { Effect, EffectResult, Json, LoadOptions, RunOptions } from "../../src/dml/engine/types.ts";

export const ok = (value: Json): EffectResult => ({ ok: true, value });

/** Runs a program on the real engine, with `respond` as its host. */
export async function runProgram(
	source: string,
	respond: (effect: Effect) => EffectResult,
	options: Partial<RunOptions> = {},
	loading: LoadOptions = {},
) {
	const engine = await loadProgram("plan.dml", source, loading);
	const outputs: string[] = [];
	const logs: string[] = [];
	const journal: (Effect & { result: EffectResult })[] = [];
	const outcome = await engine.run({
		args: [],
		params: {},
		memory: [],
		seed: 1,
		gasLimit: 100_000,
		replay: [],
		skipOutputs: 0,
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
