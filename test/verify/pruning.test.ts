import * as fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { scene } from "./restore-scene.ts";

const DAY_MS = 86_400_000;

/** Makes all in a folder look that many days older. */
function age(folder, days) {
	const paths = fs.readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name));
	for (const [path, { mtimeMs }] of paths.map((path) => [path, fs.statSync(path)])) {
		const then = new Date(mtimeMs - days * DAY_MS);
		fs.utimesSync(path, then, then);
	}
}

test("a checkpoint lasts 30 days from when it was last taken", async () => {
	const { write, take, open, store, git, checkpoints } = scene();
	const takeWith = (a) => {
		write({ a, same: "same" });
		return take();
	};
	const [old, retaken] = [await takeWith("old"), await takeWith("retaken"), await takeWith("other")];
	age(store(), 20);
	await takeWith("retaken");
	const latest = await takeWith("latest");
	expect(await checkpoints.read(old, "a")).toBe("old");
	age(store(), 11);
	await take(open());
	await expect.poll(() => git(`--git-dir=${store()}`, "count-objects")).toMatch(/^5 objects/);
	expect(await checkpoints.planRestore(latest, old)).toBeUndefined();
	expect(await checkpoints.read(retaken, "same")).toBe("same");
	expect((await checkpoints.restore(latest, retaken)).write).toEqual(["a"]);
});

test("prunes at most once a day, and deletes only stores unused for 30 days", async () => {
	const { write, take, open, stores } = scene({ repository: false });
	write({ "idle/a": "", "recent/a": "", "busy/a": "" });
	const storeOf = async (folder) => {
		await take(open(folder));
		const isIts = (name) => fs.readFileSync(join(stores, name, "root"), "utf8").endsWith(folder);
		return join(stores, fs.readdirSync(stores).find(isIts));
	};
	const [idle, recent, busy] = [await storeOf("idle"), await storeOf("recent"), await storeOf("busy")];
	// By now the first prunings have looked around.
	await take(open("busy"));
	age(idle, 31);
	age(recent, 29);
	await take(open("busy"));
	await take(open("busy"));
	expect(fs.existsSync(idle)).toBe(true);
	age(busy, 1);
	await take(open("busy"));
	await expect.poll(() => fs.readdirSync(stores).map((name) => join(stores, name))).toEqual([recent, busy].sort());
});

test.each(["the same", "a new"])("%s process does not trust an index whose blobs may be pruned", async (which) => {
	const { at, run, write, take, open, store, checkpoints } = scene();
	write({ "sub/a": "1" });
	fs.utimesSync(at("sub/a"), 1000, 1000);
	const tree = await take();
	const id = run(["hash-object", "--stdin"], "1").toString().trim();
	fs.rmSync(join(store(), "objects", id.slice(0, 2), id.slice(2)));
	vi.setSystemTime(Date.now() + 29 * DAY_MS);
	onTestFinished(() => void vi.useRealTimers());
	expect(await take(which === "a new" ? open() : checkpoints)).toBe(tree);
	expect(await checkpoints.read(tree, "sub/a")).toBe("1");
});
