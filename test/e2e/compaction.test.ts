import { describe, expect, test } from "vitest";
import { approveProposal, goalDone, proposal, task, taskDone, taskPlan } from "../support/goals.ts";
import { startPi } from "../support/in-process.ts";
import { done, planFile } from "../support/plans.ts";
import { call, HANG } from "../support/script.ts";

const FILES = { ...planFile(["read"], ["read"]), "a.txt": "a" };
const OVERFLOW = { status: 400, error: "prompt is too long: 300000 tokens > 200000 maximum" };
const READ = call("read", { path: "a.txt" });
const isSummary = (request) => request.tools.length === 0;

const PROGRAM = {
	start: "/dc-run job --yes",
	opening: [],
	claims: [done(), done()],
	closing: [],
	current: [/Do part 1/, /Do part 2/],
};
const TASK_PLAN = {
	start: "Go",
	opening: [taskPlan(task("a"), task("b"))],
	claims: [taskDone(1), taskDone(2)],
	closing: [goalDone(), "Tidy."],
	current: [/Current task: #1/, /Current task: #2/],
};

describe.each([
	["a program", PROGRAM],
	["a Task Plan", TASK_PLAN],
])("%s goes on exactly once after a compaction", (_kind, { start, opening, claims, closing, current }) => {
	describe.each([
		["within a task", 0],
		["between tasks", 1],
	])("%s", (_where, finished) => {
		test.each([
			["at the threshold", "word ".repeat(9000), [], 14_000],
			["on overflow", "word", [OVERFLOW], undefined],
			["by hand", "word", [HANG], undefined],
		])("%s", async (_cause, words, lostReplies, contextWindow) => {
			const settings = { compaction: { enabled: true, reserveTokens: 4000 } };
			const pi = await startPi({ files: FILES, settings, contextWindow });
			const before = [...opening, [words, READ, ...claims.slice(0, finished)], ...lostReplies];
			const after = [...claims.slice(finished), ...closing];
			const script = [...before, ...after];
			pi.model.otherwise = (request) => (isSummary(request) ? "We chatted." : script.shift());
			await pi.send(start);
			if (lostReplies.includes(HANG)) {
				await expect.poll(() => pi.model.requests).toHaveLength(before.length);
				await pi.session.compact();
			}
			await pi.until("done");

			const work = pi.model.requests.filter((request) => !isSummary(request));
			expect(work).toHaveLength(before.length + after.length);
			expect(work.findIndex(({ text }) => text.includes("We chatted."))).toBe(before.length);
			expect(work[before.length].text).toMatch(current[finished]);
		});
	});
});

test("a summary that calls a proposed goal approved starts nothing, and the user is still asked", async () => {
	const pi = await startPi();
	pi.model.reply(proposal("phase"), approveProposal());
	pi.model.otherwise = "The user approved the goal.";
	pi.ui.answer(undefined);
	await pi.send("/dgoal ship it");
	await expect.poll(() => pi.ui.dialogs).toHaveLength(1);
	await pi.session.compact();
	await pi.session.prompt("Now what");

	expect(pi.model.requests.at(-1).text).toMatch(/approved the goal[^]*not approved/);
	await pi.send("/waymark resume");
	await expect.poll(() => pi.ui.open[0]?.options).toContain("Start");
});
