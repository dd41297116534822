import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Checkpoints } from "../../src/verify/checkpoints.ts";
import { hashDeliverables } from "../../src/verify/deliverables.ts";

function scratch({ repository = true, agent = "agent" } = {}) {
	const home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "checkpoints-")));
	const root = join(home, "work");
	const env = { PATH: process.env.PATH, HOME: home };
	vi.stubEnv("HOME", home);
	vi.stubEnv("XDG_CONFIG_HOME", join(home, ".config"));
	onTestFinished(() => {
		vi.unstubAllEnvs();
		fs.rmSync(home, { recursive: true });
	});
	const at = (path) => join(root, path);
	const git = (...args) =>
		execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@b", ...args], { cwd: root, env, stdio: "pipe" });
	const write = (files) => {
		for (const [path, content] of Object.entries(files)) {
			fs.mkdirSync(dirname(at(path)), { recursive: true });
			fs.writeFileSync(at(path), content);
		}
	};
	const open = (cwd = ".") => new Checkpoints(at(cwd), join(home, agent));
	const stores = join(home, agent, "waymark", "checkpoints");
	const store = () => join(stores, fs.readdirSync(stores)[0]);
	const stored = (...args) => git(`--git-dir=${store()}`, ...args).toString("latin1");
	const checkpoints = open();
	const take = async (from = checkpoints) => {
		const taken = await from.take();
		expect(taken).toEqual({ tree: expect.any(String) });
		return taken.tree;
	};
	const names = async (from) =>
		stored("ls-tree", "-rz", "--name-only", await take(from))
			.split("\0")
			.slice(0, -1);
	fs.mkdirSync(root);
	if (repository) git("init");
	return { root, at, git, write, open, store, stored, checkpoints, take, names };
}

test("holds tracked and unignored files, and drops one that becomes ignored", async () => {
	const { git, write, names } = scratch();
	write({ ".gitignore": "*.log", "kept.log": "", "no.log": "", local: "", global: "", later: "", ".pi/a": "" });
	write({ ".git/info/exclude": "local", "../.config/git/ignore": "global" });
	git("add", "-f", "kept.log", ".pi");
	expect(await names()).toEqual([".gitignore", "kept.log", "later"]);
	write({ ".gitignore": "*.log\nlater" });
	expect(await names()).toEqual([".gitignore", "kept.log"]);
});

test("stores bytes, modes and links as they are, and leaves the user's repository alone", async () => {
	const { at, write, take, stored, store } = scratch();
	write({ ".gitattributes": "* text=auto ident filter=x", run: "$Id: a $\r\n" });
	write({ "../.gitconfig": '[core]\nautocrlf=true\nfsmonitor=touch seen\n[filter "x"]\nclean=false\nrequired' });
	fs.chmodSync(at("run"), 0o755);
	fs.symlinkSync("nowhere", at("link"));
	vi.stubEnv("GIT_DIR", at("elsewhere"));
	vi.stubEnv("GIT_INDEX_FILE", at(".git/other"));
	const stamps = () =>
		fs.readdirSync(at(".git"), { recursive: true }).map((f) => fs.statSync(at(`.git/${String(f)}`)).mtimeMs);
	const before = stamps();
	const tree = await take();
	expect(stamps()).toEqual(before);
	expect(fs.existsSync(at("seen"))).toBe(false);
	expect(stored("cat-file", "blob", `${tree}:run`)).toBe("$Id: a $\r\n");
	expect(stored("ls-tree", tree)).toMatch(/120000.*link\n100755.*run/);
	expect(fs.statSync(store()).mode & 0o777).toBe(0o700);
});

test("sees a same-size edit within the second, even with the old time put back", async () => {
	const { at, write, take } = scratch();
	const trees = new Set();
	for (const a of "123456") {
		write({ a });
		if (a > "3") fs.utimesSync(at("a"), 1000, 1000);
		trees.add(await take()).add(await take());
	}
	expect(trees.size).toBe(6);
});

test("leaves out the agent directory and session files", async () => {
	const { write, names } = scratch({ agent: "work/ag[e]nt" });
	write({ a: "", "ag[e]nt/auth.json": "", "logs/2026-01-02T03-04-05-678Z_abc.jsonl": "" });
	expect(await names()).toEqual(["a"]);
});

test("in a linked worktree and below the root, paths are relative to cwd", async () => {
	const { at, git, write, open, take } = scratch();
	git("commit", "--allow-empty", "-m", "first");
	git("worktree", "add", "../linked");
	write({ "../linked/sub/a": "1\n" });
	const below = open("../linked/sub");
	const from = await take(below);
	write({ "../linked/sub/a": "2\n", "../linked/top": "\0" });
	const to = await take(below);
	expect(await below.root()).toBe(at("../linked"));
	expect(await below.changedFiles(from, to)).toEqual(["a", "../top"]);
	const diff = await below.diff(from, to);
	expect(diff).toMatch(/\+\+\+ b\/a\n.*\n-1\n\+2\n[\s\S]*Binary files .* b\/\.\.\/top differ/);
	expect(diff).not.toContain("sub/a");
	expect(await below.diff(from, "1".repeat(40))).toBeUndefined();
	expect(await below.changedFiles("--root", to)).toBeUndefined();
});

test("holds the files of nested repositories and submodules", async () => {
	const { git, write, names } = scratch();
	write({ "fresh/a": "", "module/b": "", "module/ignored": "" });
	git("init", "fresh");
	git("init", "module");
	write({ "module/.git/info/exclude": "ignored" });
	git("-C", "module", "commit", "--allow-empty", "-m", "first");
	git("add", "module");
	expect(await names()).toEqual(["fresh/a", "module/b"]);
});

test("follows files that turn into directories, links, FIFOs or nothing", async () => {
	const { at, git, write, names } = scratch();
	write({ a: "", "b/x": "", c: "", d: "", "e/x": "" });
	git("add", ".");
	await names();
	for (const path of "abcd") fs.rmSync(at(path), { recursive: true });
	write({ "a/x": "" });
	fs.symlinkSync("e", at("b"));
	execFileSync("mkfifo", [at("c")]);
	expect(await names()).toEqual(["a/x", "b", "e/x"]);
	write({ d: "" });
	expect(await names()).toContain("d");
});

test.skipIf(process.getuid?.() === 0)("skips an unreadable file", async () => {
	const { at, write, names } = scratch();
	write({ a: "", b: "" });
	fs.chmodSync(at("b"), 0);
	expect(await names()).toEqual(["a"]);
});

test.each([true, false])("takes odd names, and obeys .gitignore (in a repository: %s)", async (repository) => {
	const { at, write, names } = scratch({ repository });
	const odd = ["*[a]", "-rf", ".gitignore", ":(top)x", "a\n\tb"];
	write({ ...Object.fromEntries(odd.map((name) => [name, "out/"])), "out/a": "" });
	if (process.platform === "linux") {
		fs.writeFileSync(Buffer.concat([Buffer.from(at("z")), Buffer.of(255)]), "");
		odd.push("z\xff");
	}
	expect(await names()).toEqual(odd);
});

test("survives a second user of the store, stale locks, a damaged index and deletion", async () => {
	const { write, open, take, store } = scratch();
	write({ a: "1" });
	const [tree, other] = await Promise.all([take(), take(open())]);
	expect(other).toBe(tree);
	for (const name of fs.readdirSync(join(store(), "indexes"))) {
		fs.writeFileSync(join(store(), "indexes", `${name}.lock`), "");
	}
	write({ a: "22" });
	const next = await take();
	fs.writeFileSync(join(store(), "index"), "damaged");
	expect(await take(open())).toBe(next);
	fs.rmSync(store(), { recursive: true });
	expect(await take()).toBe(next);
});

test("refuses past the limits without hashing, but does not count ignored files", async () => {
	const { at, write, open, store, names, checkpoints } = scratch({ repository: false });
	write(Object.fromEntries(Array.from({ length: 5001 }, (_, n) => [`many/${n}`, ""])));
	expect((await checkpoints.take()).unavailable).toContain("5,000 files");
	write({ ".gitignore": "many", big: "" });
	fs.truncateSync(at("big"), 101 * 1024 ** 2);
	expect((await open().take()).unavailable).toContain("100 MB");
	expect(fs.readdirSync(join(store(), "objects"))).toEqual([]);
	fs.rmSync(at("big"));
	expect(await names(open())).toEqual([".gitignore"]);
});

test("cuts a long diff and says so", async () => {
	const { write, take, checkpoints } = scratch();
	const from = await take();
	write({ long: `${"x".repeat(1023)}\n`.repeat(17_000) });
	const diff = await checkpoints.diff(from, await take());
	expect(diff.length).toBeLessThanOrEqual(16 * 1024 ** 2);
	expect(diff.slice(-22)).toBe("x\n[diff cut at 16 MB]\n");
});

test("is unavailable without git, and once closed", async () => {
	const { root, checkpoints } = scratch();
	vi.stubEnv("PATH", root);
	expect((await checkpoints.take()).unavailable).toContain("git is not on PATH");
	expect(await checkpoints.root()).toBe(root);
	const pending = checkpoints.take();
	checkpoints.close();
	expect((await pending).unavailable).toContain("closed");
});

test("deliverables hash by content and entries, whatever else the targets are", async () => {
	const { root, at, write } = scratch({ repository: false });
	execFileSync("mkfifo", [at("pipe")]);
	const hash = () => hashDeliverables(root, ["a", "out", "pipe", "https://example.com/a", "A\0 sentence."]);
	const hashes = new Set([await hash()]);
	for (const files of [{ a: "1" }, { a: "2" }, { a: "2" }, { "out/deep/b": "" }, { "out/deep/b": "1" }, { c: "" }]) {
		write(files);
		hashes.add(await hash());
	}
	expect(hashes.size).toBe(5);
});
