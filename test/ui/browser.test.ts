import { expect, test } from "vitest";
import { finishTask, requestAudit, startGoal, taskPlan, update, verdict } from "../protocol/graph/inputs.ts";
import { many, Screen } from "./screen.ts";

test("it opens on the current task; Esc leaves the details with the selection kept, and then closes", async () => {
	const screen = new Screen().given(taskPlan(many(3)), finishTask({ id: 1 })).browse();
	expect(screen.selection).toBe("▶ 2. Do 2.");
	expect(screen.page).not.toMatch(/phase/i);
	expect(screen.widget()).toEqual([]);
	expect(screen.press("down", "enter").page).toMatch(/Task 3[^]*It is needed/);
	expect(screen.press("esc").selection).toBe("○ 3. Do 3.");
	await screen.press("esc").closed;
	expect(screen.widget()).not.toEqual([]);
});

test("a long list scrolls within the terminal and stops at both ends", () => {
	const screen = new Screen().given(taskPlan(many(200))).browse();
	expect(screen.press("end", "down").selection).toBe("○ 200. Do 200.");
	expect(screen.page.split("\n").length).toBeLessThan(screen.terminal.rows);
	expect(screen.press("home", "up").selection).toBe("The whole plan");
	expect(screen.press("pageDown").selection).toMatch(/○ 2\d\./);
});

test("it follows the plan, keeps its selection when a task is added above, and closes with the plan", async () => {
	const screen = new Screen()
		.givenGoal("phase", [many(1), many(1)])
		.browse()
		.press("end");
	screen.given({ type: "addTask", phaseId: 1, task: { subject: "Added", description: "Needed." } });
	expect(screen.page).toContain("3. Added");
	expect(screen.selection).toBe("○ 2. Do 2.");
	await screen.given({ type: "cancel" }, startGoal()).closed;
});

test("details trace a waiting task to its root blocker, and call finished work claimed", () => {
	const screen = new Screen().given(
		taskPlan([{ targets: ["the API"] }, {}, { blockedBy: [2] }, { blockedBy: [3] }]),
		finishTask({ id: 1, deliverables: [{ target: "the API" }] }),
		update({ target: "task", id: 2, status: "blocked", reason: "No key." }),
	);
	expect(screen.browse().page).toMatch(/Next: Unblock #2.*\n Waiting: #3, #4\n Blocked: #2 \(No key.\)/);
	expect(screen.press("enter").page).toMatch(/Why it is blocked\n No key.[^]*Unlocks\n #3/);
	expect(screen.press("esc", "end", "enter").page).toMatch(/Depends on\n #3[^]*Root blockers\n #2 Do 2.: No key./);
	expect(screen.press("esc", "home", "down", "enter").page).toMatch(
		/done, claimed[^]*Ran it.[^]*the API[^]*Claimed: Seen./,
	);
	expect(screen.page).not.toMatch(/verified/i);
});

test("a phase shows its findings and that the user overruled them, and the goal shows its contract", () => {
	const screen = new Screen().givenGoal("goal").given(finishTask({ id: 1 }), requestAudit(1, "a"));
	screen.given((session) => verdict(session, "unsure", "a"), {
		type: "accept",
		grants: [],
		files: { fingerprint: "a" },
	});
	expect(screen.browse().press("enter").page).toMatch(/Accepted by you[^]*1. It works.[^]*Met: [^]*Not judged: /);
	expect(screen.press("esc", "home", "enter").page).toMatch(/Verification\n Test.[^]*2. It looks right./);
});

test("megabytes of evidence scroll, and short details do not scroll away", () => {
	const evidence = Array.from({ length: 200_000 }, (_, at) => `Line ${at}.`).join("\n");
	const screen = new Screen().given(taskPlan(many(2)), update({ target: "task", id: 1, status: "done", evidence }));
	expect(screen.browse().press("enter", "pageDown").page).toContain("Status: up next");
	expect(screen.press("esc", "up", "enter", "pageDown", "pageDown").page).toMatch(/Line 60\.[^]*more below/);
});
