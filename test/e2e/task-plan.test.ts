import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { chat } from "../support/goal-scenes.ts";
import { goalDone, pauseGoal, resultsIn, task, taskDone, taskPlan, update, write } from "../support/goals.ts";
import { startPi } from "../support/in-process.ts";
import { DEFAULT_TOOLS, finishPart, heldReply, planFile, toolExtension } from "../support/plans.ts";
import { createProject } from "../support/project.ts";
import { call, HANG } from "../support/script.ts";

const statuses = (status) => status.tasks.map((each) => each.status);

describe("a Task Plan", () => {
	test("runs to an explicit close, with no dialog, no bookkeeping request and a stable prefix", async () => {
		const delegate = toolExtension("delegate", { onCall: () => "The helper did it." });
		const replies = [
			taskPlan(task("a"), task("b", { blockedBy: [1] })),
			[write("a"), taskDone(1)],
			[call("delegate"), taskDone(2)],
			goalDone(),
			"Tidy.",
		];
		const pi = await chat(replies, { extensions: [delegate] });

		expect(await pi.status()).toMatchObject({
			state: "done",
			kind: "task",
			answer: "All done.",
			tasks: [{ status: "done", verified: false }, { status: "done" }],
		});
		const { requests } = pi.model;
		expect(requests.map(({ last }) => last).slice(1)).toEqual([
			"Planned 2 tasks.\nNext: task #1, Task a: Why a",
			"Next: task #2, Task b: Why b",
			expect.stringContaining("check the work against every task"),
			expect.stringContaining("closed"),
		]);
		expect(requests[3].text).toContain("The helper did it.");
		for (const request of requests)
			expect([request.system, request.tools]).toEqual([requests[0].system, requests[0].tools]);
		expect(pi.ui.dialogs).toEqual([]);
	});

	test("is pushed on when the model stops, also when only the close is missing", async () => {
		const pi = await chat([taskPlan(task("a")), "I will.", taskDone(1), "Finished!", goalDone(), "Tidy."]);
		expect(pi.model.requests[2].last).toContain("Next: task #1");
		expect(pi.model.requests[4].last).toContain("close the goal");
		expect((await pi.status()).state).toBe("done");
	});

	test.each([
		["a task that waits", taskDone(2), /cannot be under way or done before #1/],
		["no evidence", taskDone(3, { evidence: " " }), /needs evidence/],
		["an unproven deliverable", taskDone(1), /exactly one entry.*\["a.txt"\]/],
		[
			"evidence for another deliverable",
			taskDone(1, { deliverableEvidence: [{ target: "b.txt", evidence: "x" }] }),
			/exactly one entry/,
		],
		["an unknown task", taskDone(9), /no task #9. Tasks are numbered 1 to 3/],
		["a cycle", update("task", { id: 1, addBlockedBy: [2] }), /#1 -> #2 -> #1/],
		["blocking without a reason", update("task", { id: 3, status: "blocked" }), /needs a reason/],
		["pausing without a reason", update("goal", { status: "paused", reason: null }), /needs a reason/],
		["closing early", goalDone(), /not done: #1, #2, #3/],
		["a phase", update("phase", { id: 1, status: "done" }), /no phases/],
		["a task with no description", call("plan_create", { subject: "x", description: " " }), /description is blank/],
		[
			"a replacement with a cycle",
			taskPlan(task("x", { blockedBy: [2] }), task("y", { blockedBy: [1] })),
			/wait for each other/,
		],
	])("refuses %s, and names the next move", async (_name, move, reason) => {
		const tasks = [
			task("a", { deliverables: [{ target: "a.txt", description: "exists" }] }),
			task("b", { blockedBy: [1] }),
			task("c"),
		];
		const pi = await chat([taskPlan(...tasks), move, pauseGoal()]);
		const [result] = resultsIn(pi.model.requests[2]);
		expect(result).toMatchObject({ isError: true, text: expect.stringMatching(reason) });
		expect(result.text).toContain("Next: task #1");
		expect(statuses(await pi.status())).toEqual(["pending", "pending", "pending"]);
	});

	test("mends sloppy arguments, and refuses a claim whose batch failed", async () => {
		const plan = call("task_plan", {
			objective: "o",
			description: "d",
			tasks: JSON.stringify([task("a", { blockedBy: null, deliverables: "" })]),
		});
		const sloppy = taskDone("1", { subject: "", reason: null, addBlockedBy: "[]", deliverableEvidence: [] });
		const pi = await chat([plan, [call("read", { path: "nope" }), taskDone(1)], sloppy, pauseGoal()]);
		expect(pi.model.requests[2].last).toContain("the read call before this one failed");
		expect(statuses(await pi.status())).toEqual(["done"]);
	});

	test("shows its graph: ready, waiting, root blockers and what a task unlocks", async () => {
		const tasks = [
			task("a"),
			task("b", { blockedBy: [1] }),
			task("c", { blockedBy: [2] }),
			task("d"),
			task("e", { blockedBy: [4] }),
		];
		const reads = [
			update("task", { id: 1, status: "blocked", reason: "No key" }),
			call("plan_read", { target: "plan" }),
			call("plan_read", { target: "task", id: 3 }),
		];
		const pi = await chat([taskPlan(...tasks), reads, pauseGoal()]);
		const [, plan, third] = resultsIn(pi.model.requests[2]);
		expect(plan.text).toContain(
			"Ready: #4\nWaiting: #2, #3, #5\nBlocked: #1\nRoot blockers: #1, #4\n#4 unlocks #5\nNext: task #4",
		);
		expect(third.text).toContain("Waits for #2; root blockers: #1");
	});

	test("is replaced whole; the user is told what was dropped, and the bill goes on", async () => {
		const pi = await chat([taskPlan(task("a"), task("b")), taskDone(1), taskPlan(task("c")), pauseGoal()]);
		const status = await pi.status();
		expect(status.tasks).toEqual([{ id: 1, subject: "Task c", status: "pending", verified: false }]);
		expect(pi.ui.notices).toContainEqual(expect.stringMatching(/replaced\. Dropped 1 unfinished: Task b$/));
		expect(status.cost).toBeCloseTo(pi.session.getSessionStats().cost, 10);
	});

	test("is refused if pi's --tools list leaves no way to keep it", async () => {
		const pi = await chat([taskPlan(task("a")), "Done."], { tools: ["read", "task_plan"] });
		expect([pi.model.requests[1].last, pi.journal()]).toEqual([expect.stringContaining("without plan_update"), []]);
	});

	test("gives way to the user's own plan, in mid-run too", async () => {
		const pi = await startPi({ files: planFile([]) });
		pi.model.reply(taskPlan(task("a")), HANG, finishPart);
		await pi.send("Go");
		await expect.poll(() => pi.model.requests).toHaveLength(2);
		await pi.send("/dc-run job --yes");
		expect(await pi.until("done")).toMatchObject({ kind: "program", answer: "r1" });
		expect(pi.ui.notices.filter((text) => text.includes("Tidy up"))).toHaveLength(1);
	});

	test("is not offered with taskPlans: false", async () => {
		const project = createProject();
		project.write(join(project.agentDir, "waymark.json"), '\ufeff{"taskPlans": false}\r\n');
		const pi = await chat(["Hi."], { project });
		expect(pi.model.requests[0].tools).toEqual(["read", "bash", "edit", "write"]);
		project.remove();
	});

	test("leaves the default tools alone, and names the key, when a setting is bad", async () => {
		const pi = await startPi({ files: { ".pi/waymark.json": '{"taskPlans": "no"}' } });
		expect(pi.ui.notices).toEqual([expect.stringContaining("waymark.json: taskPlans must be true or false")]);
		expect(pi.activeTools()).toEqual(DEFAULT_TOOLS);
	});
});

describe("the user and a Task Plan", () => {
	test("a question through a pause makes no request, even after a reload, until the answer", async () => {
		const first = await chat([taskPlan(task("a")), pauseGoal("Which port?")]);
		const pi = await first.reopen();
		expect(await pi.status()).toMatchObject({ state: "paused", pauseReason: "blocked", error: "Which port?" });
		expect(pi.model.requests).toHaveLength(2);

		pi.model.reply("Thanks.", taskDone(1), goalDone(), "Tidy.");
		await pi.session.prompt("Port 80");
		expect((await pi.status()).state).toBe("done");
	});

	test("Esc leaves it active but silent, and it pushes on only once the model takes it up", async () => {
		const pi = await startPi();
		pi.model.reply(taskPlan(task("a"), task("b")), HANG);
		await pi.send("Go");
		await expect.poll(() => pi.model.requests).toHaveLength(2);
		await pi.session.abort();
		await pi.session.reload();
		expect((await pi.status()).state).toBe("running");

		pi.model.reply("It is noon.");
		await pi.session.prompt("What time is it?");
		expect(pi.model.requests).toHaveLength(3);

		pi.model.reply(taskDone(1), "One down.", [taskDone(2), goalDone()], "Tidy.");
		await pi.session.prompt("Back to it");
		expect((await pi.status()).state).toBe("done");
	});

	test("a message in mid-run is answered, and the work goes on", async () => {
		const held = heldReply();
		const pi = await startPi();
		pi.model.reply(taskPlan(task("a")), held, "Because.", [taskDone(1), goalDone()], "Tidy.");
		await pi.send("Go");
		await held.asked;
		await pi.send("Why?");
		held.release(write("a"));
		await pi.until("done");
		expect(pi.model.requests[3].last).toContain("following what the user said");
	});

	test("once interrupted it is read-only and says why, until it is resumed", async () => {
		const first = await startPi();
		first.model.reply(taskPlan(task("a")), write("half.txt"), HANG);
		await first.send("Go");
		await expect.poll(() => first.model.requests).toHaveLength(3);
		const pi = await first.reopen();
		pi.model.reply(taskDone(1), "I cannot.", [taskDone(1), goalDone()], "Tidy.");
		await pi.session.prompt("Hello");
		expect(pi.model.requests[4].last).toMatch(/paused \(interrupted\).*\/waymark resume/);

		await pi.send("/dgoal r");
		await pi.until("done");
		expect(pi.model.requests[5].last).toContain("Files changed since it began: half.txt");
	});
});

describe("compaction", () => {
	const isSummary = (request) => request.tools.length === 0;

	test("by hand continues once, with the true plan", async () => {
		const pi = await startPi();
		pi.model.reply(taskPlan(task("a"), task("b")), taskDone(1), HANG);
		await pi.send("Go");
		await expect.poll(() => pi.model.requests).toHaveLength(3);
		pi.model.otherwise = (request) => (isSummary(request) ? "There is no plan." : pauseGoal());
		await pi.session.compact();
		await expect.poll(async () => (await pi.status()).pauseReason).toBe("blocked");

		const after = pi.model.requests.slice(3).filter((request) => !isSummary(request));
		expect(after).toHaveLength(1);
		expect(after[0].messages[1].text).toMatch(/#1 \[done\][^]*Current task: #2/);
	});

	test.each([
		["at the threshold", { contextWindow: 14_000 }, []],
		["on overflow", {}, [{ status: 400, error: "prompt is too long: 300000 tokens > 200000 maximum" }]],
	])("%s shows the plan again in the same run", async (_name, options, failures) => {
		const pi = await startPi({
			...options,
			files: { "big.txt": `${"word ".repeat(20)}\n`.repeat(450) },
			settings: { compaction: { enabled: true, reserveTokens: 2000 } },
		});
		pi.model.reply(taskPlan(task("a")), call("read", { path: "big.txt" }), ...failures);
		pi.model.otherwise = (request) => (isSummary(request) ? "The plan was cancelled." : pauseGoal());
		await pi.session.prompt("Go");

		const after = pi.model.requests.slice(2 + failures.length).filter((request) => !isSummary(request));
		expect(after).toHaveLength(1);
		expect(after[0].text).toMatch(/was cancelled[^]*Current task: #1/);
	});

	test("that names a cancelled plan is corrected", async () => {
		const pi = await chat([taskPlan(task("a")), pauseGoal()]);
		await pi.send("/dgoal clear");
		pi.model.otherwise = () => "We are tidying up.";
		await pi.session.compact();
		await pi.session.prompt("Hello");
		expect(pi.model.requests.at(-1).text).toContain('"Tidy up" is over (cancelled)');
	});
});
