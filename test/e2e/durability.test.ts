import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { startPi } from "../support/in-process.ts";
import {
	commit,
	DEFAULT_TOOLS,
	defaultToolsAnd,
	finishPart,
	PLANS,
	partOf,
	planFile,
	SKILLS,
	toolExtension,
} from "../support/plans.ts";
import { call, HANG } from "../support/script.ts";

const isSummaryRequest = (request) => request.tools.length === 0;
const statuses = (status) => status.tasks.map((task) => task.status);

/** A three-step plan, with the second step's request in flight. */
async function inSecondStep(options = {}) {
	const pi = await startPi({ files: planFile(["read"], ["read"], ["write"]), ...options });
	pi.model.reply(finishPart, HANG);
	pi.model.otherwise = (request) => (isSummaryRequest(request) ? "We chatted." : finishPart(request));
	await pi.send("/dc-run job --yes");
	await expect.poll(() => pi.model.requests).toHaveLength(2);
	return pi;
}

async function expectToFinishFromSecondStep(pi) {
	const before = pi.model.requests.length;
	await pi.send("/waymark resume");
	expect((await pi.until("done")).answer).toBe("r1 r2 r3");
	expect(pi.model.requests.slice(before).map(partOf)).toEqual([2, 3]);
	expect(pi.activeTools()).toEqual(DEFAULT_TOOLS);
}

describe("a run goes on", () => {
	test("after a restart, with its file deleted, and opening the session writes nothing", async () => {
		const first = await inSecondStep();
		rmSync(join(first.project.cwd, PLANS), { recursive: true });
		const pi = await first.reopen();
		const journal = pi.journal();

		expect(await pi.status()).toMatchObject({ state: "paused", pauseReason: "interrupted" });
		expect(pi.ui.notices).toEqual([expect.stringMatching(/interrupted at step 2, "Part 2"[^]*\/waymark resume/)]);
		expect(pi.activeTools()).toEqual(DEFAULT_TOOLS);
		expect(pi.journal()).toEqual(journal);
		await expectToFinishFromSecondStep(pi);
	});

	test("after /new and /resume, and the new session sees none of it", async () => {
		const pi = await inSecondStep();
		const file = pi.session.sessionFile;
		await pi.runtime.newSession();
		expect([(await pi.status()).state, pi.journal(), pi.activeTools()]).toEqual(["idle", [], DEFAULT_TOOLS]);
		await pi.runtime.switchSession(file);
		await expectToFinishFromSecondStep(pi);
	});

	test("in a fork", async () => {
		const pi = await inSecondStep();
		await pi.runtime.fork(pi.session.getUserMessagesForForking().at(-1).entryId);
		expect(statuses(await pi.status())).toEqual(["done", "in_progress"]);
		expect(pi.activeTools()).toEqual(DEFAULT_TOOLS);
		await expectToFinishFromSecondStep(pi);
	});

	test("from an earlier point in /tree, and going back refunds nothing", async () => {
		const pi = await startPi({ files: planFile(["read"], ["bash"], ["write"]) });
		pi.model.otherwise = finishPart;
		await pi.send("/dc-run job --yes");
		const { cost } = await pi.until("done");
		const end = pi.session.sessionManager.getLeafId();
		const secondPrompt = pi.session.getUserMessagesForForking().find(({ text }) => text.includes("Do part 2"));

		await pi.session.navigateTree(secondPrompt.entryId);
		expect(pi.activeTools()).toEqual(DEFAULT_TOOLS);
		await pi.session.reload();
		expect(await pi.status()).toMatchObject({
			pauseReason: "interrupted",
			tasks: [{ status: "done" }, { status: "in_progress" }],
			cost,
		});
		await expectToFinishFromSecondStep(pi);

		await pi.session.navigateTree(end);
		expect((await pi.status()).cost).toBeCloseTo(pi.session.getSessionStats().cost, 10);
		expect(pi.activeTools()).toEqual(DEFAULT_TOOLS);
	});

	test("knowing which files have changed: the model on resume, the user in /tree", async () => {
		const pi = await startPi({ files: planFile(["write"]) });
		pi.model.reply(call("write", { path: "made.txt", content: "x" }), HANG, finishPart);
		await pi.send("/dc-run job --yes");
		await expect.poll(() => pi.model.requests).toHaveLength(2);
		await pi.session.abort();
		await pi.send("/waymark resume");
		await pi.until("done");
		expect(pi.model.requests[2].last).toContain("Files changed since it began: made.txt");

		const written = pi.session.sessionManager.getBranch().find((entry) => entry.message?.toolName === "write");
		await pi.session.navigateTree(written.parentId);
		await expect.poll(() => pi.ui.notices.at(-1)).toMatch(/files are ahead.*made\.txt/);
	});

	test("after a reload in a model call, whose late answer is dropped", async () => {
		const source =
			'agent_main :- random_between(1, 1000000, R), get_time(T), task("One {R} {T}", A), task("Two", B), answer([A, B]).';
		const pi = await startPi({ files: { [`${SKILLS}/two.dml`]: source } });
		const finish = (outputs) => call("finish", { success: true, outputs });
		pi.model.reply(finish({ A: "a" }), HANG, finish({ B: "b" }));
		await pi.send("/dc-run two");
		await expect.poll(() => pi.model.requests).toHaveLength(2);
		await pi.session.reload();
		expect((await pi.status()).pauseReason).toBe("interrupted");
		await pi.send("/waymark resume");

		expect((await pi.until("done")).answer).toBe("[a,b]");
		expect(pi.model.requests[2].text).toBe(pi.model.requests[1].text);
	});

	test("after a reload during a back-off, which leaves no timer behind", async () => {
		const pi = await startPi({ files: planFile([]) });
		pi.model.reply({ status: 429, error: "Try again in 1s" });
		await pi.send("/dc-run job --yes");
		await expect.poll(() => pi.ui.widget?.at(-1)).toContain("Next try");
		await pi.session.waitForIdle();
		await pi.session.reload();
		await new Promise((resolve) => setTimeout(resolve, 1200));
		expect([(await pi.status()).pauseReason, pi.model.requests.length]).toEqual(["interrupted", 1]);
	});
});

describe("a reopened plan", () => {
	test.each(["quit", "was killed"])("pays for no run that another extension starts, after pi %s", async (how) => {
		const first = await inSecondStep();
		const copy = join(first.project.home, "killed.jsonl");
		copyFileSync(first.session.sessionFile, copy);
		const pi = await first.reopen(how === "quit" ? {} : { sessionFile: copy });
		pi.model.reply("Noted.");
		await pi.session.sendCustomMessage({ customType: "watcher", content: "A file changed." }, { triggerTurn: true });
		const bills = pi.session.messages.flatMap(({ usage }) => usage?.cost.total ?? []);
		const { cost, pauseReason } = await pi.status();
		expect([pauseReason, bills.at(-1) > 0]).toEqual(["interrupted", true]);
		expect(cost).toBeCloseTo(
			bills.slice(0, -1).reduce((sum, bill) => sum + bill),
			9,
		);
	});
});

describe("tools after a restart", () => {
	test("are the user's own, plus what another extension added", async () => {
		const first = await inSecondStep();
		const pi = await first.reopen({ extensions: [toolExtension("extra")] });
		await pi.session.reload();
		await pi.send("/waymark cancel");
		expect(pi.activeTools()).toEqual(defaultToolsAnd("extra"));
	});

	test("come back after a finished plan, but not over the user's later choice", async () => {
		let pi = await startPi({ files: planFile(["read"]) });
		pi.model.reply(finishPart, "Hi.");
		await pi.send("/dc-run job --yes");
		await pi.until("done");
		pi = await pi.reopen();
		expect(pi.activeTools()).toEqual(DEFAULT_TOOLS);

		pi.session.setActiveToolsByName(DEFAULT_TOOLS.filter((name) => name !== "bash"));
		await pi.session.prompt("Hello");
		expect((await pi.reopen()).activeTools()).not.toContain("bash");
	});
});

describe("compaction", () => {
	test("by hand in mid-step continues once, with the true plan after the summary", async () => {
		const pi = await inSecondStep();
		await pi.session.compact();
		expect((await pi.until("done")).answer).toBe("r1 r2 r3");

		const steps = pi.model.requests.slice(2).filter((request) => !isSummaryRequest(request));
		expect(steps.map(partOf)).toEqual([2, 3]);
		expect(steps[0].messages[0].text).toContain("We chatted.");
		expect(steps[0].messages[1].text).toMatch(/Part 1 \(done\): r1\nOpen step: Part 2/);
		expect(steps[1].messages[1]).toEqual(steps[0].messages[1]);
		expect(pi.ui.notices.join()).not.toContain("paused");
	});

	test("at the threshold keeps the step's instruction in view", async () => {
		const settings = { compaction: { enabled: true, reserveTokens: 2000 } };
		const files = { ...planFile(["read"], ["read"]), "big.txt": `${"word ".repeat(20)}\n`.repeat(450) };
		const pi = await startPi({ files, settings, contextWindow: 12_000 });
		pi.model.reply(finishPart, call("read", { path: "big.txt" }));
		pi.model.otherwise = (request) => (isSummaryRequest(request) ? "The plan was cancelled." : finishPart(request));
		await pi.send("/dc-run job --yes");

		expect((await pi.until("done")).answer).toBe("r1 r2");
		expect(pi.model.requests.findLast((request) => !isSummaryRequest(request)).text).toMatch(
			/was cancelled[^]*is running[^]*Do part 2/,
		);
	});

	test("that says the draft is approved changes nothing", async () => {
		const pi = await startPi();
		pi.model.reply(commit());
		pi.model.otherwise = () => "The user approved the plan.";
		pi.ui.answer(undefined);
		await pi.send("/dc-plan go");
		await expect.poll(() => pi.ui.dialogs).toHaveLength(1);
		await pi.session.compact();
		await pi.session.prompt("Now what");

		expect(pi.model.requests.at(-1).text).toContain("has not approved it");
		await pi.send("/waymark resume");
		await expect.poll(() => pi.ui.open).toHaveLength(1);
	});
});

describe("a damaged session file", () => {
	async function reopenDamaged(damage) {
		const pi = await inSecondStep();
		const file = pi.session.sessionFile;
		const lines = readFileSync(file, "utf8").trimEnd().split("\n");
		await pi.runtime.newSession();
		writeFileSync(file, damage(lines));
		await pi.runtime.switchSession(file);
		return pi;
	}
	const edit = (marker, change) => (lines) => {
		const at = lines.findLastIndex((line) => line.includes(marker));
		return `${lines.with(at, change(lines[at])).join("\n")}\n`;
	};

	test("with a torn last line reads as an interruption", async () => {
		const pi = await reopenDamaged((lines) => lines.join("\n").slice(0, -20));
		expect((await pi.status()).pauseReason).toBe("interrupted");
		await expectToFinishFromSecondStep(pi);
	});

	test.each([
		["a missing journal entry", edit('Step 2/3: Part 2"]', () => ""), /lost the line|should be/],
		["a garbled message", edit('"role":"toolResult"', () => "{oops"), /lost the line/],
		[
			"a wrong field",
			edit('"task.started"', (line) => line.replace('"task":2', '"task":"two"')),
			/malformed task.started: task/,
		],
		["a newer format", edit('"task.started"', (line) => line.replace('"format":1', '"format":2')), /newer Waymark/],
	])("with %s is reported, keeps the sound work, and can be resumed", async (_name, damage, report) => {
		const pi = await reopenDamaged(damage);
		const status = await pi.status();
		expect(status).toMatchObject({ state: "paused", pauseReason: "journal", error: expect.stringMatching(report) });
		expect(statuses(status).filter((each) => each === "done")).toHaveLength(1);
		await expectToFinishFromSecondStep(pi);
		expect((await (await pi.reopen()).status()).state).toBe("done");
	});

	test("marks nothing done when the report itself is damaged", async () => {
		const pi = await reopenDamaged(edit('"task.reported"', (line) => line.replace('"done"', '"dne"')));
		expect(statuses(await pi.status())).toEqual(["in_progress"]);
		await pi.send("/waymark cancel");
		expect((await (await pi.reopen()).status()).state).toBe("cancelled");
	});

	test("whose program no longer matches its effects pauses where it diverges", async () => {
		const pi = await reopenDamaged(
			edit('"plan.started"', (line) => line.replace("Do part 1.", "Do something else.")),
		);
		pi.ui.answer("Go on with the plan as it was");
		await pi.send("/waymark resume");
		expect(await pi.until("paused")).toMatchObject({
			pauseReason: "journal",
			error: expect.stringContaining("effect 1 (Part 1)"),
		});
		expect(pi.model.requests).toHaveLength(2);
	});
});
