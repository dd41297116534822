import { join } from "node:path";
import { expect, test } from "vitest";
import { parseCap } from "../../src/host/caps.ts";
import { childScene } from "../support/child-scene.ts";
import {
	approveProposal,
	goalCheck,
	isAudit,
	pauseGoal,
	phaseDone,
	proposal,
	task,
	taskDone,
	taskPlan,
	write,
} from "../support/goals.ts";
import { startPi } from "../support/in-process.ts";
import { commit, finishPart, planFile, programFile } from "../support/plans.ts";
import { call } from "../support/script.ts";

const THREE_STEPS = planFile(["read"], ["read"], ["read"]);
const tokensOf = ({ costByModel }) => Object.values(costByModel).reduce((sum, { tokens }) => sum + tokens, 0);

test.each([
	["5", { dollars: 5 }],
	["$0.50", { dollars: 0.5 }],
	["2M", { tokens: 2e6 }],
	["500k tokens", { tokens: 5e5 }],
	["1,500 tokens", { tokens: 1500 }],
	["8h", { milliseconds: 288e5 }],
	["none", {}],
])("%s is a budget", (text, cap) => expect(parseCap(text)).toEqual(cap));

test.each(["0", "-1", "30m", "1,5", "$2M", "lots", ""])("%j is not", (text) =>
	expect(() => parseCap(text)).toThrow(`"${text}"`),
);

test("a plan stops after the request that spends it, and neither a restart, a rewind nor resume gets past it", async () => {
	const first = await startPi({ files: THREE_STEPS });
	first.model.otherwise = finishPart;
	await first.send("/waymark budget 1 token");
	await first.send("/dc-run job --yes");
	expect(await first.until("paused")).toMatchObject({ pauseReason: "budget", tasks: [{ status: "done" }] });
	const pi = await first.reopen();
	await pi.send("/waymark rewind 1 --yes");
	await pi.send("/waymark resume");
	await expect.poll(async () => (await pi.status()).pauseReason).toBe("budget");
	expect(pi.model.requests).toHaveLength(1);

	await pi.send("/waymark budget 5");
	await pi.send("/waymark resume");
	expect(await pi.until("done")).toMatchObject({ budget: { dollars: 5 } });
});

test("a replaced Task Plan keeps its budget, which stops it in mid-run", async () => {
	const pi = await startPi();
	let count = 0;
	pi.model.otherwise = () => [taskPlan(task(++count)), write(`${count}`)];
	await pi.send("/waymark budget 9k");
	await pi.session.prompt("Go.");
	const status = await pi.until("paused");
	const last = pi.session.messages.findLast(({ usage }) => usage?.totalTokens > 0).usage.totalTokens;
	expect([status.pauseReason, count > 2, tokensOf(status) >= 9000, tokensOf(status) - last < 9000]).toEqual([
		"budget",
		true,
		true,
		true,
	]);
});

test("it counts from the first planning request", async () => {
	const pi = await startPi();
	pi.model.reply(commit());
	await pi.send("/waymark budget 0.000001");
	await pi.send("/dc-plan go --run --yes");
	expect((await pi.until("paused")).pauseReason).toBe("budget");
});

test("a Task Plan pays for the requests that led to it, and chat in its budget pause is told so", async () => {
	const pi = await startPi();
	pi.model.reply("Hi.", call("read", { path: "x" }), taskPlan(task("a")), "I cannot.");
	await pi.session.prompt("Hello.");
	const before = pi.session.getSessionStats().cost;
	await pi.send("/waymark budget 1 token");
	await pi.session.prompt("Go.");
	expect((await pi.until("paused")).cost).toBeCloseTo(pi.session.getSessionStats().cost - before, 8);
	await pi.session.prompt("Continue.");
	expect(pi.model.requests.at(-1).text).toContain("Do none of its work");
});

test("side calls and audits are stopped by it too", async () => {
	const pi = await startPi({ files: programFile('task("A", _), task("B", _)') });
	pi.model.reply(call("finish", { success: true, outputs: { Var: "a" } }));
	await pi.send("/waymark budget 1 token");
	await pi.send("/dc-run job");
	expect((await pi.until("paused")).pauseReason).toBe("budget");
	await pi.send("/waymark cancel");

	const lowerBudget = async () => {
		await pi.send("/waymark budget 1 token");
		return call("ls");
	};
	pi.model.reply(proposal("phase"), approveProposal(), [taskDone(1), phaseDone(1), goalCheck()], lowerBudget);
	await pi.send("/dgoal go --yes");
	expect((await pi.until("paused")).pauseReason).toBe("budget");
	expect(pi.model.requests.filter(isAudit)).toHaveLength(1);
});

test("a project lowers the user's budget and never raises it, and /waymark config says so", async () => {
	const pi = await startPi({ files: { ".pi/waymark.json": '{"budget": 9, "maxAttempts": 0}' } });
	pi.project.write(join(pi.project.agentDir, "waymark.json"), '{"budget": "$2", "taskPlans": true}');
	pi.model.reply([taskPlan(task("a")), pauseGoal()]);
	await pi.session.prompt("Go.");
	expect((await pi.status()).budget).toEqual({ dollars: 2 });
	await pi.send("/waymark config");
	expect(pi.ui.notices.at(-1)).toMatch(
		/taskPlans: true \(.*agent.waymark.json\)[^]*budget: \$2[^]*maxAttempts must be[^]*gasLimit: 100000 \(default\)/,
	);
});

test("a budget that is written down during a pause holds when the plan goes on", async () => {
	const pi = await startPi({ files: THREE_STEPS });
	pi.model.reply(finishPart, { status: 401, error: "Bad key" });
	await pi.send("/dc-run job --yes");
	await pi.until("paused");
	pi.project.write(join(pi.project.agentDir, "waymark.json"), '{"budget": "10 tokens"}');
	await pi.send("/waymark resume");
	await expect.poll(pi.status).toMatchObject({ pauseReason: "budget", budget: { tokens: 10 } });
	expect(pi.model.requests).toHaveLength(2);
});

test("a script's resume that is still over budget exits with 2", async () => {
	const { model, start, print } = await childScene();
	model.reply(proposal("phase"));
	const run = await start(["-p", "/dgoal ship it --yes", "--waymark-budget", "10 tokens"]).done;
	const paused = { code: 2, stdout: "", stderr: expect.stringContaining("budget") };
	expect([run, await print("/waymark resume")]).toMatchObject([paused, paused]);
});

test("once the budget is raised, no one is told to raise it", async () => {
	const pi = await startPi();
	pi.model.reply(taskPlan(task("a")), "It is paused.");
	await pi.send("/waymark budget 10 tokens");
	await pi.session.prompt("Go.");
	await pi.send("/waymark budget 1M");
	await pi.send("/waymark status");
	expect(pi.ui.notices.at(-1)).toContain("Continue with /waymark resume");
	await pi.session.prompt("continue");
	expect(pi.model.requests.at(-1).text).not.toContain("tell the user to raise");
});

test("dollars are refused for a model with no price", async () => {
	const pi = await startPi();
	await pi.session.setModel({ ...pi.session.model, cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 } });
	await pi.send("/waymark budget 5");
	expect([pi.ui.notices.at(-1), pi.journal()]).toEqual([expect.stringContaining("has no price"), []]);
});

test("--waymark-budget pauses a script with exit code 2, and a bad one runs nothing", async () => {
	const { model, start } = await childScene(THREE_STEPS);
	model.otherwise = finishPart;
	const run = (cap, prompt) => start(["-c", "--waymark-budget", cap, "-p", prompt]).done;
	expect(await run("lots", "/dc-run job --yes")).toMatchObject({
		code: 1,
		stderr: expect.stringContaining("not a budget"),
	});
	expect(await run("0.000001", "/dc-run job --yes")).toMatchObject({
		code: 2,
		stderr: expect.stringContaining("/waymark budget"),
	});
	expect(model.requests).toHaveLength(1);
	expect(await run("1h", "/waymark resume")).toMatchObject({ code: 0, stdout: "r1 r2 r3\n" });
});
