import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { KILL_AFTER } from "../support/child.ts";
import { childScene } from "../support/child-scene.ts";
import { chat } from "../support/goal-scenes.ts";
import { goalDone, task, taskDone, taskPlan, update, write } from "../support/goals.ts";
import { startPi } from "../support/in-process.ts";
import { planAndRun, runJob } from "../support/plan-scenes.ts";
import { blocked, commit, done, heldReply, part, partOf, programFile, step } from "../support/plans.ts";
import { call } from "../support/script.ts";

const bash = (command) => call("bash", { command });
const TWO_WAYS = programFile(`( with_rollback(${part(1)}) -> true ; ${part(2)} ), answer("ok")`);
const THREE_STEPS = programFile(`${part(1)}, ${part(2)}, ${part(3)}, answer("ok")`);
const appendPart = (request) => [bash(`echo ${partOf(request)} >> log`), done()];

describe("rollback", () => {
	test("an alternative starts clean, and ignored files stay although the step rewrote .gitignore", async () => {
		const steps = [step("a", { requiredTools: ["bash"], rollback: true, alternatives: ["Another way."] })];
		const files = { ".gitignore": ".env\n", ".env": "secret", "a.txt": "old" };
		const mess = bash("echo > .gitignore; echo new > a.txt; mkdir d; touch d/junk");
		const pi = await planAndRun(
			commit({ steps }),
			[
				[mess, blocked("No")],
				[bash("ls -A > ../seen"), done()],
			],
			{ files },
		);
		await pi.until("done");
		expect(pi.ui.dialogs.map(({ title }) => title)).toEqual([expect.stringContaining("may roll files back")]);
		expect(pi.ui.notices.join("\n")).toContain("Put back 2 files: .gitignore, a.txt\nDeleted 1 file: d/junk");
		expect(pi.project.read("../seen")).toBe(".env\n.gitignore\n.pi\na.txt\n");
		expect(Object.keys(files).map(pi.project.read)).toEqual(Object.values(files));
	});

	test("it covers a throw, and the program's own commands", async () => {
		const body = 'catch(with_rollback((exec(pi_bash("touch junk"), _), throw(oops))), oops, true), answer("ok")';
		const pi = await runJob(programFile(body), [], { flags: "--allow-bash" });
		await pi.until("done");
		expect([pi.project.exists("junk"), pi.ui.dialogs]).toEqual([false, []]);
	});

	async function editedInAPause(options) {
		const held = heldReply();
		const pi = await runJob(
			{ ...TWO_WAYS, "mine.txt": "before" },
			[write("junk"), held, blocked("No"), done()],
			options,
		);
		await held.asked;
		await pi.send("/waymark pause");
		await pi.until("paused");
		pi.project.write("mine.txt", "my edit");
		await pi.send("/waymark resume");
		await expect.poll(() => pi.ui.open[0]?.title).toMatch(/not working[^]*restore mine.txt/);
		return pi;
	}

	test("it asks before taking the user's edit with it, and can be undone", async () => {
		const pi = await editedInAPause();
		pi.ui.answer("Yes");
		await pi.until("done");
		expect(pi.project.read("mine.txt")).toBe("before");
		await pi.send("/waymark rewind --undo --yes");
		expect(pi.project.read("mine.txt")).toBe("my edit");
	});

	test("No keeps the files, and Esc pauses until --yes", async () => {
		const kept = await editedInAPause();
		kept.ui.answer("No");
		await kept.until("done");
		expect(kept.project.read("mine.txt")).toBe("my edit");

		const pi = await editedInAPause();
		pi.ui.answer(undefined);
		expect((await pi.until("paused")).pauseReason).toBe("approval");
		await pi.send("/waymark resume --yes");
		await pi.until("done");
		expect(pi.project.exists("junk")).toBe(false);
	});

	test("retry does again the earlier steps that went with the failed one, and skip refuses", async () => {
		const replies = [appendPart, blocked("No"), appendPart, appendPart];
		const pi = await runJob(programFile(`with_rollback((${part(1)}, ${part(2)}))`), replies);
		await pi.until("paused");
		await pi.send("/waymark skip 2");
		expect(pi.ui.notices.at(-1)).toContain("rolled back with it");
		await pi.send("/waymark retry");
		expect((await pi.until("done")).tasks).toMatchObject([{ status: "done" }, { status: "done" }]);
		expect(pi.project.read("log")).toBe("1\n2\n");
	});

	test("its own removal of a new protected file is no change to one", async () => {
		const body = `( with_rollback((${part(1)}, fail)) ; ${part(2)} )`;
		await (await runJob(programFile(body, "% Protect: test"), [[write("test/new"), done()], done()])).until("done");
	});

	test("with no checkpoints it refuses before any work", async () => {
		const pi = await startPi({ files: TWO_WAYS });
		pi.project.write(join(pi.project.agentDir, "waymark.json"), '{"checkpoints": false}');
		await pi.send("/dc-run job --yes");
		expect([pi.ui.notices.at(-1), pi.journal()]).toEqual([expect.stringContaining("needs checkpoints"), []]);
	});
});

describe("rewind", () => {
	test("takes the conversation, the plan and the files back, on a dirty tree, and can be undone", async () => {
		const pi = await startPi({ files: { ...THREE_STEPS, staged: "1", loose: "1" } });
		const git = (...args) => execFileSync("git", args, { cwd: pi.project.cwd }).toString();
		git("init", "-q");
		git("add", "staged");
		pi.project.write("staged", "2");
		const index = readFileSync(join(pi.project.cwd, ".git/index"));
		pi.model.otherwise = appendPart;
		await pi.send("/dc-run job --yes");
		await pi.until("done");
		pi.project.write("later", "mine");

		pi.ui.answer(false, true);
		await pi.send("/waymark rewind 2");
		expect(pi.ui.dialogs[0].message).toBe("restore log\ndelete later");
		expect(pi.project.read("log")).toBe("1\n2\n3\n");
		await pi.send("/waymark rewind 2");
		expect(await pi.status()).toMatchObject({ state: "paused", tasks: [{ status: "done" }] });
		expect(["log", "staged", "loose"].map(pi.project.read)).toEqual(["1\n", "2", "1"]);
		expect(readFileSync(join(pi.project.cwd, ".git/index"))).toEqual(index);

		const reopened = await pi.reopen();
		await reopened.send("/waymark rewind --undo --yes");
		expect((await reopened.status()).state).toBe("done");
		expect(["log", "later"].map(pi.project.read)).toEqual(["1\n2\n3\n", "mine"]);

		await reopened.send("/waymark rewind 3 --yes");
		await reopened.send("/waymark resume");
		await reopened.until("done");
		expect(pi.project.read("log")).toBe("1\n2\n3\n");
		expect(
			pi.model.requests
				.at(-1)
				.text.match(/Do part \d/g)
				.join(),
		).toMatch(/2,(Do part 3,?)+$/);
		expect(pi.model.requests.at(-1).messages.filter(({ calls }) => calls)).toHaveLength(2);
	});

	test("what an earlier rewind saved can still be had after a later one", async () => {
		const pi = await runJob(THREE_STEPS, [appendPart, appendPart, appendPart]);
		await pi.until("done");
		pi.project.write("mine", "x");
		for (const words of ["4", "3", "2", "--undo 1"]) await pi.send(`/waymark rewind ${words} --yes`);
		expect([pi.project.exists("mine"), (await pi.status()).state]).toEqual([true, "done"]);
	});

	test("in a Task Plan it stops at the end of a turn", async () => {
		const pi = await chat([
			taskPlan(task("a"), task("b")),
			[write("a"), taskDone(1), update("task", { id: 2, status: "in_progress" })],
			[bash("touch b; rm a"), taskDone(2), goalDone()],
			"Done.",
		]);
		await pi.send("/waymark rewind 2 --yes");
		expect(["a", "b"].map(pi.project.exists)).toEqual([true, false]);
		expect((await pi.status()).tasks).toMatchObject([{ status: "done" }, { status: "in_progress" }]);
		expect(pi.session.messages.at(-1)).toMatchObject({ role: "toolResult", toolName: "plan_update" });
		await pi.send("/waymark rewind 1 --yes");
		expect([pi.project.exists("a"), (await pi.status()).tasks[0].status]).toEqual([false, "pending"]);
		for (const [words, reason] of [
			["2", "has not begun"],
			["9", "no task #9"],
			["x", "task's number"],
		]) {
			await pi.send(`/waymark rewind ${words} --yes`);
			expect(pi.ui.notices.at(-1)).toContain(reason);
		}
	});

	test("after /tree, one line names the command that brings the files back", async () => {
		const pi = await runJob(THREE_STEPS, [appendPart, appendPart, appendPart]);
		await pi.until("done");
		const report = pi.session.sessionManager
			.getBranch()
			.find(({ message }) => message?.toolName === "dc_step_report");
		await pi.session.navigateTree(report.id);
		await expect.poll(() => pi.ui.notices.at(-1)).toMatch(/^The files are ahead.*\(log\).*\/waymark rewind 2$/);
		await pi.send("/waymark rewind 2 --yes");
		expect(pi.project.read("log")).toBe("1\n");
	});

	test("killed once it has begun, it is finished by resume", async () => {
		const { project, model, print } = await childScene(THREE_STEPS);
		model.otherwise = appendPart;
		await print("/dc-run job --yes");
		expect(await print("/waymark rewind 2")).toMatchObject({
			code: 1,
			stderr: expect.stringMatching(/restore log[^]*--yes/),
		});
		const killed = await print("/waymark rewind 2 --yes", {
			extensions: [KILL_AFTER],
			env: { KILL_AFTER_ENTRY: "1" },
		});
		expect([killed.signal, project.read("log")]).toEqual(["SIGKILL", "1\n2\n3\n"]);
		expect((await print("/waymark retry")).stderr).toContain("only partly restored");
		await print("/waymark resume");
		expect(project.read("log")).toBe("1\n");
		expect(await print("/waymark resume")).toMatchObject({ code: 0, stdout: "ok\n" });
		expect(project.read("log")).toBe("1\n2\n3\n");
	});
});
