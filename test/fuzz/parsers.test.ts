import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { decide } from "../../machines/decide.ts";
import { EMPTY_FOLD, foldEntry } from "../../machines/journal.ts";
import { isOpen } from "../../machines/state.ts";
import { statusOf } from "../../machines/status.ts";
import { parseRequest, splitWords } from "../../src/commands/arguments.ts";
import { COMMANDS } from "../../src/commands/usage.ts";
import { parseCap } from "../../src/host/caps.ts";
import { TOOLS } from "../../src/tools/declarations.ts";
import { repairArguments } from "../../src/tools/repair.ts";

const LIMITS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 300) };
const holds = (...args) => fc.assert(fc.property(...args), LIMITS);
const pieces = (...parts) =>
	fc
		.array(fc.oneof(fc.constantFrom(...parts), fc.string({ unit: "binary", maxLength: 3 })))
		.map((all) => all.join(""));

/** A refusal is a plain `Error` with a sentence. Anything else is a crash. */
function orRefusal(parse) {
	try {
		return parse();
	} catch (error) {
		expect([error.name, error.message]).toEqual(["Error", expect.stringMatching(/\.$/)]);
		return undefined;
	}
}

test("any words, once quoted, are split back into the same words", async () => {
	await holds(fc.array(pieces('"', "'", "\\", " ", "--yes").filter(Boolean)), (words) => {
		expect(splitWords(words.map((word) => `"${word.replace(/["\\]/g, "\\$&")}"`).join(" "), "linux")).toEqual(words);
	});
});

test("a request is kept as typed, and no flag inside it grants anything", async () => {
	await holds(pieces(" ", " ", "--yes", "--name=", "--context=", "--allow-bash", '"', "'", "\n"), (text) => {
		const parsed = orRefusal(() => parseRequest(text, COMMANDS["dc-plan"].flags));
		if (parsed) expect(text).toContain(parsed.request);
		const inner = `do ${text} now`;
		expect(parseRequest(inner, ["--yes", "--allow-bash"])).toMatchObject({ request: inner, grants: [] });
	});
});

test("a budget is one positive amount, none, or refused", async () => {
	await holds(pieces("$", "1", "0", ".", ",", "000", "M", "m", "k", "h", " ", "tokens", "e9"), (text) => {
		const amounts = Object.values(orRefusal(() => parseCap(text)) ?? {});
		expect(amounts.length <= 1 && amounts.every((amount) => amount > 0 && Number.isFinite(amount))).toBe(true);
	});
});

test("repairing a tool's arguments never throws, and a second repair changes nothing", async () => {
	const keys = fc.constantFrom(
		"tasks",
		"steps",
		"checks",
		"command",
		"outputs",
		"target",
		"id",
		"__proto__",
		"constructor",
	);
	const { value } = fc.letrec((tie) => ({
		value: fc.oneof(
			{ maxDepth: 4 },
			fc.jsonValue({ maxDepth: 0 }),
			fc.array(tie("value")),
			fc.dictionary(keys, tie("value")),
			tie("value").map((inner) => JSON.stringify(inner)),
		),
	}));
	await holds(fc.constantFrom(...Object.values(TOOLS)), value, ({ parameters }, sent) => {
		const repaired = repairArguments(parameters, sent);
		expect(JSON.stringify(repairArguments(parameters, repaired))).toBe(JSON.stringify(repaired));
	});
});

test("a journal with any one value replaced still folds, and can be cancelled", async () => {
	const journals = ["program", "goal", "task"].map((name) =>
		readFileSync(new URL(`../fixtures/format-1/${name}.jsonl`, import.meta.url), "utf8")
			.trimEnd()
			.split("\n")
			.map((line) => JSON.parse(line))
			.flatMap(({ customType, data }) => (customType === "waymark" ? [data] : [])),
	);
	const slots = (holder) =>
		Object.keys(holder).flatMap((key) => [
			[holder, key],
			...(holder[key] instanceof Object ? slots(holder[key]) : []),
		]);
	const replacement = fc.oneof(
		fc.jsonValue({ maxDepth: 1 }),
		fc.integer({ min: -1, max: 12 }),
		fc.constantFrom("done", "task", undefined),
	);
	await holds(fc.constantFrom(...journals), fc.nat(), replacement, (sound, pick, value) => {
		const entries = structuredClone(sound);
		const all = slots(entries);
		const [holder, key] = all[pick % all.length];
		holder[key] = value;
		const fold = entries.reduce((folded, data, at) => foldEntry(folded, `${at}`, data), EMPTY_FOLD);
		expect(statusOf(fold, false, 0).state).not.toBe("done");
		const { entry } = decide(fold, { type: "cancel" }, { live: false, attended: true, freshId: "x" });
		expect(isOpen(foldEntry(fold, "last", entry).state)).toBe(false);
	});
});
