import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createReadStream } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { startGoal } from "../support/goal-scenes.ts";
import { goalCheck, phaseDone, proposal, taskDone, verdict, write } from "../support/goals.ts";
import { startPi } from "../support/in-process.ts";
import { runJob } from "../support/plan-scenes.ts";
import {
	defaultToolsAnd,
	done,
	finishPart,
	heldReply,
	part,
	partOf,
	planFile,
	programFile,
	toolExtension,
} from "../support/plans.ts";
import { HANG } from "../support/script.ts";

// The timers stay real. Watching them shows that a long wait was called off, without sitting through it.
vi.mock("node:timers/promises", { spy: true });

const LONG_WAIT = { status: 429, error: "Try again in 1h" };
const INTERRUPTED = { state: "paused", pauseReason: "interrupted" };

const CHECK = "exec > ../pipe; sleep 120 & echo started; wait";

const CLAIMED = {
	check: part(1, `checks: ["${CHECK}"]`),
	audit: (held) =>
		startGoal(proposal("phase"), [[taskDone(1), phaseDone(1), goalCheck()], held], { withSignals: true }),
};
/** pi refuses to reload in mid-turn, so a reload meets only the checks and audits that a program runs itself. */
const BETWEEN_TURNS = {
	check: `${part(1)}, exec(pi_check("${CHECK}"), _)`,
	audit: (held) => runJob(programFile('exec(pi_audit(["It works"]), _)'), [held], { withSignals: true }),
};

describe.each([
	["/new", (pi) => pi.runtime.newSession(), CLAIMED, { state: "idle", tasks: [] }],
	["a fork", (pi) => pi.runtime.fork(pi.session.sessionManager.getLeafId(), { position: "at" }), CLAIMED, INTERRUPTED],
	["a reload", (pi) => pi.session.reload(), BETWEEN_TURNS, INTERRUPTED],
])("%s", (_name, leave, work, standing) => {
	test("during a check ends its processes, and no result arrives", async () => {
		const pi = await startPi({ files: programFile(work.check) });
		const path = join(pi.project.cwd, "../pipe");
		execFileSync("mkfifo", [path]);
		pi.model.reply(done());
		await pi.send("/dc-run job --yes");
		const pipe = createReadStream(path);
		await once(pipe, "data");
		// The pipe ends only when the shell and its child have both gone.
		const ended = once(pipe, "end");

		await leave(pi);
		await ended;
		expect(await pi.status()).toMatchObject(standing);
		expect(JSON.stringify(pi.journal())).not.toContain('"outcome"');
	});

	test("during an audit ends its request, and a late approval counts for nothing", async () => {
		const held = heldReply();
		const pi = await work.audit(held);
		await held.asked;

		await leave(pi);
		expect(pi.model.requests.at(-1).signal.aborted).toBe(true);
		held.release(verdict(true));
		pi.model.reply("Hello.");
		await pi.session.prompt("Hi");
		expect(await pi.status()).toMatchObject(standing);
		expect(JSON.stringify(pi.journal())).not.toContain("Found true");
	});

	test("during a back-off calls off the next try", async () => {
		const pi = await runJob(planFile([]), [LONG_WAIT]);
		const { mock } = vi.mocked(sleep);
		const waits = () => mock.settledResults.filter((_, at) => mock.calls[at][0] > 3_000_000).map(({ type }) => type);
		await expect.poll(waits).toEqual(["incomplete"]);
		await pi.session.waitForIdle();

		await leave(pi);
		expect(waits()).toEqual(["rejected"]);
		expect(await pi.status()).toMatchObject(standing);
	});
});

test("after a reload in a read-only step, cancelling gives back the user's tools and one added since", async () => {
	const installs = (pi) => pi.registerCommand("install", { handler: async () => toolExtension("extra")(pi) });
	const pi = await runJob(planFile(["read"]), [LONG_WAIT, HANG], { extensions: [installs] });
	await expect.poll(() => pi.ui.widget?.at(-1)).toContain("Next try");
	await pi.session.waitForIdle();
	await pi.session.reload();
	await pi.send("/waymark resume");
	await expect.poll(() => pi.model.requests).toHaveLength(2);
	expect(pi.activeTools()).toEqual(["dc_step_report", "read"]);

	await pi.send("/install");
	await pi.send("/waymark cancel");
	await pi.until("cancelled");
	expect(pi.activeTools()).toEqual(defaultToolsAnd("extra"));
});

test("a step that Esc paused stays paused through a reload, a restart and chat", async () => {
	const first = await runJob(planFile(["read"]), [HANG, "Hello."]);
	await expect.poll(() => first.model.requests).toHaveLength(1);
	await first.session.abort();
	await first.until("paused");
	await first.session.reload();
	const pi = await first.reopen();
	await pi.session.prompt("Hi");
	expect(await pi.status()).toMatchObject({ state: "paused", pauseReason: "user" });
	expect(pi.model.requests.slice(1).map(({ last }) => last)).toEqual(["Hi"]);
});

test("two sessions in one folder keep their own plans, and a resumed step and its user hear of the other's changes", async () => {
	const pi = await runJob(planFile(["write"], ["write"]), [finishPart, HANG]);
	await expect.poll(() => pi.model.requests).toHaveLength(2);
	const { sessionFile } = pi.session;

	await pi.runtime.newSession();
	pi.model.reply([write("theirs.txt"), done("a")], done("b"));
	await pi.send("/dc-run job --yes");
	expect((await pi.until("done")).answer).toBe("a b");

	await pi.runtime.switchSession(sessionFile);
	expect(await pi.status()).toMatchObject({ ...INTERRUPTED, tasks: [{ status: "done" }, { status: "in_progress" }] });
	pi.model.reply(finishPart);
	await pi.send("/waymark resume");
	expect((await pi.until("done")).answer).toBe("r1 r2");
	expect(pi.model.requests.map(partOf)).toEqual([1, 2, 1, 2, 2]);
	expect(pi.model.requests.at(-1).last).toContain("Files changed since it began: theirs.txt");
	expect(pi.ui.notices).toContain("Files changed since this task began: theirs.txt");
});
