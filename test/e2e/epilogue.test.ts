import { describe, expect, test } from "vitest";
import { childScene } from "../support/child-scene.ts";
import { chat, startGoal } from "../support/goal-scenes.ts";
import {
	goalCheck,
	goalDone,
	phaseDone,
	proposal,
	task,
	taskDone,
	taskPlan,
	verdict,
	write,
} from "../support/goals.ts";
import { startPi } from "../support/in-process.ts";
import { call } from "../support/script.ts";

const AUDITED = [[write("a"), taskDone(1), phaseDone(1), goalCheck()], verdict(true)];
const REMOVE = call("bash", { command: "rm a" });

/** Answers each request with the next of `replies`, for ever. */
function cycle(replies) {
	let at = 0;
	return () => replies(at)[at++ % replies(0).length];
}

describe("once the model has closed", () => {
	test("a goal, it can change nothing and start no plan until the user speaks", async () => {
		const late = [[goalDone(), REMOVE], [REMOVE, taskPlan(task("b")), call("read", { path: "a" })], "Shipped."];
		const chatty = (pi) =>
			pi.on("tool_execution_end", ({ toolName }) => {
				if (toolName === "plan_update")
					pi.sendMessage({ customType: "lint", content: "Clean." }, { triggerTurn: false });
			});
		const pi = await startGoal(proposal("phase"), [...AUDITED, ...late], { extensions: [chatty] });
		expect(await pi.until("done")).toMatchObject({ kind: "phase" });
		await pi.session.waitForIdle();
		expect([pi.project.exists("a"), pi.model.requests.at(-1).last]).toEqual([true, "x"]);

		pi.model.reply(REMOVE, "Gone.");
		await pi.session.prompt("Now remove it.");
		expect(pi.project.exists("a")).toBe(false);
	});

	test("a Task Plan, it goes on with the rest of the request at that plan's cost", async () => {
		const pi = await chat([[taskPlan(task("a")), taskDone(1), goalDone()], write("b"), "Done."]);
		expect(pi.project.exists("b")).toBe(true);
		const { cost } = await pi.status();
		expect(cost).toBeCloseTo(pi.session.getSessionStats().cost, 10);

		pi.model.reply("Hello.");
		await pi.session.prompt("Hello.");
		expect((await pi.status()).cost).toBe(cost);
	});

	test.each([
		["closing it again", (at) => [at === 0 ? [taskPlan(task("a")), taskDone(1), goalDone()] : goalDone()]],
		["the same plan again", () => [taskPlan(task("a")), taskDone(1), goalDone()]],
	])("a plan, a loop of %s is stopped", async (_, replies) => {
		const pi = await startPi();
		pi.model.otherwise = cycle(replies);
		await pi.session.prompt("Go.");
		expect(pi.model.requests.length).toBeLessThan(20);
		await expect.poll(() => pi.ui.notices.join("\n")).toContain("repeating its tool calls");
	});

	test.each([
		["more work", (at) => [at === 0 ? [taskPlan(task("a")), taskDone(1), goalDone()] : write(`file ${at}`)]],
		["more plans", (at) => [taskPlan(task(`${at}`)), [write(`file ${at}`), taskDone(1)], goalDone()]],
	])("a plan, %s still stops at its budget", async (_, replies) => {
		const pi = await startPi();
		pi.model.otherwise = cycle(replies);
		await pi.send("/waymark budget 30k");
		await pi.session.prompt("Go.");
		expect(pi.session.getSessionStats().tokens.total).toBeLessThan(40_000);
		await expect.poll(() => pi.ui.notices.join("\n")).toContain("spent its budget");
	});
});

test("a script whose model is stopped after a Task Plan exits with 2", async () => {
	const { model, start } = await childScene();
	model.reply([taskPlan(task("a")), taskDone(1), goalDone()], write("b"));
	const run = await start(["-p", "Do a and b.", "--waymark-budget", "4k"]).done;
	expect(run).toMatchObject({ code: 2, stderr: expect.stringContaining("Stopped after the plan had closed") });
});
