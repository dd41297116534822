import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scene } from "./restore-scene.ts";

const NOTHING = { write: [], remove: [], kept: [] };
const kept = (why, ...paths) => paths.map((path) => ({ path, why }));

test("lists, reads and plans relative to cwd without a change, then restores and keeps cwd", async () => {
	const { at, files, step, checkpoints } = scene({ cwd: "sub" });
	const [from, to] = await step({ a: "1", b: "1" }, { a: "2", b: null, "sub/deep/er/c": "" });
	const present = files();
	expect(await checkpoints.changes(from, to)).toEqual([
		{ path: "../a", change: "changed" },
		{ path: "../b", change: "added" },
		{ path: "deep/er/c", change: "deleted" },
	]);
	expect([await checkpoints.read(to, "../a"), await checkpoints.read(to, "a")]).toEqual(["1", undefined]);
	const plan = await checkpoints.planRestore(from, to);
	expect(plan).toEqual({ write: ["../a", "../b"], remove: ["deep/er/c"], kept: [] });
	expect(files()).toEqual(present);
	expect(await checkpoints.restore(from, to)).toEqual(plan);
	expect(fs.readdirSync(at("sub"))).toEqual([]);
	expect(await checkpoints.restore(from, to)).toEqual(NOTHING);
	expect(await checkpoints.restore(to, to)).toEqual(NOTHING);
});

test("swaps files, folders and links, never through a link, and ignores attributes", async () => {
	const { files, write, step, take, checkpoints } = scene();
	const before = {
		".gitattributes": "* text eol=crlf",
		a: "1\n",
		"b/x": "old",
		c: { link: "a" },
		"d/x": "\0".repeat(3e5),
	};
	const [from, to] = await step(before, { "a/x/y": "", b: { link: "../outside" }, "c/x": "", d: "" });
	write({ "../outside/x": "theirs" });
	await checkpoints.restore(from, to);
	expect(files()).toEqual(before);
	expect(files("../outside/")).toEqual({ "../outside/x": "theirs" });
	expect(await take()).toBe(to);
});

test("keeps permission bits, and an undo brings back those of what was removed", async () => {
	const { at, files, step, take, checkpoints } = scene();
	const file = (text, mode) => ({ text, mode });
	const after = { key: file("2", 0o600), run: file("", 0o640), tool: file("", 0o744), "own/new": file("", 0o600) };
	const [from, to] = await step(
		{ key: "1", run: file("", 0o755), tool: "", "own/old": "" },
		{ ...after, "own/old": null },
	);
	fs.chmodSync(at("own"), 0o700);
	await checkpoints.restore(from, to);
	expect(files()).toEqual({ key: file("1", 0o600), run: file("", 0o750), tool: "", "own/old": "" });
	expect(fs.statSync(at("own")).mode & 0o777).toBe(0o700);
	await checkpoints.restore(await take(), from);
	expect(files()).toEqual(after);
});

test.each([true, false])("keeps what is or was ignored, on a second call too (repository: %s)", async (repository) => {
	const { files, step, checkpoints } = scene({ repository });
	const [from, to] = await step(
		{ ".gitignore": ".env", ".env": "secret", x: "saved", ".pi/a": "1" },
		{ ".gitignore": "x\nout", x: "unsaved", "out/a": "", ".pi/a": "2" },
	);
	expect(await checkpoints.restore(from, to)).toEqual({
		write: [".gitignore"],
		remove: [],
		kept: kept("ignored", ".env", "out", "x"),
	});
	const again = await checkpoints.restore(from, to);
	expect(again).toEqual({ ...NOTHING, kept: kept("ignored", ".env", "out/a", "x") });
	expect(files()).toEqual({ ".gitignore": ".env", ".env": "secret", x: "unsaved", "out/a": "", ".pi/a": "2" });
});

test("keeps what a self-ignoring .gitignore hides or hid", async () => {
	const { files, step, checkpoints } = scene();
	const [from, to] = await step(
		{ "was/.gitignore": "*", "was/key": "", "is/a": "saved" },
		{ "was/.gitignore": null, "is/.gitignore": "*", "is/a": "unsaved" },
	);
	expect(await checkpoints.restore(from, to)).toEqual({ ...NOTHING, kept: kept("ignored", "is/a", "was/key") });
	expect(files()).toEqual({ "was/key": "", "is/.gitignore": "*", "is/a": "unsaved" });
});

test("obeys info/exclude and a global excludes file", async () => {
	const { write, step, checkpoints } = scene();
	const [from, to] = await step({}, { a: "", b: "", c: "" });
	write({ ".git/info/exclude": "a", "../.gitconfig": "[core]\nexcludesFile=../mine", "../mine": "b" });
	expect(await checkpoints.restore(from, to)).toEqual({ write: [], remove: ["c"], kept: kept("ignored", "a", "b") });
});

test("restores tracked files that match a rule, but keeps an ignored file that the step staged", async () => {
	const { git, files, write, step, take, checkpoints } = scene();
	write({ "a.log": "1", "b.log": "1" });
	git("add", ".");
	const [from, to] = await step({ ".gitignore": "*.log\n.env", ".env": "secret" }, () => {
		write({ ".gitignore": "*.log", "a.log": "2", "b.log": null });
		git("add", ".env");
	});
	const present = files();
	const plan = { write: [".gitignore", "a.log", "b.log"], remove: [], kept: kept("ignored", ".env") };
	expect(await checkpoints.restore(from, to)).toEqual(plan);
	await checkpoints.restore(await take(), from);
	expect(files()).toEqual(present);
});

test("keeps an ignored file that is in the way of a swap", async () => {
	const { files, step, checkpoints } = scene();
	const [from, to] = await step(
		{ ".gitignore": "*.log\nb\n!b/", a: "", "b/x": "", c: "" },
		{ "a/x": "", "a/deep/x.log": "", b: "mine", "c/.pi/x": "" },
	);
	const plan = { write: [], remove: ["a/x"], kept: kept("ignored", "a", "b/x", "c") };
	expect(await checkpoints.restore(from, to)).toEqual(plan);
	expect(Object.keys(files())).toEqual([".gitignore", "a/deep/x.log", "b", "c/.pi/x"]);
});

test("reports each nested repository that differs once, and leaves it alone", async () => {
	const { git, commit, files, write, step, checkpoints } = scene();
	for (const name of ["module", "gone", "same"]) git("init", name);
	commit("module");
	git("add", "module");
	const [from, to] = await step({ "module/a": "1", "gone/a": "", "same/a": "" }, () => {
		write({ "module/a": "2", "module/b": "", gone: null, "fresh/a": "" });
		git("init", "fresh");
	});
	const present = files();
	expect(await checkpoints.restore(from, to)).toEqual({ ...NOTHING, kept: kept("nested", "fresh", "gone", "module") });
	expect(files()).toEqual(present);
});

test("leaves alone what has changed since the present was saved", async () => {
	const { files, write, step, checkpoints } = scene();
	const [from, to] = await step(
		{ a: "1", b: "1", "d/x": "1", e: "1", f: "1" },
		{ a: "2", b: null, c: "2", d: null, "e/x": "2", f: "2" },
	);
	const edits = { a: "3", b: "3", c: "3", d: { link: "e" }, "e/y": "3" };
	write(edits);
	const plan = { write: ["f"], remove: ["e/x"], kept: kept("changed", "a", "b", "c", "d/x", "e") };
	expect(await checkpoints.restore(from, to)).toEqual(plan);
	expect(files()).toEqual({ ...edits, f: "1" });
});

test.each(["1", "2"])("refuses before any change when the blob of %s, or a tree, is missing", async (text) => {
	const { run, files, step, store, take, checkpoints } = scene();
	const [from, to] = await step({ z: "1" }, { a: "", z: "2" });
	const id = run(["hash-object", "--stdin"], text).toString().trim();
	await expect(checkpoints.restore(from, "1".repeat(40))).rejects.toThrow("Nothing was restored");
	await expect(checkpoints.restore("--root", to)).rejects.toThrow("not a checkpoint id");
	fs.rmSync(join(store(), "objects", id.slice(0, 2), id.slice(2)));
	expect(await checkpoints.planRestore(from, to)).toBeUndefined();
	await expect(checkpoints.restore(from, to)).rejects.toThrow(text === "1" ? to : from);
	expect(files()).toEqual({ a: "", z: "2" });
	expect(await take()).toBe(from);
});

/** Restores, and halts for good just before its nth rename in the workspace, with a draft on disk. */
const CHILD = `
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
const [source, root, agent, from, to, count] = process.argv.slice(1);
const rename = fs.renameSync;
let left = Number(count);
fs.renameSync = (draft, path) => {
	if (String(path).startsWith(root) && --left === 0) {
		fs.writeSync(1, "halted");
		Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30_000);
	}
	rename(draft, path);
};
syncBuiltinESMExports();
const { Checkpoints } = await import(source);
await new Checkpoints(root, agent).restore(from, to);
`;

test.each([
	["finished", 2],
	["finished", 5],
	["undone", 2],
	["undone", 5],
])("a killed restore can be %s (killed at rename %i)", async (ending, count) => {
	const { root, agent, at, files, step, take, open } = scene();
	const before = {
		".gitignore": ".env\n*.log",
		"d/.gitignore": "!a.log",
		"d/a.log": "1",
		e: "1",
		"new/f": "1",
		z: "1",
	};
	const after = { ".gitignore": "x", "d/.gitignore": "", "d/a.log": "2", "e/y": "2", new: null, z: "2" };
	const [from, to] = await step({ ...before, ".env": "secret", x: "saved" }, { ...after, x: "unsaved" });
	const present = files();
	const source = new URL("../../src/verify/checkpoints.ts", import.meta.url).href;
	const args = ["--input-type=module", "-e", CHILD, source, root, agent, from, to, String(count)];
	const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
	child.stdout.once("data", () => child.kill("SIGKILL"));
	expect(await once(child, "exit")).toEqual([null, "SIGKILL"]);
	expect(files()).toMatchObject({ ".gitignore": before[".gitignore"], z: "2" });
	expect(Object.keys(files()).join()).toContain(".tmp");

	const next = open();
	const half = await take(next);
	expect((await next.changedFiles(from, half)).join()).not.toContain(".tmp");
	if (ending === "finished") {
		expect((await next.restore(from, to)).kept).toEqual(kept("ignored", ".env", "x"));
		expect(files()).toEqual({ ...before, ".env": "secret", x: "unsaved" });
	} else {
		await next.restore(half, from);
		expect(files()).toEqual(present);
		expect(fs.existsSync(at("new"))).toBe(false);
	}
});
