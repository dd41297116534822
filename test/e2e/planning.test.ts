import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { startPi } from "../support/in-process.ts";
import { commit, DEFAULT_TOOLS, defaultToolsAnd, done, PLANS, step, toolExtension } from "../support/plans.ts";
import { call, HANG } from "../support/script.ts";

const SKILL = { ".pi/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Keeps code tidy\n---\nBe tidy.\n" };

async function drafted(options = {}, spec = {}, command = "/dc-plan make a demo") {
	const pi = await startPi(options);
	pi.model.reply(commit(spec));
	await pi.send(command);
	await expect.poll(() => pi.ui.open).toHaveLength(1);
	return pi;
}

async function answer(pi, ...choices) {
	pi.ui.answer(...choices);
	return pi.until("idle");
}

describe("the planner's turn", () => {
	test("sees the live environment", async () => {
		const addsToPrompt = (pi) =>
			pi.on("before_agent_start", (event) => ({ systemPrompt: `${event.systemPrompt}\nBe kind.` }));
		const files = { ...SKILL, "AGENTS.md": "Use tabs.", [`${PLANS}/older.dml`]: "agent_main." };
		const pi = await drafted(
			{ files, extensions: [addsToPrompt, toolExtension("deploy")] },
			{},
			'/dc-plan fix Ann\'s "big" bug',
		);
		const [{ system, last, tools }] = pi.model.requests;

		for (const text of ["Be kind.", "Use tabs.", "Keeps code tidy"]) expect(system).toContain(text);
		expect(last).toContain('Plan this: fix Ann\'s "big" bug');
		expect(last).toContain("which steps may use: read, bash, edit, write, deploy\n");
		expect(last).toMatch(/Inactive tools.*\n(- .*\n)*- grep: /);
		for (const text of ["skills: tidy", "scripted/scripted-model", "plans/older.dml"]) expect(last).toContain(text);
		expect(last).toMatch(/Prolog[^]*DML helpers[^]*narrow active pi tool[^]*skill[^]*the shell/);
		expect(tools).toContain("dc_plan_commit");
		expect(pi.activeTools()).toEqual(defaultToolsAnd("deploy"));
	});

	test("can read, but cannot edit or write", async () => {
		const pi = await startPi({ files: { "a.txt": "old" } });
		const edit = call("edit", { path: "a.txt", edits: [{ oldText: "old", newText: "new" }] });
		pi.model.reply([call("read", { path: "a.txt" }), edit, call("write", { path: "b.txt", content: "b" })], commit());
		await pi.send("/dc-plan go");
		await answer(pi, "Discard");

		const results = pi.model.requests[1].messages.slice(-3).map(({ text }) => text);
		expect(results).toEqual([
			"old",
			expect.stringContaining("blocked while planning"),
			expect.stringContaining("blocked while planning"),
		]);
		expect([pi.project.read("a.txt"), pi.project.exists("b.txt")]).toEqual(["old", false]);
	});

	test.each([
		["branch", true],
		["turn", false],
	])("with --context=%s, sees earlier talk: %s", async (mode, sees) => {
		const pi = await startPi();
		pi.model.reply("Noted.", commit(), "Yes.");
		await pi.session.prompt("The password is swordfish.");
		await pi.send(`/dc-plan go --context=${mode}`);
		await answer(pi, "Discard");
		await pi.session.prompt("Remember it?");

		expect(pi.model.requests[1].text.includes("swordfish")).toBe(sees);
		expect(pi.model.requests[2].text).toContain("swordfish");
		expect(pi.model.requests[2].tools.toSorted()).toEqual(DEFAULT_TOOLS);
	});

	test("sees a compaction's summary, and only its own side of a fork", async () => {
		const pi = await startPi();
		pi.model.otherwise = () => "Summary: the owl is blue.";
		await pi.session.prompt("first");
		await pi.session.prompt("second");
		await pi.session.compact();
		await pi.session.prompt("the abandoned idea");
		await pi.runtime.fork(pi.session.getUserMessagesForForking().at(-1).entryId);
		pi.model.reply(commit());
		await pi.send("/dc-plan go");
		await answer(pi, "Discard");

		expect(pi.model.requests.at(-1).text).toContain("the owl is blue");
		expect(pi.model.requests.at(-1).text).not.toContain("abandoned idea");
	});

	test("is reminded twice, and then given up on", async () => {
		const pi = await startPi();
		pi.model.reply("Here is my plan: 1, 2.", "Really, `a?.b ? c : d`.", "I insist.");
		await pi.send("/dc-plan go");

		expect((await pi.until("failed")).error).toContain("without committing");
		expect(pi.model.requests.map(({ last }) => last.includes("No plan has been committed"))).toEqual([
			false,
			true,
			true,
		]);
		expect(pi.activeTools()).toEqual(DEFAULT_TOOLS);
	});

	test("may ask questions, across a restart too, without using up reminders", async () => {
		let pi = await startPi();
		pi.model.reply(
			"Which database?",
			"And:\n1. Which **port?**\nLet me know.",
			"Tests too？",
			"Hm.",
			"Well.",
			commit(),
		);
		await pi.send("/dc-plan go");
		for (const reply of ["Postgres", "5432", "Yes"]) {
			await expect.poll(() => pi.ui.widget?.[0]).toContain("waits for your answer");
			await pi.session.waitForIdle();
			if (reply === "5432") pi = await pi.reopen();
			await pi.session.prompt(reply);
		}
		await answer(pi, "Save");

		expect(pi.model.requests.slice(1, 4).map(({ last }) => last)).toEqual(["Postgres", "5432", "Yes"]);
		expect(pi.project.exists(`${PLANS}/demo.dml`)).toBe(true);
	});

	test("waits out a rate limit", async () => {
		const pi = await startPi();
		pi.model.reply({ status: 429, error: "Try again in 1s" }, commit());
		await pi.send("/dc-plan go");
		await answer(pi, "Save");
		expect(pi.project.exists(`${PLANS}/demo.dml`)).toBe(true);
	});

	test("pauses on Esc, and goes on when resumed", async () => {
		const pi = await startPi();
		pi.model.reply(HANG, commit());
		await pi.send("/dc-plan go");
		await expect.poll(() => pi.model.requests).toHaveLength(1);
		await pi.session.abort();
		expect(await pi.until("paused")).toMatchObject({ pauseReason: "user" });
		expect(pi.activeTools()).toEqual(DEFAULT_TOOLS);

		await pi.send("/waymark resume");
		await answer(pi, "Save");
		expect(pi.project.exists(`${PLANS}/demo.dml`)).toBe(true);
	});
});

describe("dc_plan_commit", () => {
	test.each([
		[
			"an unknown tool",
			{ steps: [step("a", { requiredTools: ["nope"] })] },
			/"nope" is not installed[^]*only these tools: read, bash/,
		],
		["an inactive tool", { steps: [step("a", { requiredTools: ["grep"] })] }, /"grep" is installed but not active/],
		[
			"a control tool",
			{ steps: [step("a", { requiredTools: ["dc_run", "dc_plan_commit"] })] },
			/"dc_run" controls[^]*"dc_plan_commit" controls/,
		],
		["tools on a dml step", { steps: [step("a", { executor: "dml" })] }, /"dml" step has no tools/],
		["an unknown skill", { steps: [step("a", { relevantSkills: ["x"] })] }, /No skill "x"/],
		[
			"a blank field and a repeated id",
			{ steps: [step("a", { instruction: " " }), step("a")] },
			/instruction is blank[^]*same id/,
		],
		["an unknown executor", { steps: [step("a", { executor: "shell" })] }, /executor/],
		["no steps", { steps: [] }, /at least one/],
		["too many steps", { steps: Array.from({ length: 201 }, (_, id) => step(`${id}`)) }, /limit is 200/],
		["raw DML", { source: "agent_main :- halt." }, /source/],
		["a path for a name", { slug: "../../evil" }, /is a path/],
	])("refuses %s, and the model can try again", async (_name, spec, reason) => {
		const pi = await startPi();
		pi.model.reply(commit(spec), commit());
		await pi.send("/dc-plan go");
		await answer(pi, "Save");

		expect(pi.model.requests[1].messages.at(-1)).toMatchObject({
			isError: true,
			text: expect.stringMatching(reason),
		});
		expect(readdirSync(join(pi.project.cwd, PLANS))).toEqual(["demo.dml"]);
	});

	test("mends sloppy arguments", async () => {
		const steps = JSON.stringify([step("a", { requiredTools: '["read"]', relevantSkills: null, checks: [] })]);
		const pi = await drafted({}, { steps, slug: "My First-Plan.dml", finalSynthesis: "", assumptions: null });
		await answer(pi, "Save");
		expect(pi.project.read(`${PLANS}/my_first_plan.dml`)).toContain('tools: ["read"]');
	});
});

describe("the preview", () => {
	test("shows the steps with five choices, and Save writes the metadata", async () => {
		const steps = [
			step("a", { requiredTools: ["read", "bash"], relevantSkills: ["tidy"] }),
			step("b", { executor: "dml", requiredTools: [] }),
		];
		const pi = await drafted({ files: SKILL }, { steps }, "/dc-plan --name=my-job make a demo");
		expect(pi.ui.open[0]).toMatchObject({
			title: "Plan: Demo plan\n1. Title a [pi: read, bash; skills: tidy]\n2. Title b [dml: no tools]",
			options: ["Save", "Save and run", "Revise", "Edit", "Discard"],
		});
		expect(pi.project.exists(`${PLANS}/my_job.dml`)).toBe(false);

		await answer(pi, "Save");
		const source = pi.project.read(`${PLANS}/my_job.dml`);
		expect(source).toMatch(/^% Plan format: 1\n% Created: \d{4}-.*\n% Planned with: scripted\/scripted-model\n/m);
		expect(source).toMatch(/^% Tool: {"name":"bash","source":"builtin","schema":"[0-9a-f]{12}"}$/m);
		expect(source).toContain("% Skills: tidy");
		await expect.poll(() => pi.ui.notices.at(-1)).toContain("/dc-run plans/my_job.dml");
	});

	test("Save and run asks no second time, and the bill includes the planning", async () => {
		const pi = await drafted();
		const planning = (await pi.status()).cost;
		pi.model.reply(done("It works."));
		pi.ui.answer("Save and run");

		const status = await pi.until("done");
		expect(status.answer).toBe("1. Title a: It works.");
		expect(pi.ui.dialogs).toHaveLength(1);
		expect(planning).toBeGreaterThan(0);
		expect(status.cost).toBeCloseTo(pi.session.getSessionStats().cost, 10);
	});

	test("Revise sends feedback to the planner", async () => {
		const pi = await drafted();
		pi.model.reply(commit({ title: "Better plan" }));
		await answer(pi, "Revise", "Add tests", "Save");

		expect(pi.model.requests[1].last).toContain("Add tests");
		expect(pi.project.read(`${PLANS}/demo.dml`)).toContain("Better plan");
	});

	test("Edit validates again, and keeps text that does not load", async () => {
		const pi = await drafted();
		const breakIt = ({ prefill }) => prefill.replace('["read"]', '["bash"').replace("Title a", "Mine");
		await answer(pi, "Edit", breakIt, ({ prefill }) => prefill.replace('["bash"', '["bash"]'), "Save");

		expect(pi.ui.dialogs[2].title).toMatch(/plans\/demo\.dml:\d+:\d+/);
		expect(pi.ui.dialogs[3].title).toContain("1. Mine [pi: bash]");
		expect(pi.project.read(`${PLANS}/demo.dml`)).toContain('tools: ["bash"]');
	});

	test("Esc keeps the draft; a resume, a reload and a restart each ask again", async () => {
		const pi = await drafted();
		pi.ui.answer(undefined);
		await expect.poll(() => pi.ui.notices.at(-1)).toContain("/waymark resume");
		await pi.send("/waymark resume");
		await expect.poll(() => pi.ui.dialogs).toHaveLength(2);
		await pi.session.reload();
		await expect.poll(() => pi.ui.dialogs).toHaveLength(3);
		expect(pi.ui.open).toHaveLength(1);

		const reopened = await pi.reopen();
		await answer(reopened, "Save");
		expect(pi.project.exists(`${PLANS}/demo.dml`)).toBe(true);
		expect(pi.model.requests).toHaveLength(1);
	});

	test("asks on going back to a draft in /tree, though --yes once ran it", async () => {
		const pi = await startPi();
		pi.model.reply(commit(), done());
		await pi.send("/dc-plan go --run --yes");
		await pi.until("done");
		const result = pi.session.sessionManager
			.getBranch()
			.find((entry) => entry.message?.toolName === "dc_plan_commit");
		await pi.session.navigateTree(result.id);
		await expect.poll(() => pi.ui.open).toHaveLength(1);
		expect(pi.model.requests).toHaveLength(2);
	});

	test("comes back with the same draft if the planner makes no revision", async () => {
		const pi = await drafted();
		pi.model.reply("It is fine.", "Truly.", "No change.");
		await answer(pi, "Revise", "Anything to add", "Save");
		expect(pi.project.exists(`${PLANS}/demo.dml`)).toBe(true);
	});

	test("cancelling closes it and saves nothing", async () => {
		const pi = await drafted();
		await pi.send("/dc-cancel");
		await pi.until("idle");
		expect(pi.ui.open).toEqual([]);
		expect(readdirSync(join(pi.project.cwd, PLANS))).toEqual([]);
	});
});

describe("saving", () => {
	test("never overwrites a plan, or shadows one that differs by a hyphen", async () => {
		const pi = await drafted(
			{ files: { [`${PLANS}/a-b.dml`]: "one", [`${PLANS}/a_b_2.dml`]: "two" } },
			{ slug: "a_b" },
		);
		await answer(pi, "Save");
		expect([pi.project.read(`${PLANS}/a-b.dml`), pi.project.read(`${PLANS}/a_b_2.dml`)]).toEqual(["one", "two"]);
		expect(pi.project.read(`${PLANS}/a_b_3.dml`)).toContain("agent_main");
	});

	test("does not write through a link that has the plan's name", async () => {
		const pi = await drafted();
		symlinkSync(join(pi.project.home, "target"), join(pi.project.cwd, PLANS, "demo.dml"));
		await answer(pi, "Save");
		expect(readdirSync(pi.project.home)).not.toContain("target");
		expect(pi.project.exists(`${PLANS}/demo_2.dml`)).toBe(true);
	});

	test("refuses a plans folder that links elsewhere, before any request", async () => {
		const pi = await startPi();
		mkdirSync(join(pi.project.cwd, ".pi/deepclause"), { recursive: true });
		symlinkSync(pi.project.home, join(pi.project.cwd, PLANS));
		await pi.send("/dc-plan go");
		expect(pi.ui.notices).toEqual([expect.stringContaining("plans is a link")]);
	});

	test.each([
		["/dc-plan", "Say what to plan"],
		["/dc-plan go --name=../x", "is a path"],
		["/dc-plan go --context=isolated", "branch, turn"],
	])("%s is refused", async (command, reason) => {
		const pi = await startPi();
		await pi.send(command);
		expect(pi.ui.notices).toEqual([expect.stringContaining(reason)]);
		expect(pi.journal()).toEqual([]);
	});

	test("a flag that the request only mentions grants nothing", async () => {
		const pi = await drafted({}, {}, "/dc-plan add a --yes flag and a --run flag to the CLI");
		expect(pi.model.requests[0].last).toContain("add a --yes flag and a --run flag to the CLI");
		expect(pi.ui.open[0].options[0]).toBe("Save");
	});
});
