// As much of vitest as the quick protocol tests use, without its workers.

import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { compileFunction } from "node:vm";
import { chai, expect } from "vitest";

const snapshots = new Map();
let running;

function snapshotsOf(file) {
	if (!snapshots.has(file)) {
		const source = readFileSync(`${dirname(file)}/__snapshots__/${basename(file)}.snap`, "utf8");
		snapshots.set(file, compileFunction(`${source}\nreturn exports;`, ["exports"])({}));
	}
	return snapshots.get(file);
}

chai.Assertion.addMethod("toMatchSnapshot", function () {
	const stored = snapshotsOf(running.file)[`${running.title} 1`];
	if (stored?.trim() !== `"${chai.util.flag(this, "object")}"`) throw new Error("The text differs from its snapshot.");
});

/** `load` takes a stand-in for vitest, and gives a loader for each test file. This gives their tests by name. */
export function collectTests(load) {
	const tests = new Map();
	let file;
	const test = (title, body) => {
		const place = { file, title };
		tests.set(`${file}: ${title}`, () => {
			running = place;
			return body();
		});
	};
	test.each = (rows) => (title, body) => {
		for (const [at, row] of rows.entries()) test(`${title} (${at + 1})`, () => body(...[row].flat()));
	};
	for (const [name, loadFile] of Object.entries(load({ test, expect }))) {
		file = name;
		loadFile();
	}
	return tests;
}
