import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { Checkpoints } from "../../src/verify/checkpoints.ts";

/**
 * A workspace with a home of its own, and so no git identity. Names and contents are latin1, a character a byte.
 * A file is its content, `{ text, mode }`, `{ link }`, or null to remove it.
 */
export function scene({ repository = true, cwd = "." } = {}) {
	const home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "restore-")));
	const root = join(home, "work");
	const agent = join(home, "agent");
	vi.stubEnv("HOME", home);
	vi.stubEnv("XDG_CONFIG_HOME", join(home, ".config"));
	const opened = [];
	const open = (folder = cwd) => opened[opened.push(new Checkpoints(join(root, folder), agent)) - 1];
	const dispose = () => {
		for (const each of opened) each.close();
		fs.rmSync(home, { recursive: true, force: true, maxRetries: 3 });
	};
	onTestFinished(() => {
		vi.unstubAllEnvs();
		dispose();
	});
	const at = (path) => Buffer.from(join(root, path), "latin1");
	const run = (args, input?) =>
		execFileSync("git", args, { cwd: root, env: { PATH: process.env.PATH, HOME: home }, input, stdio: "pipe" });
	const git = (...args) => run(args).toString("latin1");
	const commit = (folder = ".") =>
		git("-C", folder, "-c", "user.name=a", "-c", "user.email=a@b", "commit", "--allow-empty", "-m", "work");
	const write = (files) => {
		for (const [path, file] of Object.entries(files)) {
			const names = path.split("/");
			for (let depth = 1; depth < names.length; depth++) {
				const folder = at(names.slice(0, depth).join("/"));
				if (fs.lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue;
				fs.rmSync(folder, { force: true });
				fs.mkdirSync(folder);
			}
			remove(path);
			if (file === null) continue;
			if (file.link !== undefined && typeof file !== "string") fs.symlinkSync(file.link, at(path));
			else fs.writeFileSync(at(path), file.text ?? file, { encoding: "latin1", mode: file.mode ?? 0o644 });
		}
	};
	const remove = (path) => {
		const stats = fs.lstatSync(at(path), { throwIfNoEntry: false });
		if (!stats) return;
		if (!stats.isDirectory()) return fs.unlinkSync(at(path));
		for (const name of fs.readdirSync(at(path), "latin1")) remove(`${path}/${name}`);
		fs.rmdirSync(at(path));
	};
	/** All below a folder but its .git, in the form that `write` takes. */
	const files = (folder = "", found = {}) => {
		for (const name of fs.readdirSync(at(folder), "latin1")) {
			const path = folder + name;
			const stats = fs.lstatSync(at(path));
			if (stats.isSymbolicLink()) found[path] = { link: fs.readlinkSync(at(path)) };
			else if (stats.isFile()) {
				const [text, mode] = [fs.readFileSync(at(path), "latin1"), stats.mode & 0o777];
				found[path] = mode === 0o644 ? text : { text, mode };
			} else if (name !== ".git") files(`${path}/`, found);
		}
		return found;
	};
	fs.mkdirSync(join(root, cwd), { recursive: true });
	if (repository) git("init", "--template=");
	const checkpoints = open();
	const take = async (from = checkpoints) => {
		const taken = await from.take();
		expect(taken).toEqual({ tree: expect.any(String) });
		return taken.tree;
	};
	/** Takes a checkpoint on each side of a step, and gives them in the order that `restore` takes. */
	const step = async (before, after) => {
		write(before);
		const to = await take();
		if (typeof after === "function") after();
		else write(after);
		return [await take(), to];
	};
	const stores = join(agent, "waymark", "checkpoints");
	const store = () => join(stores, fs.readdirSync(stores)[0]);
	return { root, agent, at, run, git, commit, write, files, open, checkpoints, take, step, stores, store, dispose };
}
