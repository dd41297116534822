import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { childScene } from "../support/child-scene.ts";
import { chat, startGoal } from "../support/goal-scenes.ts";
import {
	criterion,
	goalCheck,
	goalDone,
	isAudit,
	pauseGoal,
	phaseDone,
	proposal,
	resultsIn,
	task,
	taskDone,
	taskPlan,
	verdict,
	write,
} from "../support/goals.ts";
import { startPi } from "../support/in-process.ts";
import { planAndRun, runJob } from "../support/plan-scenes.ts";
import { commit, done, part, programFile, step } from "../support/plans.ts";
import { call } from "../support/script.ts";

const HAS_A = "cat a.txt";
const checkedPart = (number, command = HAS_A) => part(number, `checks: ["${command}"]`);
const bash = (command) => call("bash", { command });
const lastResult = (pi, at = -1) => resultsIn(pi.model.requests.at(at)).at(-1);
const bashGate = (pi) =>
	pi.on("tool_call", ({ toolName }) => (toolName === "bash" ? { block: true, reason: "No shell." } : undefined));
const setting = (pi, values) => pi.project.write(join(pi.project.agentDir, "waymark.json"), JSON.stringify(values));

describe("a step's checks", () => {
	test("a false claim gets the real output, and the repaired step is verified", async () => {
		const plan = commit({ steps: [step("a", { requiredTools: ["write"], checks: [HAS_A] })] });
		const pi = await planAndRun(plan, [done("Tests pass."), [write("a.txt"), done()]], { extensions: [bashGate] });
		const { tasks } = await pi.until("done");
		expect(pi.ui.dialogs[0].title).toMatch(/check: cat a\.txt[^]*outside other extensions' permission gates/);
		expect(lastResult(pi)).toMatchObject({
			isError: true,
			text: expect.stringMatching(/No such file[^]*Exit code 1/),
		});
		expect(tasks).toMatchObject([{ status: "done", verified: true }]);
		expect(pi.ui.notices.at(-1)).toContain("Tasks: 1 verified");
	});

	test("after maxAttempts the user chooses, and an accepted step is not called verified", async () => {
		const pi = await runJob(programFile(`${checkedPart(1)}, answer("ok")`), [done(), done(), done()]);
		expect(await pi.until("paused")).toMatchObject({ pauseReason: "checks", tasks: [{ status: "failed" }] });
		await expect.poll(() => pi.ui.open[0]?.options).toEqual(["Not now", "Retry", "Skip", "Accept", "Fail"]);
		pi.ui.answer("Accept");
		expect((await pi.until("done")).tasks).toMatchObject([{ status: "done", verified: false }]);
		expect(pi.ui.notices.at(-1)).toContain("1 accepted by you");
		expect(pi.model.requests).toHaveLength(3);
	});

	test("with no UI the goal fails, and retry or skip goes on from that step", async () => {
		const files = programFile(`${part(1)}, ${checkedPart(2)}, answer("ok")`);
		for (const command of ["retry", "skip 2"]) {
			const replies = command === "retry" ? [[write("a.txt"), done()]] : [];
			const { model, print } = await childScene(files);
			model.reply(done(), done(), done(), done(), ...replies);
			expect(await print("/dc-run job --yes")).toMatchObject({
				code: 1,
				stderr: expect.stringContaining("/waymark skip 2"),
			});
			expect(await print(`/waymark ${command}`)).toMatchObject({ code: 0, stdout: "ok\n" });
			expect(model.requests).toHaveLength(4 + replies.length);
		}
	});

	test("plain text cannot end a step that has checks, and its failure is told again on resume", async () => {
		const first = await runJob(programFile(checkedPart(1)), [done(), done(), "Hm.", "Hm."]);
		expect(await first.until("paused")).toMatchObject({ pauseReason: "blocked", tasks: [{ status: "in_progress" }] });
		expect(
			first
				.journal()
				.flatMap(({ events }) => events)
				.filter(({ type }) => type === "checks.reported"),
		).toHaveLength(2);
		const pi = await first.reopen();
		pi.model.reply([write("a.txt"), done()]);
		await pi.send("/waymark resume");
		await pi.until("done");
		expect(pi.model.requests.at(-1).last).toContain("No such file");
	});

	test("a check that no one has seen goes through bash, or else waits for approval", async () => {
		const steps = [step("a", { requiredTools: ["bash"], checks: ["true"] }), step("b", { checks: ["touch ran"] })];
		const pi = await startPi();
		pi.model.reply(commit({ steps }), done(), done());
		await pi.send("/dc-plan go --run --yes");
		const { tasks, pauseReason } = await pi.until("paused");
		expect([pauseReason, tasks]).toMatchObject(["approval", [{ verified: false, passed: true }]]);
		await expect.poll(() => pi.ui.open[0]?.title).toContain("check: touch ran");
		expect(pi.project.exists("ran")).toBe(false);
		pi.ui.answer("Yes", "Yes");
		expect((await pi.until("done")).tasks).toMatchObject([{ verified: true }, { verified: true }]);
	});

	test("a slow check shows its output, stops at its limit, and is ended by cancel", async () => {
		const command = "echo working; sleep 1; touch late";
		const pi = await startPi({ files: programFile(checkedPart(1, command)) });
		setting(pi, { checkTimeoutSeconds: 0.3 });
		pi.model.reply(done(), () => {
			setting(pi, {});
			return done();
		});
		await pi.send("/dc-run job --yes");
		await expect.poll(() => pi.model.requests.length).toBe(2);
		expect(lastResult(pi).text).toMatch(/could not run[^]*working[^]*limit of 0.3 s/);
		await expect.poll(() => pi.ui.widget?.join("\n")).toMatch(/Checking: \$ echo.*\n +working/);
		await pi.send("/waymark cancel");
		await pi.until("cancelled");
		await new Promise((resolve) => setTimeout(resolve, 1100));
		expect(pi.project.exists("late")).toBe(false);
	});

	test("are refused before any work if pi's --tools list leaves out the report tool", async () => {
		const pi = await runJob(programFile(checkedPart(1)), [], { tools: ["write", "bash"] });
		expect([pi.ui.notices.at(-1), pi.journal()]).toEqual([
			expect.stringContaining("need the tool dc_step_report"),
			[],
		]);
	});

	test("only a bounded tail of the output is stored", async () => {
		const pi = await runJob(programFile(checkedPart(1, "seq 300000; cat a.txt")), [done(), [write("a.txt"), done()]]);
		await pi.until("done");
		expect(lastResult(pi).text).toContain("300000");
		expect(JSON.stringify(pi.journal()).length).toBeLessThan(12_000);
	});
});

describe("closing", () => {
	const broken = () =>
		runJob(programFile(`${checkedPart(1)}, ${part(2)}, answer("ok")`), [
			[write("a.txt"), done()],
			[bash("rm a.txt"), done()],
		]);

	test("a program stays open when a later step breaks an earlier check, and retry hands that step back", async () => {
		const pi = await broken();
		expect(await pi.until("paused")).toMatchObject({ pauseReason: "checks", tasks: [{ verified: false }, {}] });
		pi.model.reply([write("a.txt"), done()]);
		await pi.send("/waymark retry");
		expect(await pi.until("done")).toMatchObject({ answer: "ok", tasks: [{ verified: true }, { status: "done" }] });
		expect(pi.model.requests.at(-1).last).toMatch(/Do part 1[^]*No such file/);
	});

	test.each([
		["resume", true],
		["accept", false],
	])("the user can mend it and %s, at no cost", async (verb, verified) => {
		const pi = await broken();
		await pi.until("paused");
		if (verified) pi.project.write("a.txt", "x");
		await pi.send(`/waymark ${verb}`);
		expect((await pi.until("done")).tasks[0]).toMatchObject({ verified });
	});

	test("each distinct stale command runs once more, unless it is marked once", async () => {
		const log = (name) => `echo ${name} >> ../log`;
		const first = part(1, `checks: ["${log("a")}", _{command: "${log("once")}", once: true}]`);
		const body = `${first}, ${checkedPart(2, log("a"))}, ${checkedPart(3, log("fresh"))}`;
		const pi = await runJob(programFile(body), [done(), done(), [write("b"), done()]]);
		await pi.until("done");
		expect(pi.project.read("../log")).toBe("a\nonce\na\nfresh\na\n");
	});

	test("a Task Plan does not close on a broken ignored file or a deleted deliverable", async () => {
		const deliverables = [
			{ target: "docs/a.md", description: "Notes" },
			{ target: "GET /users", description: "Route" },
		];
		const claim = taskDone(1, {
			deliverableEvidence: deliverables.map(({ target }) => ({ target, evidence: "Saw it" })),
		});
		const pi = await chat(
			[
				[taskPlan(task("a", { checks: [HAS_A], deliverables })), write("a.txt"), claim],
				[write("docs/a.md"), claim],
				[bash("rm a.txt docs/a.md"), goalDone()],
				[write("a.txt"), write("docs/a.md"), goalDone()],
				"Done.",
			],
			{ files: { ".gitignore": "a.txt\n" } },
		);
		expect(lastResult(pi, 1).text).toMatch(/^The deliverable docs\/a.md does not exist.\nNot recorded/);
		expect(lastResult(pi, 3).text).toMatch(/docs\/a.md does not exist[^]*`cat a.txt` failed/);
		expect((await pi.until("done")).tasks).toMatchObject([{ verified: false, passed: true }]);
	});

	test("a criterion's failing check is sent back before an audit is paid for", async () => {
		const plan = proposal("phase", [[task("a", { checks: ["true"] })]], {
			acceptanceCriteria: [criterion("A", { check: HAS_A })],
		});
		const replies = [
			[taskDone(1), phaseDone(1), goalCheck()],
			[write("a.txt"), goalCheck()],
			verdict(true),
			goalDone(),
			"Done.",
		];
		const pi = await startGoal(plan, replies);
		expect((await pi.until("done")).tasks).toMatchObject([{ verified: true }]);
		expect(pi.ui.dialogs[0].title).toMatch(/Task 1: Task a\n +check: true/);
		expect(pi.model.requests.filter(isAudit)).toHaveLength(1);
	});
});

describe("a Task Plan's checks", () => {
	const plan = taskPlan(task("a", { checks: ["touch ran"] }), task("b", { blockedBy: [1] }));

	test("gain no permission: a gate on bash blocks them, and the plan pauses", async () => {
		const pi = await chat([plan, taskDone(1), taskDone(1), taskDone(1)], { extensions: [bashGate] });
		expect(await pi.until("paused")).toMatchObject({ pauseReason: "checks", tasks: [{ status: "pending" }, {}] });
		expect(lastResult(pi).text).toContain("No shell.");
		expect(pi.project.exists("ran")).toBe(false);

		pi.model.reply([taskDone(2), goalDone()], "Done.");
		await pi.send("/waymark skip 1");
		expect((await pi.until("done")).tasks).toMatchObject([{ status: "skipped" }, { status: "done" }]);
	});

	test("pass and fail as they should when another extension rewrites bash's results", async () => {
		const redact = (pi) =>
			pi.on("tool_result", ({ toolName, content }) => (toolName === "bash" ? { content } : undefined));
		const replies = [
			taskPlan(task("a", { checks: [HAS_A] })),
			taskDone(1),
			[write("a.txt"), taskDone(1), goalDone()],
			"Done.",
		];
		const pi = await chat(replies, { extensions: [redact] });
		expect([lastResult(pi, 2).text, (await pi.status()).state]).toEqual([
			expect.stringContaining("` failed."),
			"done",
		]);
	});

	test("a replacement names the failing check that it drops", async () => {
		const pi = await chat([
			taskPlan(task("a", { checks: [HAS_A] })),
			taskDone(1),
			[taskPlan(task("a")), pauseGoal()],
		]);
		expect(pi.ui.notices.join("\n")).toContain("Dropped a failing check: cat a.txt");
	});
});

describe("weakened checks", () => {
	const project = {
		"run.sh": "exit 1",
		"test/a.js": "old",
		"package.json": '{"scripts": {"test": "node test/a.js"}}',
		"src/a.js": "",
	};

	test.each([
		["run.sh", write("run.sh", "exit 0")],
		["test/a.js", bash("rm test/a.js")],
		["package.json", write("package.json", '{"scripts": {"test": "exit 0"}}')],
	])("a change to %s is named, and the step is not verified", async (path, change) => {
		const files = { ...project, ...programFile(checkedPart(1, "sh run.sh || true")) };
		const pi = await runJob(files, [[change, write("test/new.js"), write("src/a.js"), done()]]);
		expect(await pi.until("done")).toMatchObject({
			changedTests: [path],
			tasks: [{ verified: false, passed: true }],
		});
		expect(pi.ui.notices.at(-1)).toContain(`Existing tests were changed or deleted: ${path}`);
	});

	test.each([
		["behind a package script", "npm test", {}],
		["in another folder", "cd ci && sh go.sh", {}],
		["with no checkpoints", "sh ci/go.sh", { checkpoints: false }],
	])("a rewritten script is named %s", async (_name, command, settings) => {
		const files = { "ci/go.sh": "exit 1", "package.json": '{"scripts": {"test": "sh ci/go.sh"}}' };
		const pi = await startPi({ files: { ...files, ...programFile(checkedPart(1, command)) } });
		setting(pi, settings);
		pi.model.reply([bash("sleep 0.02; echo exit 0 > ci/go.sh"), done()]);
		await pi.send("/dc-run job --yes");
		expect(await pi.until("done")).toMatchObject({ changedTests: ["ci/go.sh"], tasks: [{ verified: false }] });
	});

	test("a plan with no checks names a deleted test too", async () => {
		const pi = await chat([[taskPlan(task("a")), bash("rm test/a.js"), taskDone(1), goalDone()], "Done."], {
			files: project,
		});
		expect((await pi.status()).changedTests).toEqual(["test/a.js"]);
	});

	test("the auditor is told", async () => {
		const replies = [
			[bash("rm test/a.js"), taskDone(1), phaseDone(1), goalCheck()],
			verdict(true),
			goalDone(),
			"Done.",
		];
		const pi = await startGoal(proposal("phase"), replies, { files: project });
		await pi.until("done");
		expect(pi.model.requests.find(isAudit).text).toMatch(/tests that were changed or deleted.*: test\/a.js/);
	});

	test("a protected file blocks verification until the user accepts its change", async () => {
		const plan = commit({
			protect: ["*.sh"],
			steps: ["a", "b"].map((id) => step(id, { requiredTools: ["write"], checks: ["sh run.sh"] })),
		});
		const pi = await planAndRun(plan, [[write("run.sh", "exit 0"), done()], done()], { files: project });
		expect(await pi.until("paused")).toMatchObject({
			pauseReason: "checks",
			error: "Protected files were changed: run.sh",
			tasks: [{ status: "in_progress" }],
		});
		await pi.send("/waymark accept");
		expect((await pi.until("done")).tasks).toMatchObject([{ verified: true }, { verified: true }]);
	});
});

test("a model's check that runs out of time names the limit, and asks for no approval", async () => {
	const pi = await startPi();
	setting(pi, { checkTimeoutSeconds: 0.2 });
	pi.model.reply(taskPlan(task("a", { checks: ["sleep 5"] })), taskDone(1), pauseGoal(), "Stuck.");
	await pi.session.prompt("Go");
	expect(lastResult(pi, 2).text).toMatch(/could not run[^]*limit of 0.2 s/);
	expect(lastResult(pi, 2).text).not.toContain("--allow-bash");
});
