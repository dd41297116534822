import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { scene } from "./restore-scene.ts";

const RUNS = Number(process.env.RESTORE_RUNS ?? 8);
const SEED = Number(process.env.RESTORE_SEED ?? 7);

const ODD = ["a b", "-rf", ":(top)x", "*[a]", "l\nm", ...(process.platform === "linux" ? ["z\xff"] : [])];
const name = fc.oneof(
	{ weight: 4, arbitrary: fc.constantFrom("a", "b", "out", "x.log", ".env") },
	fc.constantFrom(...ODD),
);
const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));
const text = fc.oneof(
	fc.constantFrom("", "1\n", "1\r\n2\n"),
	fc.uint8Array({ maxLength: 40 }).map((bytes) => Buffer.from(bytes).toString("latin1")),
);
const file = fc.oneof(
	{ weight: 4, arbitrary: fc.record({ text, mode: fc.constantFrom(0o644, 0o600, 0o755, 0o744) }) },
	fc.record({ link: fc.constantFrom("a", "..", "nowhere") }),
	fc.constant(null),
);
const rules = fc.tuple(
	fc.constantFrom(".gitignore", ".gitignore", "a/.gitignore", "b/.gitignore"),
	fc.option(
		fc
			.array(fc.constantFrom("*.log", ".env", "out/", "/b", "!x.log", "a/b", "*", ".*"), { maxLength: 2 })
			.map((lines) => lines.join("\n")),
	),
);
const edits = fc.array(fc.oneof({ weight: 4, arbitrary: fc.tuple(path, file) }, rules), {
	minLength: 4,
	maxLength: 14,
});

const cut = fc.record({ count: fc.integer({ min: 1, max: 4 }), isUndone: fc.boolean() });

const asText = (raw) => Buffer.from(raw, "latin1").toString();
/** What a tree holds of a file. */
const essence = (file) =>
	typeof file === "string" ? [file, false] : file?.mode ? [file.text, !!(file.mode & 0o100)] : file;

/** Runs a restore whose nth rename in the workspace fails. */
async function cutShort(root, count, restore) {
	const rename = fs.renameSync;
	const spy = vi.spyOn(fs, "renameSync").mockImplementation((draft, path) => {
		if (String(path).startsWith(root) && --count === 0) throw new Error("cut short");
		rename(draft, path);
	});
	syncBuiltinESMExports();
	await restore().catch((error) => expect(error.message).toBe("cut short"));
	spy.mockRestore();
	syncBuiltinESMExports();
}

test.each([true, false])(
	"a restore is exact, spares ignored files and .git, and can be undone (repository: %s)",
	async (repository) => {
		const property = fc.asyncProperty(
			edits,
			edits,
			edits,
			edits,
			cut,
			async (committed, staged, loose, step, cut) => {
				const { root, git, commit, write, files, take, checkpoints, dispose } = scene({ repository });
				const play = (list) => {
					for (const [path, file] of list) write({ [path]: file });
				};
				// By git itself, on the real disk.
				if (!repository) git("init", "--template=", "../oracle");
				const oracle = repository ? [] : ["--git-dir=../oracle/.git", "--work-tree=."];
				const ignoredNow = () => git(...oracle, "ls-files", "-zoi", "--exclude-standard").split("\0");
				play(committed);
				if (repository) git("add", "-A");
				if (repository) commit();
				play(staged);
				if (repository) git("add", "-A");
				play(loose);
				const [to, old, ignoredThen] = [await take(), files(), ignoredNow()];
				play(step);
				const [from, present, spared] = [await take(), files(), [...ignoredThen, ...ignoredNow()]];
				const userState = repository && files(".git/");

				const plan = await checkpoints.planRestore(from, to);
				expect(files()).toEqual(present);
				expect(await checkpoints.restore(from, to)).toEqual(plan);
				const restored = files();
				const tree = await take();
				const isKept = (path) => plan.kept.some((each) => `${path}/`.startsWith(`${each.path}/`));
				expect((await checkpoints.changedFiles(tree, to)).filter((path) => !isKept(path))).toEqual([]);
				for (const path of Object.keys({ ...old, ...present, ...restored })) {
					if (spared.includes(path) || plan.kept.some((each) => each.path === asText(path))) {
						expect(restored[path], path).toEqual(present[path]);
					} else if (!isKept(asText(path))) expect(essence(restored[path]), path).toEqual(essence(old[path]));
				}
				expect(plan.kept.filter(({ why }) => why !== "ignored")).toEqual([]);
				if (![...committed, ...staged, ...loose, ...step].some(([path]) => path.endsWith(".gitignore")))
					expect(tree).toBe(to);
				expect(await checkpoints.restore(from, to)).toMatchObject({ write: [], remove: [] });

				await checkpoints.restore(tree, from);
				expect(files()).toEqual(present);
				expect(await take()).toBe(from);

				await cutShort(root, cut.count, () => checkpoints.restore(from, to));
				await (cut.isUndone ? checkpoints.restore(await take(), from) : checkpoints.restore(from, to));
				expect(files()).toEqual(cut.isUndone ? present : restored);
				expect(repository && files(".git/")).toEqual(userState);
				dispose();
			},
		);
		await fc.assert(property, { seed: SEED + Number(repository), numRuns: RUNS });
	},
	60_000 + RUNS * 2000,
);
