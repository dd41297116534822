import { describe, expect, test } from "vitest";
import { chat } from "../support/goal-scenes.ts";
import { goalDone, task, taskDone, taskPlan, update, write } from "../support/goals.ts";
import { startPi } from "../support/in-process.ts";
import { planFile } from "../support/plans.ts";
import { call } from "../support/script.ts";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).flat();
const finish = [[taskDone(1), goalDone()], "Tidy."];

/** Starts a one-task plan, and then answers every request from `reply`. */
async function looping(reply, options = {}) {
	const pi = await startPi({ files: { "a.txt": "a" }, ...options });
	let turn = 0;
	pi.model.reply(taskPlan(task("a")));
	pi.model.otherwise = () => reply(turn++);
	await pi.session.prompt("Go");
	return pi;
}

describe("a plan pauses", () => {
	test.each([
		["blank replies", () => "", "3 times in a row without using a tool", 5],
		["promises", () => "I will get to it.", "3 times in a row without using a tool", 5],
		["runs that only read", (turn) => (turn % 2 ? call("read", { path: "a.txt" }) : "Hm."), "in 8 runs", 18],
		["status reads for ever", () => call("plan_read", { target: "plan" }), "repeating its tool calls", 8],
		["one command for ever", () => call("bash", { command: "ls" }), "repeating its tool calls", 8],
		[
			"two calls in turn",
			(turn) => call("bash", { command: turn % 2 ? "ls" : "pwd" }),
			"repeating its tool calls",
			12,
		],
		["rewriting an identical file", () => write("a.txt", "a"), "repeating its tool calls", 8],
		["undoing and redoing an edit", (turn) => write("a.txt", `${turn % 2}`), "repeating its tool calls", 16],
		["a refused claim for ever", () => taskDone(7), "repeating its tool calls", 8],
		["polling that never ends", () => call("bash", { command: "date +%N" }), "in circles", 25],
		[
			"flipping a status",
			(turn) => update("task", { id: 1, status: turn % 2 ? "pending" : "in_progress" }),
			"repeating its tool calls",
			14,
		],
		["adding the same task for ever", () => call("plan_create", task("b")), "in circles", 25],
		[
			"finishing and replacing the same plan",
			(turn) => (turn % 2 ? taskPlan(task("a")) : taskDone(1)),
			"repeating its tool calls",
			14,
		],
		["replacing itself for ever", () => taskPlan(task("a")), "repeating its tool calls", 8],
	])("on %s", async (_name, reply, reason, mostRequests) => {
		const pi = await looping(reply);
		expect(await pi.until("paused")).toMatchObject({
			pauseReason: "no_progress",
			error: expect.stringContaining(reason),
		});
		expect(pi.model.requests.length).toBeLessThanOrEqual(mostRequests);
	});

	test("in a DML step that loops", async () => {
		const pi = await startPi({ files: planFile(["bash"]) });
		pi.model.otherwise = () => call("bash", { command: "ls" });
		await pi.send("/dc-run job --yes");
		expect((await pi.until("paused")).pauseReason).toBe("no_progress");
		expect(pi.model.requests.length).toBeLessThanOrEqual(8);
	});

	test("on a loop that provider errors keep breaking into runs", async () => {
		const pi = await looping((turn) =>
			turn % 2 ? { status: 400, error: "Bad request" } : call("bash", { command: "ls" }),
		);
		expect((await pi.until("paused")).pauseReason).toBe("no_progress");
	});

	test("for lack of progress, and may then still be closed", async () => {
		const pi = await chat([taskPlan(task("a")), taskDone(1), "Done.", "Done.", "Done.", "Done."]);
		expect((await pi.status()).pauseReason).toBe("no_progress");
		pi.model.reply(goalDone(), "Closed.");
		await pi.session.prompt("Close it");
		expect((await pi.status()).state).toBe("done");
	});

	test("at once on bad credentials, and the user's next message revives it", async () => {
		const pi = await chat([taskPlan(task("a")), { status: 401, error: "Bad key" }]);
		expect((await pi.status()).pauseReason).toBe("model_error");
		pi.model.reply("Back.", ...finish);
		await pi.session.prompt("Logged in again");
		expect((await pi.status()).state).toBe("done");
	});
});

describe("a plan goes on", () => {
	const files = Object.fromEntries(times(40, (index) => [[`f${index}.txt`, `text ${index}`]]));
	test.each([
		[
			"work done only through bash, a run at a time",
			times(12, (index) => [call("bash", { command: `echo ${index} >> log` }), "More."]),
		],
		["the same command when it changes files", times(12, () => call("bash", { command: "echo x >> log" }))],
		["long reading of new files", times(40, (index) => call("read", { path: `f${index}.txt` }))],
		["new writes that no checkpoint sees", times(12, (index) => [write(`.pi/notes/${index}.md`), "More."])],
		["a rate limit", [{ status: 429, error: "Try again in 1s" }]],
	])("through %s", async (_name, replies) => {
		const pi = await chat([taskPlan(task("a")), ...replies, ...finish], { files });
		await pi.until("done");
		expect(pi.model.requests).toHaveLength(replies.length + 3);
	});

	test("without checkpoints, on new writes but not on the same one", async () => {
		const pi = await startPi();
		pi.project.write(`${pi.project.agentDir}/waymark.json`, '{"checkpoints": false}');
		pi.model.reply(
			taskPlan(task("a")),
			...times(12, (index) => [write("a.txt", `${index}`), "More."]),
			...times(8, () => [write("a.txt", "0"), "More."]),
		);
		await pi.session.prompt("Go");
		expect((await pi.status()).error).toContain("in 8 runs");
		expect(pi.model.requests).toHaveLength(41);
	});
});
