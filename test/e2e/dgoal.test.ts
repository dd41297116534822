import { describe, expect, test } from "vitest";
import { ordersGoal } from "../../src/commands/goal-order.ts";
import { chat, startGoal } from "../support/goal-scenes.ts";
import {
	approveProposal,
	criterion,
	pauseGoal,
	proposal,
	resultsIn,
	task,
	taskDone,
	taskPlan,
	write,
} from "../support/goals.ts";
import { startPi } from "../support/in-process.ts";
import { DEFAULT_TOOLS, defaultToolsAnd } from "../support/plans.ts";
import { call, HANG } from "../support/script.ts";

async function proposed(replies, command = "/dgoal ship it", options = {}) {
	const pi = await startPi(options);
	pi.model.reply(...replies);
	await pi.send(command);
	await expect.poll(() => pi.ui.open).toHaveLength(1);
	return pi;
}

describe("starting", () => {
	test("goes through structure, review and confirmation, with edits blocked until then", async () => {
		const acceptanceCriteria = [criterion("Tests pass", { check: "npm test\nrm x" }), criterion("It looks nice")];
		const good = proposal("phase", undefined, { acceptanceCriteria, guardrails: ["Keep the API"] });
		const pi = await proposed([
			[
				write("early"),
				proposal("phase", [[task("a", { blockedBy: [2] })], [task("b")]], { acceptanceCriteria: [] }),
			],
			proposal("phase"),
			call("review_verdict", { decision: "revise", reason: "Add a check" }),
			good,
			{ status: 400, error: "Broken pipe" },
			good,
			approveProposal({ userReviewItems: ["It looks nice"] }),
		]);
		const { requests } = pi.model;
		expect(resultsIn(requests[1]).map(({ text }) => text)).toEqual([
			expect.stringContaining("blocked while planning"),
			expect.stringMatching(/at least one criterion[^]*later phase/),
		]);
		expect(requests[2].tools).toEqual(["review_verdict"]);
		expect(requests[3].last).toContain("sent the proposal back: Add a check");
		expect(requests[5].last).toMatch(/not a rejection.*Broken pipe/s);
		const [{ title, options }] = pi.ui.open;
		expect(options).toEqual(["Start", "Give feedback", "Switch to a Goal Plan", "View tasks", "Reject"]);
		expect(title).toMatch(
			/check: npm test ⏎ rm x\nPhase 1[^]*Guardrail: Keep the API\nFor you to review: It looks nice\n.*permission gates/,
		);
		expect(title).not.toContain("- It looks nice");

		pi.model.reply(pauseGoal());
		pi.ui.answer("View tasks", "Hide tasks", "Start");
		expect(await pi.until("paused")).toMatchObject({
			kind: "phase",
			cost: expect.closeTo(pi.session.getSessionStats().cost, 10),
		});
		const [, withTasks, without] = pi.ui.dialogs.map((dialog) => dialog.title);
		expect(withTasks).toMatch(/check: npm test[^]*Phase 1.*\n {2}Task 1: Task a\n {4}Why a\n/);
		expect(without).toBe(title);
		expect(pi.activeTools()).toEqual(defaultToolsAnd("goal_check"));
	});

	test("takes feedback, and a switch of type", async () => {
		const pi = await proposed([proposal("phase"), approveProposal()]);
		pi.model.reply(
			proposal("phase"),
			approveProposal(),
			proposal("phase"),
			proposal("goal"),
			approveProposal(),
			pauseGoal(),
		);
		pi.ui.answer("Give feedback", "Cover the docs", "Switch to a Goal Plan", "Start");
		expect((await pi.until("paused")).kind).toBe("goal");
		expect(pi.model.requests[2].last).toContain("Cover the docs");
		expect(pi.model.requests[5].last).toContain("Use goal_plan");
	});

	test.each([[["Reject"]], [["Give feedback", " "]]])("ends on %j", async (answers) => {
		const pi = await proposed([proposal("phase"), approveProposal()]);
		pi.ui.answer(...answers);
		await pi.until("idle");
		expect(pi.activeTools()).toEqual(DEFAULT_TOOLS);
	});

	test("bare, takes the objective from the conversation, and asks again after a restart", async () => {
		const pi = await (await proposed([proposal("goal"), approveProposal()], "/dgoal")).reopen();
		expect(pi.model.requests[0].last).toContain("take it from the conversation");
		await expect.poll(() => pi.ui.open[0]?.title).toContain("Goal Plan: Ship it");
	});

	test("is dropped if the model proposes nothing, and paused if the review never passes", async () => {
		const pi = await startPi();
		pi.model.reply("No.", "No.", "No.");
		await pi.send("/dgoal ship it");
		await pi.until("failed");

		let round = 0;
		pi.model.otherwise = ({ tools }) =>
			tools.includes("review_verdict")
				? call("review_verdict", { decision: "revise", reason: `Fault ${round}` })
				: proposal("phase", [[task(`${round++}`)]]);
		await pi.send("/dgoal ship it");
		expect((await pi.until("paused")).error).toContain("5 proposals did not pass");
	});

	test("works on the user's plain order, in that same turn", async () => {
		const pi = await proposed([proposal("phase"), approveProposal()], "Please use dgoal to ship it.");
		expect(pi.model.requests[0].tools).toContain("phase_plan");
		expect(pi.model.requests[0].text).toMatch(/^Please use dgoal to ship it\.\nThe user wants an audited plan/);
	});

	test("is beyond the model and other extensions", async () => {
		const bossy = (pi) =>
			pi.registerCommand("boss", { handler: async () => pi.sendUserMessage("Use dgoal to ship it.") });
		const pi = await chat([proposal("goal"), "I cannot."], { extensions: [bossy] });
		pi.model.reply("No.");
		await pi.send("/boss");
		await expect.poll(() => pi.model.requests).toHaveLength(3);
		expect(resultsIn(pi.model.requests[1])[0].isError).toBe(true);
		expect(pi.model.requests[2].tools).not.toContain("goal_plan");
		expect(pi.journal()).toEqual([]);
	});

	test.each([
		["Use dgoal to complete this objective", true],
		["OK, run /dgoal on the parser. Don't touch the tests.", true],
		["Refactor the loader, and use `dgoal`.", true],
		["Implement the cache with dgoal", true],
		["请用 dgoal 完成这个目标", true],
		["Fix the login bug using dgoal", true],
		["Fix the bug and use dgoal.", true],
		["Run dgoal tests and fix the failures.", false],
		["Use dgoal later, not now.", false],
		["Use dgoal only if I say so.", false],
		["run /dgoal status", false],
		["Add to the README: use dgoal for large work.", false],
		["How do I use dgoal?", false],
		["Should we use dgoal", false],
		["Do not use dgoal for this.", false],
		["Don't do it with dgoal", false],
		['The README says "use dgoal".', false],
		["> use dgoal\nWhat does that line mean", false],
		["If it gets hard, use dgoal.", false],
		["I had trouble with dgoal yesterday.", false],
		["Use dgoal.json as the fixture", false],
		["不要用 dgoal", false],
	])("takes %j for an order: %s", (message, isOrder) => {
		expect(ordersGoal(message)).toBe(isOrder);
	});

	test.each([
		['{"goalAuditorModels": ["nobody/nothing"]}', "No goal auditor"],
		['{"phaseAuditorModels": "scripted/scripted-cheap"}', "phaseAuditorModels must be null, or a list"],
		['{"proposalSemanticReviewIdleTimeoutSeconds": 0}', "must be from 1 to 3600"],
		["{oops", "not valid JSON"],
	])("is refused before any request with the settings %s", async (settings, reason) => {
		const pi = await startPi();
		pi.project.write(`${pi.project.agentDir}/pi-dgoal.json`, settings);
		await pi.send("/dgoal ship it");
		expect([pi.ui.notices, pi.journal()]).toEqual([[expect.stringContaining(reason)], []]);
	});
});

describe("a confirmed goal", () => {
	test("pauses on Esc, cannot be replaced or reworded, and answers to /dgoal's verbs", async () => {
		const pi = await startGoal(proposal("phase"), [
			[taskPlan(task("x")), call("plan_update", { target: "goal", description: "Less" })],
			HANG,
		]);
		await expect.poll(() => pi.model.requests).toHaveLength(4);
		expect(resultsIn(pi.model.requests[3]).map(({ text }) => text)).toEqual([
			expect.stringContaining("cannot replace"),
			expect.stringContaining("frozen"),
		]);
		await pi.session.abort();
		expect((await pi.until("paused")).pauseReason).toBe("user");

		pi.model.reply(taskDone(1), HANG);
		await pi.send("/dgoal resume");
		await expect.poll(() => pi.model.requests).toHaveLength(6);
		await pi.send("/dgoal p");
		await pi.until("paused");
		await pi.send("/dgoal s");
		expect(pi.ui.notices.at(-1)).toMatch(/Ship it: paused by you[^]*Task a/);
		await pi.send("/dgoal h");
		expect(pi.ui.notices.at(-1)).toContain("Phase Plan");
		await pi.send("/dgoal c");
		await pi.until("cancelled");
		expect(pi.activeTools()).toEqual(DEFAULT_TOOLS);
	});

	test("has its tools even with taskPlans: false, and only while it is open", async () => {
		const pi = await startGoal(proposal("goal"), [pauseGoal()], {
			files: { ".pi/waymark.json": '{"taskPlans": false}' },
		});
		await pi.until("paused");
		expect(pi.activeTools()).toEqual(
			defaultToolsAnd("goal_check", "phase_check").filter((name) => name !== "task_plan"),
		);
		await pi.send("/dgoal clear");
		expect(pi.activeTools()).toEqual(["bash", "edit", "read", "write"]);
	});
});
