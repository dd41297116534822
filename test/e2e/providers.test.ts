import { join } from "node:path";
import { registerSessionResourceCleanup } from "@earendil-works/pi-ai";
import { expect, onTestFinished, test, vi } from "vitest";
import { scriptedProvider } from "../support/faux-provider.ts";
import { goalDone, proposal, task, taskDone, taskPlan, write } from "../support/goals.ts";
import { startPi } from "../support/in-process.ts";
import { runJob } from "../support/plan-scenes.ts";
import { done, part, programFile } from "../support/plans.ts";
import { call } from "../support/script.ts";

const CHECKED = programFile(part(1, 'checks: ["cat a"]'));
const ONE_RETRY = { settings: { retry: { enabled: true, maxRetries: 1, baseDelayMs: 1 } } };
const waits = (pi) => pi.ui.notices.filter((text) => text.startsWith("Next try"));

test.each([429, 503])("a %i that outlasts pi's own retries is waited out, and uses no attempt", async (status) => {
	const busy = { status, error: "Busy. Try again in 1ms" };
	const pi = await runJob(CHECKED, [done(), busy, busy, done(), [write("a"), done()]], ONE_RETRY);
	expect((await pi.until("done")).tasks).toMatchObject([{ verified: true }]);
	expect([waits(pi).length, pi.model.requests.length]).toEqual([1, 5]);
});

test("a 401 pauses at once, though pi may retry", async () => {
	const pi = await runJob(CHECKED, [{ status: 401, error: "Bad key" }], ONE_RETRY);
	expect(await pi.until("paused")).toMatchObject({ pauseReason: "model_error", error: "401 Bad key" });
	expect([waits(pi), pi.model.requests.length]).toEqual([[], 1]);
});

test("a reviewer's bad credentials pause at once", async () => {
	const pi = await startPi();
	pi.model.reply(proposal("phase"), { status: 401, error: "Bad key" });
	await pi.send("/dgoal ship it --yes");
	expect(await pi.until("paused")).toMatchObject({
		pauseReason: "model_error",
		error: "scripted/scripted-model: 401 Bad key",
	});
});

test("a wait for the provider uses none of a time budget", async () => {
	const pi = await startPi({ files: programFile(part(1)) });
	pi.model.reply({ status: 429, error: "Try again in 3s" }, done());
	await pi.send("/waymark budget 0.05min");
	await pi.send("/dc-run job --yes");
	expect((await pi.until("done")).budget).toEqual({ milliseconds: 3000 });
});

test("prewalk stays on the planner, and says why, when its target has lost its credentials", async () => {
	const pi = await startPi();
	const { modelRuntime } = pi.session;
	const provider = scriptedProvider(pi.model, {});
	const models = provider.getModels().map((model) => ({ ...model, provider: "spare" }));
	async function setCredentials(credentials) {
		const auth = { apiKey: { name: "Spare", resolve: async () => credentials } };
		modelRuntime.registerNativeProvider({ ...provider, id: "spare", auth, getModels: () => models });
		await expect.poll(() => modelRuntime.hasConfiguredAuth("spare")).toBe(credentials !== undefined);
	}
	pi.project.write(join(pi.project.agentDir, "prewalk.json"), '{"target": {"model": "spare/scripted-cheap"}}');
	await setCredentials({ auth: {} });
	await pi.send("/prewalk");
	await setCredentials(undefined);

	pi.model.reply([taskPlan(task("a")), write("a")], [taskDone(1), goalDone()], "Done.");
	await pi.session.prompt("Please do it.");
	expect(pi.model.requests.map(({ model }) => model)).toEqual(Array(3).fill("scripted-model"));
	expect(pi.ui.notices.join("\n")).toMatch(/stays on scripted\/scripted-model.*spare\/scripted-cheap.*no credentials/);
});

test("a program's model calls keep to pi's settings, and free their provider session when it ends", async () => {
	const freed = vi.fn();
	onTestFinished(registerSessionResourceCleanup(freed));
	const settings = { transport: "sse", thinkingBudgets: { low: 7 } };
	const provider = { timeoutMs: 3000, maxRetries: 3 };
	const pi = await startPi({ files: programFile('task("Think.")'), settings: { ...settings, retry: { provider } } });
	const requests = vi.spyOn(pi.session.modelRuntime, "streamSimple");
	pi.model.reply(call("finish", { success: true, outputs: { Summary: "Thought." } }));
	await pi.send("/dc-run job --yes");
	await pi.until("done");
	const [[, , options]] = requests.mock.calls;
	expect(options).toMatchObject({ ...settings, ...provider });
	expect(freed).toHaveBeenCalledWith(options.sessionId);
});
