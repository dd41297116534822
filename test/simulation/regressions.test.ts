import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { startPi } from "../support/in-process.ts";
import { runJob } from "../support/plan-scenes.ts";
import { DEFAULT_TOOLS, finishPart, heldReply, planFile } from "../support/plans.ts";
import { call, HANG } from "../support/script.ts";

/** Longer than Waymark takes to see that pi is idle. */
const A_WHILE_MS = 300;
const KEEP_LITTLE = { compaction: { keepRecentTokens: 1 } };

test.each([
	["a new session", (pi) => pi.runtime.newSession()],
	["a restart", (pi) => pi.reopen()],
	["a reload", (pi) => pi.session.reload()],
])("a prompt that is on its way at %s starts no turn", async (_, leave) => {
	const sent = Promise.withResolvers();
	const slowInput = (pi) =>
		pi.on("input", async () => {
			sent.resolve();
			await sleep(50);
		});
	const pi = await startPi({ files: planFile(["read"]), after: [slowInput] });
	pi.model.otherwise = finishPart;
	await pi.send("/dc-run job --yes");
	await sent.promise;
	await leave(pi);
	await sleep(A_WHILE_MS);
	expect(pi.model.requests).toEqual([]);
});

test("the user's own prompt is not run after its session has gone", async () => {
	const sent = Promise.withResolvers();
	const slowInput = (pi) =>
		pi.on("input", async () => {
			sent.resolve();
			await sleep(50);
		});
	const pi = await startPi({ after: [slowInput] });
	pi.model.otherwise = call("write", { path: "late", content: "x" });
	await pi.send("/waymark budget 1M");
	const prompted = pi.session.prompt("Hello");
	await sent.promise;
	await pi.runtime.newSession();
	await prompted;
	expect(pi.project.exists("late")).toBe(false);
});

test.each([
	["/waymark pause", (pi) => pi.send("/waymark pause")],
	["Esc", (pi) => pi.session.abortCompaction()],
])("%s during a compaction keeps the plan from going on", async (_, stop) => {
	const [step, summary] = [heldReply(), heldReply()];
	const pi = await runJob(planFile(["read"], ["read"]), [finishPart, step, summary], { settings: KEEP_LITTLE });
	pi.model.otherwise = ({ tools }) => (tools.length === 0 ? "Summary." : HANG);
	await step.asked;
	const compacting = pi.session.compact().catch(() => {});
	await summary.asked;
	await expect.poll(pi.status).toMatchObject({ pauseReason: "interrupted" });
	await stop(pi);
	summary.release("Summary.");
	await compacting;
	await sleep(A_WHILE_MS);
	expect((await pi.status()).state).toBe("paused");
});

test("Esc on the answer to a message typed after a compaction does not set the plan going", async () => {
	const [step, answer] = [heldReply(), heldReply()];
	const pi = await runJob(planFile(["read"]), [step]);
	pi.model.otherwise = ({ tools, last }) => (tools.length === 0 ? "Summary." : last === "Wait" ? answer() : HANG);
	await step.asked;
	await pi.session.compact();
	await pi.send("Wait");
	await answer.asked;
	await pi.session.abort();
	await sleep(A_WHILE_MS);
	expect((await pi.status()).state).toBe("paused");
});

test("a plan resumed while /tree writes its summary does not run on the branch that the user goes to", async () => {
	const [step, summary] = [heldReply(), heldReply()];
	const pi = await runJob(planFile(["read"], ["read"]), [finishPart, step, summary]);
	pi.model.otherwise = HANG;
	await step.asked;
	await pi.session.abort();
	const firstPrompt = pi.session.getUserMessagesForForking().find(({ text }) => text.includes("Do part 1"));
	const moving = pi.session.navigateTree(firstPrompt.entryId, { summarize: true });
	await summary.asked;
	await pi.send("/waymark resume");
	summary.release("Summary.");
	await moving;
	expect(await pi.status()).toMatchObject({ state: "paused", pauseReason: "interrupted" });
});

test("a step that pauses while its prompt is on its way gives the tools back after a restart", async () => {
	const [sent, paused] = [Promise.withResolvers(), Promise.withResolvers()];
	const slowStart = (pi) =>
		pi.on("turn_start", async () => {
			sent.resolve();
			await paused.promise;
		});
	const first = await runJob(planFile(["read"]), [], { extensions: [slowStart] });
	first.model.otherwise = HANG;
	await sent.promise;
	await first.send("/waymark pause");
	paused.resolve();
	await first.until("paused");
	expect((await first.reopen()).activeTools()).toEqual(DEFAULT_TOOLS);
});
