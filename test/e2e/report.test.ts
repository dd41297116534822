import { expect, test } from "vitest";
import { childScene } from "../support/child-scene.ts";
import { chat, startGoal } from "../support/goal-scenes.ts";
import {
	goalCheck,
	goalDone,
	pauseGoal,
	phaseDone,
	proposal,
	task,
	taskDone,
	taskPlan,
	verdict,
	write,
} from "../support/goals.ts";
import { startPi } from "../support/in-process.ts";
import { blocked, commit, done, PLANS, planFile, step } from "../support/plans.ts";

async function notice(pi, command) {
	await pi.session.prompt(command);
	return pi.ui.notices.at(-1);
}

test("a finished goal is reported as it ended, and costs add up by model", async () => {
	const plan = proposal("phase", [[task("a", { checks: ["test -f a.txt"] })]]);
	const work = [write("a.txt"), write("test/old.test.js"), taskDone(1), phaseDone(1)];
	const files = { "test/old.test.js": "old", "test/other.test.js": "old" };
	const pi = await startGoal(plan, [...work, goalCheck(), verdict(true), goalDone(), "Bye."], { files });
	const { cost } = await pi.until("done");
	pi.project.write("later.txt", "unrelated");
	pi.project.write("test/other.test.js", "unrelated");

	const report = await notice(pi, "/waymark report");
	expect(report).toContain("## Changed files\n\n- `a.txt` (added)\n- `test/old.test.js` (changed)\n\n");
	expect(report).toContain("changed or deleted\n\n- `test/old.test.js`\n\n");
	expect(report).toContain("**passed with changed tests** · Task 1");
	expect(report).toContain("### Audit of the goal: approved\n\n`scripted/scripted-model` found 1 of 1");
	expect(report).toMatch(new RegExp(`- \`scripted/scripted-model\`: [\\d,]+ tokens, \\$${cost.toFixed(4)}$`));
});

test("a report replaces only an earlier report, and names no folder of this machine", async () => {
	const pi = await chat([taskPlan(task("a"), task("b")), write("a.txt"), pauseGoal()], {
		files: { "notes.md": "Mine" },
	});
	pi.model.reply(taskDone(1, { evidence: `Read ${pi.project.cwd}/a.txt` }), pauseGoal());
	await pi.send("/waymark resume");
	await pi.until("paused");

	expect(await notice(pi, "/waymark report notes.md")).toContain("is not a Waymark report");
	expect(pi.project.read("notes.md")).toBe("Mine");
	await notice(pi, "/waymark report out/pr.md");
	pi.project.write("b.txt", "new");
	expect(await notice(pi, "/waymark report out/pr.md")).toBe("Wrote the report to out/pr.md");
	const report = pi.project.read("out/pr.md");
	expect(report).toContain("Evidence: Read ./a.txt");
	expect(report).toContain("## Changed files\n\n- `a.txt` (added)\n- `b.txt` (added)\n\n");
});

test("a program's report keeps the attempt that was rolled back, and its graph the alternatives", async () => {
	const pi = await startPi();
	expect(await notice(pi, "/waymark report")).toContain("No plan has run");
	expect(await notice(pi, "/waymark graph")).toContain("No plan has run");
	const risky = step("a", { requiredTools: ["write"], alternatives: ["Try again."], rollback: true });
	const counts = step("b", { outputs: [{ name: "count", type: "integer" }] });
	pi.model.reply(commit({ steps: [risky, counts] }), write("bad.txt"), blocked("No way."), write("good.txt"), done());
	pi.model.reply(blocked("Stuck."), { ...done(), args: { ...done().args, outputs: { count: 3 } } });
	pi.ui.answer("Save and run", (dialog) => dialog.options.find((option) => option.startsWith("Retry")));
	await pi.send("/dc-plan do it");
	await pi.until("done");

	const report = await notice(pi, "/waymark report");
	expect(report.match(/(?<=\*\*)[^*]+(?=\*\* · Task)/g)).toEqual(["rolled back", "claimed", "claimed"]);
	expect(report).toContain("Output `count`: `3`");
	expect(report).toContain("## The user's decisions\n\n- The user retried a step that had failed: Title b\n\n");
	expect(report).toContain("## Changed files\n\n- `good.txt` (added)\n\n");
	expect(await notice(pi, "/waymark graph")).toContain('t1["• 1. Title a (claimed)"]\n  t1a1["Alternative 1"]');
	expect(await notice(pi, "/waymark graph demo")).toContain('t1["1. Title a"]\n  t1a1["Alternative 1"]');
});

test("print mode gives a saved plan's source, with nothing run and no tool needed", async () => {
	const { print, model } = await childScene(planFile(["no_such_tool"], ["read"]));
	const { code, stdout } = await print(`/waymark graph ${PLANS}/job.dml`);
	expect(stdout).toBe('```mermaid\nflowchart TD\n  t1["1. Part 1"]\n  t2["2. Part 2"]\n  t1 --> t2\n```\n');
	expect([code, model.requests]).toEqual([0, []]);
});
