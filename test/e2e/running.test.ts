import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { startPi } from "../support/in-process.ts";
import {
	blocked,
	commit,
	DEFAULT_TOOLS,
	done,
	finishPart,
	PLANS,
	planFile,
	planSource,
	SKILLS,
	step,
	toolExtension,
} from "../support/plans.ts";
import { call, HANG } from "../support/script.ts";

const olderPlan = readFileSync(new URL("../fixtures/deepclause-style.dml", import.meta.url), "utf8");
const finish = (outputs) => call("finish", { success: true, outputs });

describe("a plan", () => {
	test("is written and then builds a real project, with both executors and a synthesis", async () => {
		const pi = await startPi();
		const steps = [
			step("write", { requiredTools: ["write"] }),
			step("think", { executor: "dml", requiredTools: [] }),
			step("fix", { requiredTools: ["edit", "bash"] }),
		];
		pi.model.reply(
			commit({ steps, finalSynthesis: "Keep it short." }),
			[call("write", { path: "sum.js", content: "console.log(2 - 3);" }), done("Wrote sum.js.")],
			finish({ Step2: "The sign is wrong." }),
			[
				call("edit", { path: "sum.js", edits: [{ oldText: "-", newText: "+" }] }),
				call("bash", { command: "node sum.js" }),
			],
			(request) => done(`It prints ${request.last.trim()}.`),
			finish({ Report: "sum.js adds." }),
		);
		pi.ui.answer("Save", true);
		await pi.send("/dc-plan add two numbers");
		await pi.until("idle");
		await pi.send("/dc-run plans/demo.dml");

		const status = await pi.until("done");
		expect(status).toMatchObject({ kind: "program", answer: "sum.js adds.", error: "" });
		expect(status.tasks).toEqual([
			{ id: 1, subject: "Title write", status: "done", verified: false },
			{ id: 2, subject: "Title fix", status: "done", verified: false },
		]);
		expect(status.cost).toBeCloseTo(pi.session.getSessionStats().cost, 10);
		const [, write, think, fix, , report] = pi.model.requests;
		expect(write.tools).toEqual(["write", "dc_step_report"]);
		expect(think).toMatchObject({ tools: ["finish"], text: expect.stringContaining("Wrote sum.js.") });
		expect(fix.last).toContain("The sign is wrong.");
		expect(report.text).toContain("It prints 5.");
		expect(pi.session.messages.at(-1)).toMatchObject({ customType: "deepclause-result", content: "sum.js adds." });
		expect(pi.activeTools()).toEqual(DEFAULT_TOOLS);
		expect(pi.ui.widget).toBeUndefined();
	});

	test.each([
		["as written", (text) => text],
		["with a BOM, CRLF and no final newline", (text) => `\ufeff${text.trimEnd().replaceAll("\n", "\r\n")}`],
	])("in deepclause-pi's style runs %s", async (_name, save) => {
		const pi = await startPi({ files: { [`${PLANS}/my old_plan.dml`]: save(olderPlan) } });
		pi.model.otherwise = finishPart;
		pi.ui.answer(true);
		await pi.send(String.raw`/dc-run "plans\my old-plan.dml"`);

		const status = await pi.until("done");
		expect(status.answer).toBe("[r1,r2,r3]");
		expect(status.tasks.map(({ subject }) => subject)).toEqual(["Survey the folder", "Write the module", "Try it"]);
		expect(pi.ui.dialogs[0].message).toContain("2. Write the module [pi: read, write, edit]");
	});

	test("that answers from its fallback clause has failed, but a skill has not", async () => {
		const source = 'agent_main :- fail.\nagent_main :- answer("No luck.").';
		const pi = await startPi({ files: { [`${PLANS}/p.dml`]: source, [`${SKILLS}/s.dml`]: source } });
		await pi.send("/dc-run p");
		expect((await pi.until("failed")).error).toBe("No luck.");
		await pi.send("/dc-run s");
		expect((await pi.until("done")).answer).toBe("No luck.");
	});

	test("shows its steps, time and cost while it runs, and in its log afterwards", async () => {
		const pi = await startPi({ files: planFile([], [], []) });
		pi.model.reply(finishPart, HANG);
		await pi.send("/dc-run job --yes");
		await expect.poll(() => pi.model.requests).toHaveLength(2);
		expect(pi.ui.widget).toEqual([
			expect.stringMatching(/^running · 1\/3 · \d+s · \$0\.\d*[1-9]\d* · plans\/job\.dml$/),
			"✓ 1. Part 1 (claimed)",
			"▶ 2. Part 2",
			"○ 3. Part 3",
		]);

		await pi.send("/waymark cancel");
		await pi.until("cancelled");
		await pi.send("/waymark log");
		expect(pi.ui.notices.at(-1)).toMatch(/Started plans\/job.dml with --yes[^]*Task 1 done: r1[^]*Cancelled by you$/);
	});
});

describe("task", () => {
	const explain = {
		[`${SKILLS}/explain.dml`]:
			'agent_main(Topic) :- system("Be brief."), task("Count {Topic}", integer(N)), M is N + 1, answer(M).',
	};

	test("takes one request, with arguments, memory and a typed output", async () => {
		const pi = await startPi({ files: explain });
		pi.model.reply(finish({ N: 41 }));
		await pi.send(`/dc-run explain "Ann's {sheep}"`);
		expect((await pi.until("done")).answer).toBe("42");
		expect(pi.model.requests).toMatchObject([
			{ system: expect.stringContaining("Be brief."), text: "Subtask: Count Ann's {sheep}" },
		]);
	});

	test("sends back plain text and wrong types, and mends what it can", async () => {
		const pi = await startPi({ files: explain });
		pi.model.reply("Seven.", finish({ N: "many" }), finish('{"N": "7"}'));
		await pi.send("/dc-run explain sheep");
		expect((await pi.until("done")).answer).toBe("8");
		expect(pi.model.requests[2].messages.at(-1).isError).toBe(true);
	});

	test.each([
		["declines", call("finish", { success: false }), "cannot do this"],
		["never finishes", "Words.", "no usable result"],
	])("fails its goal when the model %s", async (_name, reply, reason) => {
		const pi = await startPi({ files: explain });
		pi.model.otherwise = () => reply;
		await pi.send("/dc-run explain sheep");
		expect((await pi.until("failed")).error).toContain(reason);
	});

	test.each([
		["isolated", []],
		["turn", ["two", "ok"]],
		["branch", ["one", "ok", "two", "ok"]],
	])("starts from the conversation that --context=%s imports", async (mode, imported) => {
		const pi = await startPi({ files: explain });
		pi.model.reply("ok", "ok", finish({ N: 1 }));
		await pi.session.prompt("one");
		await pi.session.prompt("two");
		await pi.send(`/dc-run explain x --context ${mode}`);
		await pi.until("done");
		expect(pi.model.requests[2].messages.slice(0, -1).map(({ text }) => text)).toEqual(imported);
	});
});

describe("a blocked step", () => {
	async function stuck() {
		const pi = await startPi({ files: planFile(["read"], ["read"]) });
		pi.model.reply(blocked("Which port?"));
		pi.model.otherwise = finishPart;
		await pi.send("/dc-run job --yes");
		expect(await pi.until("paused")).toMatchObject({ pauseReason: "blocked", error: "Which port?" });
		await expect.poll(() => pi.ui.open[0]?.options).toEqual(["Not now", "Retry", "Skip", "Fail"]);
		expect(pi.activeTools()).toEqual(DEFAULT_TOOLS);
		return pi;
	}

	test.each([
		["Retry", "done", { answer: "r1 r2" }],
		["Skip", "done", { answer: "Skipped by the user. r2", tasks: [{ status: "skipped" }, { status: "done" }] }],
		["Fail", "failed", { error: "It failed.\nPart 1: Which port?" }],
	])("goes by the user's choice: %s", async (choice, state, expected) => {
		const pi = await stuck();
		pi.ui.answer(choice);
		expect(await pi.until(state)).toMatchObject(expected);
	});

	test("goes on in the turn that answers it, after a restart too", async () => {
		const pi = await (await stuck()).reopen();
		expect(pi.model.requests).toHaveLength(1);
		await pi.send("Port 80.");
		expect((await pi.until("done")).answer).toBe("r1 r2");
		expect(pi.model.requests[1]).toMatchObject({ last: "Port 80.", tools: ["read", "dc_step_report"] });
	});

	test("stays blocked when the answer leads only to more words", async () => {
		const pi = await stuck();
		pi.model.reply("All right.", "Waiting.", "It is still not done.");
		await pi.session.prompt("Leave it for now.");
		expect(await pi.until("paused")).toMatchObject({
			error: "It is still not done.",
			tasks: [{ status: "blocked" }],
		});
	});

	test("lets the program try an alternative first", async () => {
		const source =
			'agent_main :- ( exec(pi_agent_step("Do part 1."), S) ; exec(pi_agent_step("Do part 2."), S) ), answer(S).';
		const pi = await startPi({ files: { [`${PLANS}/job.dml`]: source } });
		pi.model.reply(blocked("No."), finishPart);
		await pi.send("/dc-run job --yes");
		expect(await pi.until("done")).toMatchObject({
			answer: "r2",
			tasks: [{ status: "blocked" }, { status: "done" }],
		});
		expect(pi.ui.dialogs).toEqual([]);
	});
});

describe("the preflight", () => {
	const stale = `% Tool: {"name":"read","source":"builtin","schema":"000000000000"}\n${planSource(["read"])}`;

	test.each([
		["a missing file", "nope", {}, "no skills/nope.dml or plans/nope.dml"],
		["a path that leaves the library", "plans/../../x.dml", {}, "outside .pi/deepclause"],
		["an absolute path", "/tmp/x.dml", {}, "outside .pi/deepclause"],
		["an open quote", 'job "abc', {}, "never closed"],
		["a syntax error", "job", { [`${PLANS}/job.dml`]: "agent_main :-\n  foo(.\n" }, /plans\/job\.dml:2:\d+/],
		["a missing tool", "job", planFile(["read"], ["reed"]), '"reed" is not installed.*Did you mean read'],
		["an inactive tool", "job", planFile(["grep"]), "Activate it first"],
		["a control tool", "job", planFile(["dc_run"]), "controls plans"],
		[
			"an unknown operation",
			"job",
			{ [`${PLANS}/job.dml`]: "agent_main :- exec(pi_bsh(a), _)." },
			"job.dml:1:15: There is no host operation pi_bsh. Did you mean pi_bash",
		],
		[
			"an unknown step argument",
			"job",
			{ [`${PLANS}/job.dml`]: 'agent_main :- exec(pi_agent_step(instruction: "a", tool: []), _).' },
			"no argument tool",
		],
		["a newer format", "job", { [`${PLANS}/job.dml`]: "% Plan format: 2\nagent_main." }, "newer Waymark"],
		["a file over the limit", "job", { [`${PLANS}/job.dml`]: `% ${"x".repeat(1 << 20)}` }, "limit of 1 MB"],
		[
			"a file that is not UTF-8",
			"job",
			{ [`${PLANS}/job.dml`]: Buffer.from('agent_main :- answer("é").', "latin1") },
			"not UTF-8",
		],
		[
			"a bad setting",
			"job",
			{ ...planFile([]), ".pi/deepclause/config.json": '{"gasLimit": 0}' },
			"config.json: gasLimit",
		],
	])("refuses %s, and starts nothing", async (_name, target, files, reason) => {
		const pi = await startPi({ files });
		await pi.send(`/dc-run ${target} --yes`);
		expect(pi.ui.notices).toEqual([expect.stringMatching(reason)]);
		expect([pi.journal(), pi.activeTools()]).toEqual([[], DEFAULT_TOOLS]);
	});

	test("refuses a link that leads outside the library", async () => {
		const pi = await startPi({ files: planFile([]) });
		writeFileSync(join(pi.project.home, "x.dml"), "agent_main.");
		symlinkSync(join(pi.project.home, "x.dml"), join(pi.project.cwd, PLANS, "link.dml"));
		await pi.send("/dc-run link");
		expect(pi.ui.notices).toEqual([expect.stringContaining("leads outside")]);
	});

	test("needs a model only for a program that uses one", async () => {
		const pi = await startPi({
			noModel: true,
			files: { ...planFile([]), [`${SKILLS}/sum.dml`]: "agent_main :- X is 1 + 2, answer(X)." },
		});
		await pi.send("/dc-run job --yes");
		await pi.send("/dc-plan something");
		expect(pi.ui.notices).toEqual([expect.stringContaining("No model"), expect.stringContaining("No model")]);
		await pi.send("/dc-run sum");
		expect((await pi.until("done")).answer).toBe("3");
	});

	test("refuses a second run, and leaves the first alone", async () => {
		const pi = await startPi({ files: planFile([]) });
		pi.model.reply(HANG);
		await pi.send("/dc-run job --yes");
		await pi.send("/dc-run job --yes");
		await pi.send("/dc-plan more");
		expect(pi.ui.notices).toEqual([
			expect.stringContaining("one plan runs at a time"),
			expect.stringContaining("/waymark cancel"),
		]);
		expect((await pi.status()).state).toBe("running");
	});

	test("can be cancelled", async () => {
		const pi = await startPi({ files: planFile([]) });
		await Promise.all([pi.send("/dc-run job --yes"), pi.send("/dc-cancel")]);
		expect([pi.journal(), pi.ui.notices.at(-1)]).toEqual([[], "plans/job.dml was not run."]);
	});

	test("runs nothing when the user says no", async () => {
		const pi = await startPi({ files: planFile([]) });
		pi.ui.answer(false);
		await pi.send("/dc-run job");
		expect([pi.journal(), pi.ui.notices]).toEqual([[], ["plans/job.dml was not run."]]);
	});

	test("asks about a changed schema even with --yes, and names a missing skill", async () => {
		const pi = await startPi({
			files: { [`${PLANS}/job.dml`]: stale.replace("tools:", 'skills: ["gone"], tools:') },
		});
		pi.model.reply(finishPart);
		pi.ui.answer(true);
		await pi.send("/dc-run job --yes");
		await pi.until("done");
		expect(pi.ui.dialogs[0].message).toMatch(/changed since planning: read\.\nThese skills are not loaded: gone\./);
	});

	test("is repeated for tools that the program only names at run time", async () => {
		const source = 'agent_main :- atom_concat(ba, sh, T), exec(pi_agent_step("Do part 1.", [T]), S), answer(S).';
		const pi = await startPi({ files: { [`${PLANS}/job.dml`]: source } });
		pi.ui.answer(true);
		await pi.send("/dc-run job");
		expect((await pi.until("paused")).pauseReason).toBe("approval");
		await expect
			.poll(() => pi.ui.open)
			.toMatchObject([{ title: expect.stringContaining("bash"), options: ["No", "Yes"] }]);

		pi.model.reply(finishPart);
		pi.ui.answer("Yes");
		expect((await pi.until("done")).answer).toBe("r1");
	});

	test("is repeated on resume, when a tool may have changed or gone", async () => {
		let pi = await startPi({ files: planFile(["ship"]), extensions: [toolExtension("ship")] });
		pi.model.reply(HANG, finishPart);
		await pi.send("/dc-run job --yes");
		await expect.poll(() => pi.model.requests).toHaveLength(1);

		pi = await pi.reopen({ extensions: [] });
		await pi.send("/waymark resume");
		expect(await pi.until("paused")).toMatchObject({
			pauseReason: "drift",
			error: expect.stringContaining("not installed"),
		});

		pi = await pi.reopen({
			extensions: [
				toolExtension("ship", { parameters: { type: "object", properties: { to: { type: "string" } } } }),
			],
		});
		await pi.send("/waymark resume");
		expect((await pi.until("paused")).error).toContain("schema of ship changed");
		await pi.send("/waymark resume --allow-drift");
		expect((await pi.until("done")).answer).toBe("r1");
	});
});

describe("the library", () => {
	test("/dc creates what is missing and overwrites nothing; /dc-list keeps skills and plans apart", async () => {
		const pi = await startPi({ files: { [`${SKILLS}/example.dml`]: "mine" } });
		await pi.send("/dc");
		expect(pi.project.read(`${SKILLS}/example.dml`)).toBe("mine");
		expect(JSON.parse(pi.project.read(".pi/deepclause/config.json"))).toMatchObject({ contextMode: "turn" });
		expect(pi.ui.notices[0]).toMatch(/scripted-model[^]*No plan[^]*\/dc-plan <request>/);
		pi.project.write(".pi/deepclause/config.json", "{}");
		pi.project.write(`${PLANS}/b.dml`, "");
		await pi.send("/dc");
		await pi.send("/dc-list");
		expect(pi.project.read(".pi/deepclause/config.json")).toBe("{}");
		expect(pi.ui.notices.at(-1)).toBe(
			"Skills\n  skills/deep_research.dml\n  skills/example.dml\n  skills/size_workers.dml\nPlans\n  plans/b.dml",
		);
	});

	test.each([
		["dc-run", "jo", ["plans/job.dml"]],
		["dc-run", "job", undefined],
		["dc-run", "job --context=b", ["job --context=branch"]],
		["waymark", "re", ["resume", "retry", "rewind", "report"]],
		["waymark", "resume --allow-d", ["resume --allow-drift"]],
		["dc-plan", "do it --r", ["do it --run"]],
	])("/%s completes %j", async (name, typed, values) => {
		const pi = await startPi({ files: planFile([]) });
		const items = await pi.session.extensionRunner.getCommand(name).getArgumentCompletions(typed);
		expect(items?.map(({ value }) => value)).toEqual(values);
	});
});
