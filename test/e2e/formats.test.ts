import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { goalCheck, goalDone, phaseDone, taskDone, verdict, write } from "../support/goals.ts";
import { startPi } from "../support/in-process.ts";
import { runJob } from "../support/plan-scenes.ts";
import { done, PLANS } from "../support/plans.ts";
import { createProject } from "../support/project.ts";
import { call } from "../support/script.ts";

// These files were written by a release. Never regenerate them: a new format gets a folder of its own.
const frozen = (name) => readFileSync(new URL(`../fixtures/format-1/${name}`, import.meta.url), "utf8");
const ANSWER = "1. Title a: ra\n2. Title b: rb\n3. Title c: rc";

function open(name) {
	const project = createProject({ a: "x" });
	onTestFinished(project.remove);
	const sessionFile = join(project.agentDir, "frozen.jsonl");
	project.write(sessionFile, frozen(name));
	return startPi({ project, sessionFile });
}

async function finish(pi, ...replies) {
	const before = pi.model.requests.length;
	pi.model.reply(...replies);
	await pi.send("/waymark resume");
	const status = await pi.until("done");
	expect(pi.model.requests).toHaveLength(before + replies.length);
	return status;
}

describe("format 1", () => {
	test("a program that was interrupted after a rollback, a repair and a model call", async () => {
		const pi = await open("program.jsonl");
		expect(await pi.status()).toMatchObject({
			pauseReason: "interrupted",
			tasks: [{ status: "blocked" }, { status: "done", verified: true }, { status: "in_progress" }],
		});
		expect((await finish(pi, done("rc"), verdict(true))).answer).toBe(ANSWER);
	});

	test("a Goal Plan with a budget, handed over and back after a rejected audit", async () => {
		const pi = await open("goal.jsonl");
		expect(await pi.status()).toMatchObject({
			kind: "goal",
			budget: { dollars: 5 },
			tasks: [{ verified: true }, {}],
		});
		expect(pi.session.model.id).toBe("scripted-cheap");
		const lastPhase = [taskDone(2), call("phase_check", { phaseId: 2 })];
		await finish(pi, lastPhase, verdict(true), [phaseDone(2), goalCheck()], verdict(true), goalDone(), "Done.");
	});

	test("a replaced Task Plan that paused on its checks", async () => {
		const pi = await open("task.jsonl");
		expect(await pi.status()).toMatchObject({
			pauseReason: "checks",
			tasks: [{ status: "done" }, { status: "pending" }],
		});
		await finish(pi, [taskDone(2), goalDone()], "Done.");
	});

	test("a generated plan", async () => {
		const reason = call("finish", { success: true, outputs: { Step2: "rb" } });
		const replies = [[write("a"), done("ra", { count: 1 })], reason, done("rc"), verdict(true)];
		const pi = await runJob({ [`${PLANS}/job.dml`]: frozen("plan.dml") }, replies, { flags: "--allow-drift" });
		expect((await pi.until("done")).answer).toBe(ANSWER);
	});
});
