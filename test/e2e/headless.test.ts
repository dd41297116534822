import { describe, expect, test } from "vitest";
import { childScene } from "../support/child-scene.ts";
import { blocked, commit, finishPart, PLANS, planFile, SKILLS } from "../support/plans.ts";
import { HANG } from "../support/script.ts";

describe("print mode", () => {
	test("names the missing approval and spends nothing; with it, the answer goes to stdout", async () => {
		const { model, print } = await childScene(planFile(["read"], []));
		model.otherwise = finishPart;
		expect(await print("/dc-run job")).toMatchObject({
			code: 1,
			stdout: "",
			stderr: expect.stringContaining("/dc-run job --yes"),
		});
		expect(model.requests).toEqual([]);

		const run = await print("/dc-run job --yes");
		expect(run).toMatchObject({ code: 0, stdout: "r1 r2\n" });
		expect(run.stderr).toMatch(/^Step 1\/2: Part 1\nStep 2\/2: Part 2\nplans\/job.dml: done \(/);
	});

	test("exits 1 when a step is blocked", async () => {
		const { model, print } = await childScene(planFile([]));
		model.reply(blocked("No access."));
		expect(await print("/dc-run job --yes")).toMatchObject({
			code: 1,
			stdout: "",
			stderr: expect.stringContaining("It failed.\nPart 1: No access."),
		});
	});

	test("exits 2 on a pause, with the command that continues", async () => {
		const { model, print } = await childScene(planFile([]));
		model.reply(
			{ status: 401, error: "Bad key" },
			{ status: 429, error: "Busy", headers: { "retry-after": "1" } },
			finishPart,
		);
		expect(await print("/dc-run job --yes")).toMatchObject({
			code: 2,
			stderr: expect.stringContaining('pi -c -p "/waymark resume"'),
		});
		expect(await print("/waymark resume")).toMatchObject({
			code: 0,
			stdout: "r1\n",
			stderr: expect.stringContaining("Next try at"),
		});
	});

	test("chat that leaves a plan paused does not outweigh a later prompt that finishes it", async () => {
		const { model, print, start } = await childScene(planFile([]));
		model.reply({ status: 401, error: "Bad key" }, "Noted.", finishPart);
		await print("/dc-run job --yes");
		expect(await start(["-c", "-p", "Use tabs.", "/waymark resume"]).done).toMatchObject({ code: 0 });
	});

	test("shows a draft that lacks approval, and saves it when given", async () => {
		const { model, print, project } = await childScene();
		model.reply(commit());
		expect(await print("/dc-plan go")).toMatchObject({
			code: 2,
			stderr: expect.stringMatching(/1\. Title a \[pi: read\][^]*resume --yes/),
		});
		expect(project.exists(`${PLANS}/demo.dml`)).toBe(false);
		expect(await print("/waymark resume --yes")).toMatchObject({ code: 0, stdout: "plans/demo.dml\n" });
	});

	test("shows the planner's question, and a plain prompt that answers it runs the plan to its end", async () => {
		const { model, print } = await childScene();
		model.reply("Which colour?", commit(), "Painted.", "Painted blue.");
		expect(await print("/dc-plan paint --run --yes")).toMatchObject({
			code: 2,
			stderr: expect.stringContaining("Which colour?"),
		});
		expect(await print("Blue")).toMatchObject({ code: 0, stdout: "1. Title a: Painted blue.\n" });
	});

	test("writes a large answer whole", async () => {
		const source = "agent_main :- numlist(1, 200000, L), answer(L).";
		const { print } = await childScene({ [`${SKILLS}/big.dml`]: source });
		expect(JSON.parse((await print("/dc-run big")).stdout)).toHaveLength(200_000);
	});

	test("records SIGTERM as an interruption", async () => {
		const { model, print, start } = await childScene(planFile([]));
		model.reply(HANG);
		const running = start(["-p", "/dc-run job --yes"]);
		await expect.poll(() => model.requests).toHaveLength(1);
		running.child.kill("SIGTERM");
		expect((await running.done).code).toBe(143);
		expect(JSON.parse((await print("/waymark status --json")).stdout).pauseReason).toBe("interrupted");
	});
});

test.each([
	["/dc-run job --yes", 0, { state: "done", answer: "r1", outputs: ["Step 1/1: Part 1"] }],
	["/dc-run job", 1, { state: "idle", error: expect.stringContaining("--yes") }],
])("JSON mode ends %s with the status", async (command, code, details) => {
	const { model, start } = await childScene(planFile([]));
	model.otherwise = finishPart;
	const result = await start(["--mode", "json", command]).done;
	const events = result.stdout
		.trimEnd()
		.split("\n")
		.map((line) => JSON.parse(line));
	expect(result.code).toBe(code);
	expect(events.at(-1)).toMatchObject({ type: "message_end", message: { role: "custom", details } });
});

test("over RPC, the dialogs and the widget work", async () => {
	const { model, rpc } = await childScene();
	model.reply(commit(), HANG);
	const pi = rpc();
	pi.answer("Save and run");
	await pi.prompt("/dc-plan go");
	await expect.poll(() => pi.widget?.[1]).toBe("▶ 1. Title a");
	await pi.prompt("/dc-cancel");
	await expect.poll(() => pi.notices.at(-1)).toContain("Demo plan: cancelled");
	expect((await pi.close()).code).toBe(0);
});
