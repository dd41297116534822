import assert from "node:assert/strict";
import { once } from "node:events";
import { Worker } from "node:worker_threads";

/** Runs `solve/1` on unmodified swipl-wasm in a fresh worker. `totalMs` includes the worker's start. */
export async function solvePlainly(source, expected) {
	const start = performance.now();
	const worker = new Worker(new URL(import.meta.resolve("./plain-worker.mjs")), { workerData: source, execArgv: [] });
	const [{ answer, solvingMs }] = await once(worker, "message");
	const totalMs = performance.now() - start;
	await worker.terminate();
	assert.equal(answer, expected);
	return { solvingMs, totalMs };
}

/** The same clauses as a DML program. */
export const asDml = (source) => `${source}\nagent_main :- solve(Answer), answer(Answer).\n`;
