import { describe, expect, test } from "vitest";
import { criterion, isAudit, resultsIn, verdict, write } from "../support/goals.ts";
import { startPi } from "../support/in-process.ts";
import { planAndRun, runJob } from "../support/plan-scenes.ts";
import {
	blocked,
	commit,
	done,
	finishPart,
	heldReply,
	PLANS,
	part,
	partOf,
	planFile,
	planSource,
	programFile,
	step,
} from "../support/plans.ts";
import { call } from "../support/script.ts";

const COUNT = [{ name: "count", type: "integer" }];

describe("outputs and conditions", () => {
	test("an output is validated, tested, and passed on", async () => {
		const continueWhen = { output: "count", op: "ge", value: "3" };
		const steps = [step("a", { outputs: COUNT, continueWhen, alternatives: ["Try harder."] }), step("b")];
		const pi = await planAndRun(commit({ steps }), [
			done("x", { count: 2.5 }),
			done("x", { count: 2 }),
			done("y", '{"count": "4"}'),
			done(),
		]);
		const { tasks } = await pi.until("done");
		const [, , corrected, alternative, next] = pi.model.requests;
		expect(resultsIn(corrected)[0].text).toContain("count is missing or wrong");
		expect(alternative.last).toContain("Try harder.");
		expect(next.last).toContain('{"count":4}');
		expect(tasks[0].status).toBe("failed");
		expect(pi.ui.notices).toContain("The step failed: count must be ge 3, and is 2");
		expect(tasks.map(({ subject }) => subject)).toEqual(["Title a", "Title a (alternative 1)", "Title b"]);
	});

	test.each([
		["string", "eq", "a{B}~w", "a{B}~w", "done"],
		["string", "ne", "a", "a", "paused"],
		["string", "contains", "ell", "hello", "done"],
		["list", "contains", 2, [1, 2], "done"],
		["list", "contains", "c", ["a"], "paused"],
		["boolean", "eq", "true", true, "done"],
		["number", "lt", -1.5, -2, "done"],
	])("a %s with %s %j", async (type, op, value, given, state) => {
		const terms = {
			executor: "dml",
			requiredTools: [],
			outputs: [{ name: "Table", type }],
			continueWhen: { output: "Table", op, value },
		};
		const finish = call("finish", { success: true, outputs: { Step1: "x", Step1_Table: given } });
		await (await planAndRun(commit({ steps: [step("a", terms)] }), [finish])).until(state);
	});

	test("a condition that cannot hold is refused to the planner", async () => {
		const pi = await startPi();
		const steps = [
			step("a", { outputs: COUNT, continueWhen: { output: "size", op: "eq", value: 1 }, checks: [" "] }),
			step("b", { outputs: COUNT, continueWhen: { output: "count", op: "contains", value: "x" } }),
		];
		pi.model.reply(commit({ steps }), "What now?");
		await pi.send("/dc-plan go");
		await expect
			.poll(() => pi.model.requests[1]?.last)
			.toMatch(/check is blank[^]*outputs: count[^]*op is one of[^]*cannot be compared/);
	});

	test("result: dict says what the step did, and a step with outputs cannot be skipped", async () => {
		const body = `${part(1, "outputs: [count: integer], result: dict", "R")}, length(R.errors, E), length(R.turnEntryIds, N),
			format(string(A), "~w", [[R.success, R.summary, R.outputs.count, R.toolsUsed, E, N]]), answer(A)`;
		const pi = await runJob(programFile(body), [
			call("bash", { command: "false" }),
			blocked("Hm"),
			done("ok", { count: 7 }),
		]);
		await pi.until("paused");
		await pi.send("/waymark skip 1");
		expect(pi.ui.notices.at(-1)).toContain("needs its outputs (count)");
		await pi.send("/waymark retry");
		expect((await pi.until("done")).answer).toBe("[true,ok,7,[bash],1,7]");
	});

	test("a step that its condition rejects can be retried", async () => {
		const steps = [step("a", { outputs: COUNT, continueWhen: { output: "count", op: "ge", value: 3 } })];
		const pi = await planAndRun(commit({ steps }), [done("x", { count: 1 }), done("x", { count: 3 })]);
		expect(await pi.until("paused")).toMatchObject({
			error: "count must be ge 3, and is 1",
			tasks: [{ status: "failed" }],
		});
		await pi.send("/waymark retry");
		expect((await pi.until("done")).tasks).toMatchObject([{ status: "done" }]);
	});

	test("a later failure never enters a finished step's alternatives", async () => {
		const steps = [step("a", { alternatives: ["Never."] }), step("b", { alternatives: ["Second way."] })];
		const pi = await planAndRun(commit({ steps }), [done(), blocked("No"), blocked("Nor")]);
		await pi.until("paused");
		pi.ui.answer("Fail");
		expect((await pi.until("failed")).tasks.map(({ status }) => status)).toEqual(["done", "blocked", "blocked"]);
	});

	test("the bundled example lets a constraint reject a step's output", async () => {
		const pi = await startPi();
		await pi.send("/dc");
		pi.model.reply([write("workers.json", "first"), done("x", { web: 6, jobs: 6 })], ({ last }) => [
			write("note", `${pi.project.exists("workers.json")} ${last.includes("undone")}`),
			done("y", { web: 4, jobs: 2 }),
		]);
		await pi.send("/dc-run size_workers --yes");
		expect(await pi.until("done")).toMatchObject({
			answer: expect.stringContaining("4 web"),
			tasks: [{ status: "failed" }, { status: "done" }],
		});
		expect(pi.project.read("note")).toBe("false true");
	});
});

describe("pi_check and pi_audit", () => {
	test("pi_check succeeds or fails with its command, and asks unless it was approved", async () => {
		const body = '( exec(pi_check("exit 3"), _) -> answer("no") ; exec(pi_check("echo hi"), R), answer(R.output) )';
		const pi = await startPi({ files: programFile(body) });
		pi.ui.answer("Yes", "Yes");
		await pi.send("/dc-run job");
		expect((await pi.until("done")).answer).toMatch(/^hi/);
		await pi.send("/dc-run job --yes");
		await pi.until("done");
		expect(pi.ui.dialogs.map(({ title }) => title.split("\n")[1])).toEqual(["exit 3", "echo hi"]);
	});

	test("an audit that no model could give pauses, and can be tried again or overruled", async () => {
		const refused = { status: 400, error: "Refused" };
		const pi = await runJob(programFile('( exec(pi_audit(["It works"]), _) -> answer("yes") ; answer("no") )'), [
			refused,
			refused,
		]);
		expect(await pi.until("paused")).toMatchObject({
			pauseReason: "audit",
			error: expect.stringContaining("Refused"),
		});
		await expect.poll(() => pi.ui.dialogs.at(-1)?.title).toMatch(/^The audit did not approve/);
		await pi.send("/waymark retry");
		await expect.poll(() => pi.model.requests.length).toBe(2);
		await pi.until("paused");
		await pi.send("/waymark accept");
		expect((await pi.until("done")).answer).toBe("yes");
	});

	test("a repair after the closing audit calls for another audit", async () => {
		const body = `${part(1, 'checks: ["cat a"]')}, ${part(2)}, exec(pi_audit(["It works"]), _)`;
		const replies = [
			[write("a"), done()],
			[call("bash", { command: "rm a" }), done()],
			verdict(true),
			[write("a"), done()],
			verdict(true),
		];
		const pi = await runJob(programFile(body), replies);
		expect((await pi.until("paused")).pauseReason).toBe("checks");
		await expect.poll(() => pi.ui.notices.join("\n")).toContain("after step 2");
		await pi.send("/waymark retry");
		await expect.poll(async () => (await pi.status()).error).toContain("changed after the audit");
		await pi.send("/waymark resume");
		await pi.until("done");
		expect(pi.model.requests.filter(isAudit)).toHaveLength(2);
	});

	test("the closing checks run before the audit, so that it sees what they write", async () => {
		const body = `${part(1, 'checks: ["echo ran >> log"]')}, ${part(2)}, exec(pi_audit(["It works"]), _)`;
		const pi = await runJob(programFile(body), [done(), [write("a"), done()], verdict(true)]);
		await pi.until("done");
		expect(pi.project.read("log")).toBe("ran\nran\n");
		expect(pi.model.requests.find(isAudit).text).toContain("+ran\n+ran\n");
	});

	test("acceptanceCriteria close with an audit, which runs again only on retry", async () => {
		const plan = commit({ acceptanceCriteria: [criterion("It works", { check: "echo fine" })] });
		const pi = await planAndRun(plan, [done("Built it"), verdict(false), verdict(null)]);
		expect(await pi.until("paused")).toMatchObject({
			pauseReason: "audit",
			error: "Criterion 1 is not met: Found false",
		});
		expect(pi.ui.dialogs[0].title).toMatch(/Audited for: It works[^]*check: echo fine/);
		expect(pi.model.requests.find(isAudit).text).toContain("Built it");
		await pi.send("/waymark retry");
		await expect.poll(async () => (await pi.status()).error).toContain("could not be judged");
		await pi.send("/waymark accept");
		await pi.until("done");
		expect(pi.model.requests.filter(isAudit)).toHaveLength(2);
	});
});

describe("editing a paused plan", () => {
	async function pausedInStep3() {
		const held = heldReply();
		const pi = await runJob(planFile(["read"], ["read"], ["read"]), [finishPart, finishPart, held]);
		await held.asked;
		await pi.send("/waymark pause");
		await pi.until("paused");
		pi.model.otherwise = finishPart;
		const edit = (change) => pi.project.write(`${PLANS}/job.dml`, change(planSource(["read"], ["read"], ["read"])));
		return { pi, edit, asked: () => pi.model.requests.slice(3).map(partOf) };
	}

	test("shows the difference, and keeps the finished steps that are asked for in the same way", async () => {
		const { pi, edit, asked } = await pausedInStep3();
		edit((source) => source.replace("Do part 1.", "Do part 7.").replace("Part 2", "Renamed"));
		pi.ui.answer("Go on with the edited plan");
		await pi.send("/waymark resume");
		expect(await pi.until("done")).toMatchObject({ answer: "r7 r2 r3", tasks: [{}, { subject: "Renamed" }, {}] });
		expect(pi.ui.dialogs[0].title).toMatch(/^-.*Do part 1[^]*^\+.*Do part 7/m);
		expect(asked()).toEqual([7, 3]);
		expect(pi.model.requests.at(-1).last).toContain("was interrupted");
		expect((await (await pi.reopen()).status()).answer).toBe("r7 r2 r3");
	});

	test("a broken edit loses nothing, and one of line endings is none", async () => {
		const { pi, edit, asked } = await pausedInStep3();
		edit((source) => `${source}oops(`);
		await pi.send("/waymark resume");
		expect(pi.ui.notices.at(-1)).toMatch(/job.dml:\d+[^]*No work is lost/);
		edit((source) => `\uFEFF${source.replaceAll("\n", "\r\n")}`);
		await pi.send("/waymark resume");
		await pi.until("done");
		expect([pi.ui.dialogs, asked()]).toEqual([[], [3]]);
	});

	test("effects before the first change are not repeated, and a failed plan can be mended", async () => {
		const body = (last) => `exec(pi_bash("echo x >> log"), _), ${part(1)}, ${last}, answer("ok")`;
		const pi = await runJob(programFile(body(part(2))), [finishPart, blocked("No"), finishPart], {
			flags: "--allow-bash",
		});
		pi.ui.answer("Fail");
		await pi.until("failed");
		pi.project.write(`${PLANS}/job.dml`, Object.values(programFile(body(part(5))))[0]);
		await pi.send("/waymark retry --yes");
		expect((await pi.until("done")).tasks).toHaveLength(2);
		expect([pi.project.read("log"), pi.model.requests.map(partOf)]).toEqual(["x\n", [1, 2, 5]]);
	});
});
