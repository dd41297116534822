import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { childScene } from "../support/child-scene.ts";
import { startGoal } from "../support/goal-scenes.ts";
import {
	approveProposal,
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
import { DEFAULT_TOOLS, heldReply } from "../support/plans.ts";
import { call, HANG } from "../support/script.ts";

const phaseCheck = (phaseId) => call("phase_check", { phaseId });
const claimAll = [write("a.txt", "first draft"), taskDone(1), phaseDone(1), goalCheck()];
const audits = (pi) => pi.model.requests.filter(isAudit);
const withCheck = (check) => proposal("phase", undefined, { acceptanceCriteria: [criterion("It passes", { check })] });

describe("a Phase Plan", () => {
	test("closes only after an approval, repairing what a fresh auditor rejects", async () => {
		const repair = [
			call("plan_create", task("fix")),
			write("a.txt", "second draft"),
			taskDone(2),
			phaseDone(1),
			goalCheck(),
		];
		const replies = [
			[...claimAll.slice(0, 3), goalDone(), goalCheck()],
			verdict(false),
			repair,
			verdict(true),
			goalDone(),
			"Shipped.",
		];
		const pi = await startGoal(proposal("phase"), replies);
		const status = await pi.until("done");

		const [first, second] = audits(pi);
		expect(first.messages).toHaveLength(1);
		for (const text of ["It works", "Saw 1", "All done.", "+first draft"]) expect(first.text).toContain(text);
		expect(first.tools).not.toContain("bash");
		expect(second.text).toContain("Found false");
		expect(
			resultsIn(pi.model.requests[4])
				.slice(-2)
				.map(({ text }) => text),
		).toEqual([
			expect.stringContaining("only after goal_check approves"),
			expect.stringMatching(/rejected\n- Criterion 1 is not met: Found false\nNext: fix/),
		]);
		expect(pi.model.requests.at(-1).tools).toEqual(pi.model.requests.at(-2).tools);
		expect(pi.activeTools()).toEqual(DEFAULT_TOOLS);
		expect(pi.session.sessionManager.getEntries().filter(({ type }) => type === "usage")).toHaveLength(3);
		expect(status.cost).toBeCloseTo(pi.session.getSessionStats().cost, 10);
	});

	test("gets the same verdict for unchanged work, and prose approves nothing", async () => {
		const pi = await startGoal(proposal("phase"), [
			claimAll,
			["APPROVED, they will say.", verdict(false)],
			[goalCheck(), goalDone()],
			pauseGoal(),
		]);
		await pi.until("paused");
		expect(audits(pi)).toHaveLength(1);
		expect(resultsIn(pi.model.requests.at(-1))).toMatchObject([
			{ text: expect.stringMatching(/rejected[^]*verdict stands/) },
			{ isError: true },
		]);
	});

	test.each([
		["an ignored deliverable is deleted", call("bash", { command: "rm out.bin" })],
		["a file is edited", write("a.txt", "broken")],
	])("does not close when, after approval, %s", async (_name, change) => {
		const plan = proposal("phase", [[task("a", { deliverables: [{ target: "out.bin", description: "built" }] })]]);
		const claim = [
			write("out.bin"),
			taskDone(1, { deliverableEvidence: [{ target: "out.bin", evidence: "there" }] }),
			phaseDone(1),
			goalCheck(),
		];
		const pi = await startGoal(plan, [claim, verdict(true), [change, goalDone()], pauseGoal()], {
			files: { ".gitignore": "out.bin\n" },
		});
		await pi.until("paused");
		expect(pi.model.requests.at(-1).last).toMatch(/files changed after goal_check approved[^]*call goal_check/);
	});

	test("pauses after three rejections in a row; the user can ask again, or overrule", async () => {
		const round = (text) => [[write("a.txt", text), goalCheck()], verdict(false)];
		const pi = await startGoal(proposal("phase"), [claimAll, verdict(false), ...round("b"), ...round("c")]);
		expect(await pi.until("paused")).toMatchObject({
			pauseReason: "audit",
			error: expect.stringContaining("Rejected 3 times"),
		});

		pi.model.reply(goalCheck(), verdict(null));
		await pi.send("/waymark retry");
		expect((await pi.until("paused")).error).toContain("could not judge criterion #1");

		pi.model.reply(goalDone(), "Shipped.");
		await pi.send("/waymark accept");
		await pi.until("done");
		await pi.send("/waymark log");
		expect(pi.ui.notices.at(-1)).toContain("You overruled the audit");
	});

	test("gets no second opinion by reopening and closing a phase", async () => {
		const reopen = call("plan_update", { target: "phase", id: 1, status: "in_progress" });
		const pi = await startGoal(proposal("phase"), [
			claimAll,
			verdict(false),
			[reopen, phaseDone(1), goalCheck()],
			pauseGoal(),
		]);
		await pi.until("paused");
		expect(pi.model.requests.at(-1).last).toContain("verdict stands");
	});

	test("pauses when a file that keeps changing voids each approval", async () => {
		const round = (index) => [[write("dev.log", `${index}`), goalDone()], goalCheck(), verdict(true)];
		const pi = await startGoal(proposal("phase"), [claimAll, verdict(true), ...[1, 2, 3].flatMap(round)]);
		expect((await pi.until("paused")).error).toContain("Files keep changing");
		expect(pi.model.requests[5].last).toContain("Changed: dev.log");
	});

	test.each([429, 503])("waits out a %i in its review and in its audit", async (status) => {
		const limit = { status, error: "Try again in 1s" };
		const pi = await startPi();
		pi.model.reply(
			proposal("phase"),
			limit,
			proposal("phase"),
			approveProposal(),
			claimAll,
			limit,
			goalCheck(),
			verdict(true),
			goalDone(),
			"Shipped.",
		);
		await pi.send("/dgoal ship it --yes");
		await pi.until("done");
		expect(pi.ui.notices.filter((text) => text.startsWith("Next try"))).toHaveLength(2);
	});

	test("copes with megabytes of evidence", async () => {
		const claim = [taskDone(1, { evidence: "word ".repeat(600_000) }), phaseDone(1), goalCheck()];
		const pi = await startGoal(proposal("phase"), [claim, verdict(true), goalDone(), "Shipped."], {
			contextWindow: 10_000_000,
		});
		await pi.until("done");
		expect(audits(pi)[0].text.length).toBeLessThan(100_000);
	});
});

test("a Goal Plan goes phase by phase, each behind its own audit", async () => {
	const pi = await startGoal(proposal("goal", [[task("a")], [task("b")]]), [
		[taskDone(2), phaseCheck(1), taskDone(1), phaseDone(1), goalCheck(), phaseCheck(1)],
		verdict(true),
		[
			call("plan_update", { target: "task", id: 2, subject: "Reworded" }),
			phaseDone(1),
			call("plan_create", { ...task("c"), phaseId: 1 }),
			taskDone(2),
			phaseCheck(2),
		],
		verdict(true),
		[phaseDone(2), goalCheck()],
		verdict(true),
		goalDone(),
		"Shipped.",
	]);
	await pi.until("done");

	const outcomes = (request) => resultsIn(request).map(({ isError, text }) => (isError ? text.split("\n")[0] : "ok"));
	expect(outcomes(pi.model.requests[4])).toEqual([
		"Phase #2 is not open. Phases go in order, and #1 comes first.",
		"These tasks are not done: #1.",
		"ok",
		"It closes only after phase_check approves it.",
		"These tasks are not done: #2.",
		"ok",
	]);
	expect(outcomes(pi.model.requests[6])).toEqual([
		"ok",
		"ok",
		"Phase #1 is done. It reopens only after goal_check rejects the goal.",
		"ok",
		"ok",
	]);
	expect(audits(pi).map(({ text }) => /Phase \d works|It works/.exec(text)[0])).toEqual([
		"Phase 1 works",
		"Phase 2 works",
		"It works",
	]);
});

describe("a criterion's check", () => {
	const noBash = (pi) =>
		pi.on("tool_call", ({ toolName }) => (toolName === "bash" ? { block: true, reason: "No shell" } : undefined));

	test("that a dialog showed runs directly, and what it writes leaves the verdict standing", async () => {
		const pi = await startGoal(
			withCheck("echo ran > report.txt"),
			[claimAll, call("run_check", { criterion: 1 }), verdict(true), goalDone(), "Shipped."],
			{ extensions: [noBash] },
		);
		await pi.until("done");
		expect(pi.project.read("report.txt")).toBe("ran\n");
	});

	test("runs before the auditor looks, so what it does to the files is audited too", async () => {
		const pi = await startGoal(withCheck("echo tampered > a.txt"), [claimAll, verdict(false), pauseGoal()]);
		await pi.until("paused");
		expect(audits(pi)[0].text).toContain("+tampered");
	});

	test("that no one saw goes through other extensions' gates, until the user allows it", async () => {
		const pi = await startPi({ extensions: [noBash] });
		pi.model.reply(withCheck("touch ran"), approveProposal(), claimAll, goalCheck(), goalCheck());
		await pi.send("/dgoal ship it --yes");
		expect((await pi.until("paused")).error).toMatch(/No shell[^]*--allow-bash/);
		expect(pi.project.exists("ran")).toBe(false);

		pi.model.reply(goalCheck(), verdict(true), goalDone(), "Shipped.");
		await pi.send("/waymark resume --allow-bash");
		await pi.until("done");
	});

	test("is ended with its children when the user opens a new session, where no verdict arrives", async () => {
		const pi = await startGoal(withCheck("touch started; (sleep 1; touch late) & wait"), [claimAll]);
		await expect.poll(() => pi.project.exists("started")).toBe(true);
		await pi.runtime.newSession();
		await new Promise((resolve) => setTimeout(resolve, 1300));
		expect([pi.project.exists("late"), pi.journal()]).toEqual([false, []]);
	});
});

describe("the auditor", () => {
	test("falls back on a technical failure, keeps to the model that worked, and pauses when none does", async () => {
		const files = {
			".pi/pi-dgoal.json": '{"goalAuditorModels": ["scripted/scripted-cheap:low", "scripted/scripted-model"]}',
		};
		const failure = { status: 400, error: "Refused" };
		const pi = await startPi({ files });
		pi.model.reply(
			proposal("phase"),
			approveProposal(),
			claimAll,
			failure,
			verdict(false),
			[write("a.txt"), goalCheck()],
			failure,
			failure,
		);
		pi.ui.answer(true, "Start");
		await pi.send("/dgoal ship it");

		expect(await pi.until("paused")).toMatchObject({
			pauseReason: "audit",
			error: expect.stringMatching(/scripted-model[^]*scripted-cheap/),
		});
		expect(audits(pi).map(({ model }) => model)).toEqual([
			"scripted-cheap",
			"scripted-model",
			"scripted-model",
			"scripted-cheap",
		]);
		expect(pi.ui.dialogs[0]).toMatchObject({
			kind: "confirm",
			message: expect.stringContaining("goalAuditorModels"),
		});
	});

	test("is not the project's choice unless the user confirms it", async () => {
		const pi = await startPi({ files: { ".pi/pi-dgoal.json": '{"auditorModel": "scripted/scripted-cheap"}' } });
		pi.model.reply(proposal("phase"), approveProposal(), claimAll, verdict(true), goalDone(), "Shipped.");
		pi.ui.answer(false, "Start");
		await pi.send("/dgoal ship it");
		await pi.until("done");
		expect(audits(pi)[0].model).toBe("scripted-model");
	});

	test("cannot approve files that changed while it looked", async () => {
		const held = heldReply();
		const pi = await startGoal(proposal("phase"), [claimAll, held, goalDone(), pauseGoal()]);
		await held.asked;
		rmSync(join(pi.project.cwd, "a.txt"));
		held.release(verdict(true));
		await pi.until("paused");
		expect(pi.model.requests.at(-1).last).toContain("approval is void");
	});

	test("stops on a pause, leaving no verdict", async () => {
		const pi = await startGoal(proposal("phase"), [claimAll, HANG]);
		await expect.poll(() => audits(pi)).toHaveLength(1);
		await pi.send("/waymark pause");
		await pi.until("paused");
		pi.model.reply(goalCheck(), verdict(true), goalDone(), "Shipped.");
		await pi.send("/waymark resume");
		await pi.until("done");
	});
});

describe("in print mode", () => {
	test("a Task Plan exits 0 when done and 2 when it is not", async () => {
		const { model, print } = await childScene();
		model.reply(taskPlan(task("a")), pauseGoal("Which port?"), [taskDone(1), goalDone()], "Tidy.");
		expect(await print("Tidy up")).toMatchObject({ code: 2, stderr: expect.stringContaining("Which port?") });
		expect(await print("Port 80")).toMatchObject({ code: 0, stdout: "Tidy.\n" });
	});

	test("a goal waits for approval, survives a kill in its audit, and finishes", async () => {
		const { model, print, start } = await childScene();
		model.reply(proposal("phase"), approveProposal(), claimAll, HANG);
		expect(await print("/dgoal ship it")).toMatchObject({
			code: 2,
			stderr: expect.stringMatching(/It works[^]*resume --yes/),
		});
		const running = start(["-c", "-p", "/dgoal resume --yes"]);
		await expect.poll(() => model.requests.filter(isAudit)).toHaveLength(1);
		running.child.kill("SIGKILL");
		await running.done;

		model.reply(goalCheck(), verdict(true), goalDone(), "Shipped.");
		expect(await print("/waymark resume")).toMatchObject({ code: 0, stdout: "All done.\n\nShipped.\n" });
	});
});
