import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { write } from "../support/goals.ts";
import { startPi } from "../support/in-process.ts";
import { runJob } from "../support/plan-scenes.ts";
import { blocked, done, part, programFile } from "../support/plans.ts";
import { createProject } from "../support/project.ts";

const ONE_STEP = { ...programFile(part(1)), old: "old" };
const storeOf = ({ agentDir }) => join(agentDir, "waymark", "checkpoints");

/** A project and an agent directory that both lie in a folder of this name. */
function projectIn(folder) {
	const outer = createProject();
	onTestFinished(outer.remove);
	const [cwd, agentDir] = [join(outer.cwd, folder), join(outer.agentDir, folder)];
	mkdirSync(cwd);
	const inside = (method) => (path, text) => outer[method](path.startsWith(agentDir) ? path : join(cwd, path), text);
	return { ...outer, cwd, agentDir, write: inside("write"), read: inside("read"), exists: inside("exists") };
}

test("with spaces and backslashes in paths and no git identity, rollback and rewind keep the user's work", async () => {
	const folder = String.raw`my odd\project`;
	const project = projectIn(folder);
	const git = (...args) => execFileSync("git", args, { cwd: project.cwd, encoding: "utf8" });
	const [staged, untracked] = [`${folder} staged`, `${folder} untracked`];
	project.write(staged, "1");
	git("init", "-q");
	git("config", "user.useConfigOnly", "true");
	git("add", ".");
	const files = {
		...programFile(`( with_rollback(${part(1)}) -> true ; ${part(2, 'checks: ["cat made"]')} )`),
		[staged]: "2",
		[untracked]: "3",
	};
	const mess = [write(staged), write(untracked), blocked("No")];
	const pi = await runJob(files, [mess, [write("made"), done()]], { project });
	expect((await pi.until("done")).tasks).toMatchObject([{ status: "blocked" }, { verified: true }]);

	await pi.send("/waymark rewind 2 --yes");
	expect(project.exists("made")).toBe(false);
	expect([git("show", `:${staged}`), project.read(staged), project.read(untracked)]).toEqual(["1", "2", "3"]);
});

test("when no snapshot can be taken the plan still runs, and rewind refuses", async () => {
	const pi = await startPi({ files: ONE_STEP });
	pi.project.write(storeOf(pi.project), "A file is in the way.");
	pi.model.reply([write("made"), done()]);
	await pi.send("/dc-run job --yes");
	await pi.until("done");
	expect(pi.ui.notices.join("\n")).toContain("works without checkpoints");

	rmSync(storeOf(pi.project));
	await pi.send("/waymark rewind 1 --yes");
	expect(pi.ui.notices.at(-1)).toContain("no checkpoint");
	expect([pi.project.exists("made"), (await pi.status()).state]).toEqual([true, "done"]);
});

test("when the snapshot is gone, rewind refuses", async () => {
	const pi = await runJob(ONE_STEP, [[write("made"), done()]]);
	await pi.until("done");
	rmSync(storeOf(pi.project), { recursive: true });
	await pi.send("/waymark rewind 1 --yes");
	expect(pi.ui.notices.at(-1)).toContain("no checkpoint");
	expect([pi.project.exists("made"), (await pi.status()).state]).toEqual([true, "done"]);
});
