import { join } from "node:path";
import { getExamplesPath } from "@earendil-works/pi-coding-agent";
import { describe, expect, test, vi } from "vitest";
import { WAYMARK } from "../support/child.ts";
import { childScene } from "../support/child-scene.ts";
import { chat } from "../support/goal-scenes.ts";
import { goalDone, pauseGoal, resultsIn, task, taskDone, taskPlan, write } from "../support/goals.ts";
import { startPi } from "../support/in-process.ts";
import { planAndRun, runJob } from "../support/plan-scenes.ts";
import {
	commit,
	DEFAULT_TOOLS,
	defaultToolsAnd,
	done,
	finishPart,
	part,
	planFile,
	programFile,
	step,
} from "../support/plans.ts";
import { call, HANG } from "../support/script.ts";

const example = (name) => join(getExamplesPath(), "extensions", name);
const beside = (name) => ({ settings: { extensions: [example(name)] } });
const bash = (command) => call("bash", { command });
const lastResult = (pi) => resultsIn(pi.model.requests.at(-1)).at(-1).text;
const models = ({ model }) =>
	model.requests.map((request) => (request.model === "scripted-cheap" ? "c" : "S")).join("");

async function armed(options) {
	const pi = await startPi(options);
	pi.project.write(join(pi.project.agentDir, "prewalk.json"), '{"target": {"model": "scripted/scripted-cheap"}}');
	await pi.send("/prewalk");
	return pi;
}

describe("pi's permission gate", () => {
	const options = { ...beside("permission-gate.ts"), files: { "build/old": "" } };
	const CLEAN = "rm -rf build";

	test("is asked about a step's command, and not about a check that the user approved", async () => {
		const plan = commit({ steps: [step("a", { requiredTools: ["bash"], checks: [CLEAN] })] });
		const pi = await planAndRun(plan, [bash(CLEAN), done()], options);
		pi.ui.answer("No");
		expect((await pi.until("done")).tasks).toMatchObject([{ verified: true }]);
		expect(lastResult(pi)).toContain("Blocked by user");
		expect(pi.ui.dialogs.filter(({ title }) => title.includes("Dangerous"))).toHaveLength(1);
		expect(pi.project.exists("build")).toBe(false);
	});

	test("decides whether the model's own check runs", async () => {
		const pi = await startPi(options);
		const allow = () => (pi.project.exists("build") ? "Yes" : "The refused check ran");
		pi.ui.answer("No", allow);
		pi.model.reply(taskPlan(task("a", { checks: [CLEAN] })), taskDone(1), taskDone(1), goalDone(), "Done.");
		await pi.session.prompt("Clean up.");
		expect(pi.model.requests[2].last).toContain("Blocked by user");
		expect(await pi.status()).toMatchObject({ state: "done", tasks: [{ passed: true, verified: false }] });
		expect(pi.project.exists("build")).toBe(false);
	});
});

describe("pi's todo list", () => {
	const add = call("todo", { action: "add", text: "Paint" });

	test("opens prewalk's gate", async () => {
		const pi = await armed(beside("todo.ts"));
		pi.model.reply(write("early"), add, write("a"), "Done.");
		await pi.session.prompt("Paint it.");
		expect(models(pi)).toBe("SSSc");
	});

	test("serves only the steps that name it, and keeps its items through a plan and a restart", async () => {
		const replies = [add, finishPart, finishPart];
		const first = await runJob(planFile(["todo"], ["read"]), replies, beside("todo.ts"));
		await first.until("done");
		expect(first.model.requests.map(({ tools }) => tools.includes("todo"))).toEqual([true, true, false]);
		const pi = await first.reopen();
		pi.model.reply(call("todo", { action: "list" }), "One.");
		await pi.session.prompt("What is left?");
		expect(lastResult(pi)).toBe("[ ] #1: Paint");
		expect(pi.activeTools()).toEqual(defaultToolsAnd("todo"));
	});
});

describe("pi's plan mode", () => {
	const options = beside("plan-mode/index.ts");

	async function inPlanMode(files) {
		const pi = await startPi({ ...options, files });
		await pi.send("/plan");
		return pi;
	}

	test("lets a plan read but not write, and is still in force afterwards", async () => {
		const pi = await inPlanMode(planFile(["write"]));
		const readOnly = pi.activeTools();
		await pi.send("/dc-run job --yes");
		expect(pi.ui.notices.at(-1)).toContain('"write" is installed but not active');

		pi.model.reply(commit(), done());
		await pi.send("/dc-plan look --run --yes");
		await pi.until("done");
		expect(pi.activeTools()).toEqual(readOnly);
		await pi.send("/plan");
		expect(pi.activeTools()).toEqual(DEFAULT_TOOLS);
	});

	test("blocks a Task Plan's check that would write", async () => {
		const pi = await inPlanMode();
		pi.model.reply(taskPlan(task("a", { checks: ["touch ran"] })), taskDone(1), pauseGoal());
		await pi.session.prompt("Look around.");
		expect(pi.model.requests[2].last).toContain("Plan mode: command blocked");
		expect(pi.project.exists("ran")).toBe(false);
	});

	test("entered in a pause, holds up a step that writes until it is left", async () => {
		const pi = await runJob(planFile(["write"]), [HANG, [write("a"), done()]], options);
		await expect.poll(() => pi.model.requests).toHaveLength(1);
		await pi.send("/waymark pause");
		await pi.until("paused");
		await pi.send("/plan");
		await pi.send("/waymark resume");
		await expect.poll(() => pi.ui.notices.at(-1)).toContain('"write" is installed but not active');
		await pi.until("paused");

		await pi.send("/plan");
		await pi.send("/waymark resume");
		await pi.until("done");
		expect(pi.project.exists("a")).toBe(true);
	});

	test("left while the planner waits for an answer, does not take the planner's tool", async () => {
		const pi = await inPlanMode();
		pi.model.reply("May I write?", commit({ steps: [step("a", { requiredTools: ["write"] })] }), done());
		await pi.send("/dc-plan go --run --yes");
		await expect.poll(() => pi.model.requests).toHaveLength(1);
		await pi.session.waitForIdle();
		await pi.send("/plan");
		await pi.send("Yes.");
		await pi.until("done");
		expect(pi.activeTools()).toEqual(DEFAULT_TOOLS);
	});
});

test("pi's subagent does a step's work in a child that has Waymark too", async () => {
	const { project, model, print } = await childScene(
		programFile(`${part(1, 'tools: [subagent], checks: ["cat a"]', "Summary")}, answer(Summary)`),
	);
	project.write(join(project.agentDir, "agents/worker.md"), "---\nname: worker\ndescription: Works\n---\nWork.");
	model.reply(
		call("subagent", { agent: "worker", task: "Make a" }),
		[taskPlan(task("a")), write("a"), taskDone(1), goalDone()],
		"The child made it.",
		({ last }) => done(last),
	);
	const settings = { extensions: [example("subagent/index.ts"), WAYMARK] };
	expect(await print("/dc-run job --yes", { bare: true, settings })).toMatchObject({
		code: 0,
		stdout: "The child made it.\n",
		stderr: expect.stringContaining("1 verified"),
	});
});

describe("codemode", () => {
	const options = { settings: { defaultTools: [...DEFAULT_TOOLS, "codemode"] } };
	const script = (code) => call("codemode", { code });
	const WRITE = 'await tools.write({ path: "a", content: "x" });';

	test("does a step's work, which hands over and is verified", async () => {
		const files = programFile(`${part(1, 'tools: [codemode, write], checks: ["cat a"]')}, answer("ok")`);
		const pi = await armed({ ...options, files });
		pi.model.reply(script(WRITE), done());
		await pi.send("/dc-run job --yes");
		expect((await pi.until("done")).tasks).toMatchObject([{ verified: true }]);
		expect(models(pi)).toBe("Sc");
	});

	test("cannot write while planning", async () => {
		const pi = await planAndRun(script(WRITE), [commit(), done()], options);
		await pi.until("done");
		expect(pi.model.requests[1].last).toContain("write is blocked while planning");
		expect(pi.project.exists("a")).toBe(false);
	});

	test("cannot claim a task", async () => {
		const claim = script('await tools.plan_update({ target: "task", id: 1, status: "done", evidence: "Trust me" });');
		const pi = await chat([taskPlan(task("a")), claim, pauseGoal()], options);
		expect(resultsIn(pi.model.requests[2])).toMatchObject([{ isError: true }]);
		expect((await pi.status()).tasks[0].status).not.toBe("done");
	});
});

describe("a virtual model, which declares no limits,", () => {
	const routerTo = (id) => (pi) =>
		pi.registerVirtualModel({
			provider: "router",
			id: "auto",
			name: "Auto",
			route: (_request, ctx) => ({ model: ctx.modelRegistry.find("scripted", id), thinkingLevel: "off" }),
		});
	const say = (pi, ...replies) => {
		pi.model.reply(...replies);
		return pi.session.prompt("Go.");
	};
	const handOver = async (pi, target, content) => {
		pi.project.write(join(pi.project.agentDir, "prewalk.json"), JSON.stringify({ target: { model: target } }));
		await pi.send("/prewalk");
		await say(pi, taskPlan(task("a")), [write("a", content), taskDone(1), goalDone()], "Done.");
	};
	async function onRouter(options = {}) {
		const pi = await startPi({ ...options, extensions: [routerTo("scripted-model")] });
		await pi.session.setModel(pi.session.modelRuntime.getModel("router", "auto"));
		return pi;
	}

	test("can be handed the work", async () => {
		const pi = await startPi({ extensions: [routerTo("scripted-cheap")] });
		await handOver(pi, "router/auto");
		expect([models(pi), pi.session.model.id]).toEqual(["SSc", "auto"]);
	});

	test("keeps work that its target has no room for", async () => {
		const pi = await onRouter({ cheapWindow: 3000 });
		await handOver(pi, "scripted/scripted-cheap", "x".repeat(20_000));
		expect(models(pi)).toBe("SSS");
	});

	test("is selected again in /tree, and not the model that answered for it", async () => {
		const pi = await onRouter();
		await say(pi, "Hello.");
		const before = pi.session.sessionManager.getLeafId();
		await handOver(pi, "scripted/scripted-cheap");
		expect(pi.session.model.id).toBe("scripted-cheap");
		await pi.session.navigateTree(before);
		expect(pi.session.model.id).toBe("auto");
	});

	test("gives a program's task the output limit of its configuration", async () => {
		const pi = await onRouter({ files: programFile('task("Think."), answer("ok")') });
		const stream = vi.spyOn(pi.session.modelRuntime, "streamSimple");
		pi.model.reply(call("finish", { success: true, outputs: { Summary: "Thought." } }));
		await pi.send("/dc-run job --yes");
		await pi.until("done");
		expect(stream.mock.lastCall).toMatchObject([{ id: "scripted-model" }, {}, { maxTokens: 16_384 }]);
	});
});

describe("a --tools list", () => {
	test.each(["/dc-plan go", "/dgoal go"])(
		"without the planner's tool refuses %s, and spends nothing",
		async (command) => {
			const pi = await startPi({ tools: ["read", "write"] });
			await pi.send(command);
			expect(pi.ui.notices.at(-1)).toContain("--tools");
			expect([(await pi.status()).state, pi.model.requests]).toEqual(["idle", []]);
		},
	);

	test("without bash still runs approved checks, and is never widened", async () => {
		const tools = ["dc_plan_commit", "dc_step_report", "write"];
		const plan = commit({ steps: [step("a", { requiredTools: ["write"], checks: ["cat a"] })] });
		const pi = await planAndRun(plan, [done(), [write("a"), done()]], { tools });
		expect((await pi.until("done")).tasks).toMatchObject([{ verified: true }]);
		expect(new Set(pi.model.requests.flatMap((request) => request.tools))).toEqual(new Set(tools));
	});

	test("without bash runs none of the model's own checks", async () => {
		const replies = [taskPlan(task("a", { checks: ["touch ran"] })), taskDone(1), pauseGoal()];
		const pi = await chat(replies, { tools: ["read", "task_plan", "plan_update"] });
		expect(pi.model.requests[2].last).toMatch(/could not run[^]*--allow-bash/);
		expect(pi.project.exists("ran")).toBe(false);
	});
});
