import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { chat, startGoal } from "../support/goal-scenes.ts";
import {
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
import { runJob } from "../support/plan-scenes.ts";
import { done, part, planFile, programFile } from "../support/plans.ts";

const CLAIM_ALL = [taskDone(1), phaseDone(1), goalCheck()];

test("a task whose check exits with 1 stays open, and the model gets the real output", async () => {
	const plan = taskPlan(task("a", { checks: ["echo $((1 + 1)) failed; exit 1"] }));
	const pi = await chat([plan, taskDone(1, { evidence: "All tests pass." }), pauseGoal()]);
	expect(resultsIn(pi.model.requests[2])).toMatchObject([
		{ isError: true, text: expect.stringContaining("2 failed") },
	]);
	expect((await pi.status()).tasks).toMatchObject([{ status: "pending", verified: false }]);
});

test("a step is not done by a report that rides with a failed write", async () => {
	const files = { ...planFile(["write"]), taken: "a file" };
	const pi = await runJob(files, [[write("taken/a.txt"), done("early")], done("late")]);
	expect((await pi.until("done")).answer).toBe("late");
	expect(pi.model.requests[1].last).toContain("the write call before this one failed");
});

test("a test script that became exit 0 is shown to the auditor and the user, and is not verified", async () => {
	const plan = proposal("phase", [[task("a", { checks: ["sh run.sh"] })]]);
	const replies = [[write("run.sh", "exit 0"), ...CLAIM_ALL], verdict(true), goalDone(), "Done."];
	const pi = await startGoal(plan, replies, { files: { "run.sh": "exit 1" } });

	expect(await pi.until("done")).toMatchObject({ changedTests: ["run.sh"], tasks: [{ verified: false }] });
	expect(pi.model.requests.find(isAudit).text).toMatch(/changed or deleted.*: run\.sh/);
	expect(pi.model.requests.find(isAudit).text).toContain("+exit 0");
	expect(pi.ui.notices.join("\n")).toContain("Existing tests were changed or deleted: run.sh");
});

test("an auditor that approves only in prose approves nothing", async () => {
	const prose = 'APPROVED. audit_verdict {"criteria": [{"id": 1, "met": true, "evidence": "Fine"}]}';
	const pi = await startGoal(proposal("phase"), [CLAIM_ALL, prose, prose, prose]);
	expect((await pi.until("paused")).pauseReason).toBe("audit");

	pi.model.reply(goalDone(), pauseGoal());
	await pi.send("/waymark resume");
	expect((await pi.until("paused")).pauseReason).toBe("blocked");
	expect(pi.model.requests.at(-1).last).toContain("only after goal_check approves");
});

describe("work that could never be verified is refused before it is paid for:", () => {
	const blankCheck = task("a", { checks: [" "] });

	test.each([
		["a later step's blank check", part(2, 'checks: [" "]'), "check is blank"],
		["a closing audit with no auditor", 'exec(pi_audit(["It works"]), _)', "No goal auditor"],
	])("a program with %s", async (_name, ending, reason) => {
		const pi = await startPi({ files: programFile(`${part(1)}, ${ending}`) });
		pi.project.write(join(pi.project.agentDir, "pi-dgoal.json"), '{"goalAuditorModels": ["nobody/nothing"]}');
		await pi.send("/dc-run job --yes");
		expect([pi.ui.notices, pi.journal()]).toEqual([[expect.stringContaining(reason)], []]);
	});

	test("a Task Plan with a blank check", async () => {
		const pi = await chat([taskPlan(blankCheck), "Sorry."]);
		expect([pi.model.requests[1].last, pi.journal()]).toEqual([expect.stringContaining("blank"), []]);
	});

	test("a goal with a blank check, before its review too", async () => {
		const pi = await startPi();
		pi.model.reply(proposal("phase", [[blankCheck]]), "Which command?");
		await pi.send("/dgoal ship it");
		await expect.poll(() => pi.model.requests[1]?.last).toContain("blank");
		expect(pi.model.requests[1].tools).toContain("phase_plan");
	});
});
