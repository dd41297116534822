// A Stryker test runner. Stryker's own starts vitest for each mutant, which for these machines would take hours.
// This one compiles the tests and the machines into one function, and calls it for a fresh copy of both.

import { globSync } from "node:fs";
import { createRequire } from "node:module";
import { compileFunction } from "node:vm";
import { declareValuePlugin, PluginKind } from "@stryker-mutator/api/plugin";
import { rolldown } from "rolldown";
import { collectTests } from "./collect.ts";

/** These take seconds, which every survivor would pay. */
const SLOW = "**/{model,transitions,damage,limits}.test.ts";
const FILES = globSync("test/protocol/**/*.test.ts", { exclude: [SLOW] });

/** What the instrumented code reads. */
const stryker = (globalThis.__stryker__ ??= {});

async function compile() {
	const entry = `export default {${FILES.map((file) => `"${file}": () => require("./${file}")`).join()}}`;
	const bundle = await rolldown({
		input: "entry",
		external: (id) => /^[@a-z]/.test(id) && id !== "entry",
		plugins: [{ resolveId: (id) => (id === "entry" ? id : null), load: (id) => (id === "entry" ? entry : null) }],
	});
	const { output } = await bundle.generate({ format: "cjs", exports: "named" });
	return compileFunction(`${output[0].code}\nreturn exports.default;`, ["exports", "require"]);
}

class Runner {
	#loadTests;
	/** Neighbouring mutants tend to die of the same test, so the last killer goes first. */
	#order = [];

	capabilities() {
		return { reloadEnvironment: true };
	}

	async init() {
		const [bundle, require] = [await compile(), createRequire(import.meta.url)];
		this.#loadTests = () => collectTests((vitest) => bundle({}, (id) => (id === "vitest" ? vitest : require(id))));
		this.#order = [...this.#loadTests().keys()];
	}

	async dryRun() {
		const tests = [];
		for (const id of this.#order) {
			// A copy for each, or what the machines cache would count as covered by the first test alone.
			const run = this.#loadTests().get(id);
			const began = performance.now();
			stryker.currentTestId = id;
			const failureMessage = await failureOf(run);
			stryker.currentTestId = undefined;
			const status = failureMessage === undefined ? 0 : 1;
			tests.push({ id, name: id, status, failureMessage, timeSpentMs: performance.now() - began });
		}
		return { status: "complete", tests, mutantCoverage: stryker.mutantCoverage };
	}

	async mutantRun({ activeMutant, testFilter, hitLimit }) {
		Object.assign(stryker, { activeMutant: activeMutant.id, hitCount: 0, hitLimit });
		const covering = this.#order.filter((id) => !testFilter || testFilter.includes(id));
		let tests;
		for (const [at, id] of covering.entries()) {
			const failureMessage = await failureOf(() => (tests ??= this.#loadTests()).get(id)());
			if (failureMessage === undefined) continue;
			this.#order = [id, ...this.#order.filter((other) => other !== id)];
			return { status: "killed", killedBy: [id], failureMessage, nrOfTests: at + 1 };
		}
		return { status: "survived", nrOfTests: covering.length };
	}
}

async function failureOf(run) {
	try {
		await run();
	} catch (error) {
		return String(error).slice(0, 300);
	}
}

export const strykerPlugins = [declareValuePlugin(PluginKind.TestRunner, "bundled", new Runner())];
