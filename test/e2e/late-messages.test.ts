import { expect, test } from "vitest";
import { write } from "../support/goals.ts";
import { startPi } from "../support/in-process.ts";
import { runJob } from "../support/plan-scenes.ts";
import { blocked, commit, done, heldReply, planFile, step } from "../support/plans.ts";

test("a correction typed during the planner's last request revises the draft, and changes no file", async () => {
	const last = heldReply();
	const pi = await startPi();
	pi.model.reply(last, write("README.md"), commit({ steps: [step("a"), step("docs")] }));
	pi.ui.answer("Save");
	await pi.send("/dc-plan do it");
	await last.asked;
	await pi.session.prompt("Add a step for the docs.", { streamingBehavior: "steer" });
	last.release(commit());
	await expect.poll(() => pi.ui.notices.at(-1)).toContain("saved as");
	expect([pi.project.exists("README.md"), pi.ui.dialogs.length]).toEqual([false, 1]);
	expect(pi.ui.dialogs[0].title).toContain("docs");
	expect(pi.model.requests[1].tools).toContain("dc_plan_commit");
});

test("a message queued in other chat leaves a waiting draft alone", async () => {
	const chat = heldReply();
	const pi = await startPi();
	pi.model.reply(commit(), chat, write("two"), "Done.");
	pi.ui.answer(undefined);
	await pi.send("/dc-plan do it");
	await expect.poll(() => pi.ui.dialogs).toHaveLength(1);
	const prompted = pi.session.prompt("Fix the typo.");
	await chat.asked;
	await pi.session.prompt("And in two.", { streamingBehavior: "steer" });
	chat.release(write("one"));
	await prompted;
	expect(pi.project.exists("two")).toBe(true);
});

test("an answer typed just before a step is reported blocked reaches that step", async () => {
	const last = heldReply();
	const pi = await runJob(planFile(["write"]), [last, [write("key"), done()]]);
	await last.asked;
	await pi.session.prompt("The key is 5.", { streamingBehavior: "steer" });
	last.release(blocked("I need the key."));
	await pi.until("done");
	expect(pi.model.requests[1]).toMatchObject({ last: "The key is 5.", tools: expect.not.arrayContaining(["bash"]) });
});
