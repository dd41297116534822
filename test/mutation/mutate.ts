// Mutates `machines/`, or the files named, and fails if a mutant survives that is not listed as harmless.

import { globSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { basename, relative } from "node:path";
import { Stryker } from "@stryker-mutator/core";
import { withTypeErrors } from "./type-errors.ts";

const named = process.argv.slice(2);
const files = named.length > 0 ? named : globSync("machines/*.ts");

const results = await new Stryker({
	mutate: files,
	testRunner: "bundled",
	plugins: [import.meta.resolve("./runner.ts")],
	concurrency: Number(process.env.MUTATION_WORKERS ?? availableParallelism()),
	timeoutMS: 30_000,
	reporters: ["progress-append-only"],
	logLevel: "error",
	cleanTempDir: "always",
	// Stryker would rewrite it through TypeScript's JavaScript API, which version 7 does not have.
	tsconfigFile: "none",
}).runMutationTest();

function inSource(mutant) {
	const lines = readFileSync(mutant.fileName, "utf8").split(/(?<=\n)/);
	const offset = ({ line, column }) => lines.slice(0, line - 1).join("").length + column - 1;
	const [source, start, end] = [lines.join(""), offset(mutant.location.start), offset(mutant.location.end)];
	const [before, original, after] = [source.slice(0, start), source.slice(start, end), source.slice(end)];
	return { ...mutant, file: relative(".", mutant.fileName), before, original, after };
}

/** The change, within its line. It holds no line number, so that it outlasts edits elsewhere. */
function describe({ file, before, original, replacement, after }) {
	const short = (code) => code.replace(/\s+/g, " ").replace(/^(.{28}).{3,}(.{28})$/, "$1…$2");
	const [left, right] = [before.split("\n").at(-1).trimStart().slice(-30), after.split("\n")[0].slice(0, 20)];
	return `${basename(file)}: ${left}«${short(original)} → ${short(replacement)}»${right}`.trimEnd();
}

const alive = results.filter(({ status }) => status !== "Killed" && status !== "Timeout").map(inSource);
const rejected = withTypeErrors(alive);
const survivors = alive.filter((mutant) => !rejected.has(mutant));

const listed = readFileSync("test/mutation/harmless.txt", "utf8")
	.split("\n")
	.filter((line) => files.some((file) => line.startsWith(`${basename(file)}: `)));
const unlisted = survivors.filter((mutant) => !listed.includes(describe(mutant)));
const outdated = listed.filter((line) => !survivors.some((mutant) => describe(mutant) === line));

unlisted.sort((left, right) => left.file.localeCompare(right.file) || left.before.length - right.before.length);
for (const mutant of unlisted)
	console.log(`${mutant.status} on line ${mutant.location.start.line}\t${describe(mutant)}`);
for (const line of outdated) console.log(`Listed, but no survivor\t${line}`);
const timedOut = results.filter(({ status }) => status === "Timeout").length;
console.log(
	`${results.length} mutants: ${results.length - alive.length} killed (${timedOut} by a timeout),`,
	`${rejected.size} more rejected by the type checker, ${survivors.length - unlisted.length} listed as harmless,`,
	`${unlisted.length} unexplained.`,
);
process.exitCode = unlisted.length + outdated.length > 0 ? 1 : 0;
