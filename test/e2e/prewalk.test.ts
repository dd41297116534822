import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { childScene } from "../support/child-scene.ts";
import {
	approveProposal,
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
import { commit, done, step, toolExtension } from "../support/plans.ts";
import { call } from "../support/script.ts";

const TARGET = { target: { model: "scripted/scripted-cheap" } };
const NUDGE = "work out the whole plan";
const ls = call("bash", { command: "ls" });
const todo = toolExtension("todo");

/** A letter for each request: S for the strong model, and c for the cheap one. */
const models = ({ model }, from = 0) =>
	model.requests
		.slice(from)
		.map((request) => (request.model === "scripted-cheap" ? "c" : "S"))
		.join("");
const configure = ({ project }, settings) =>
	project.write(join(project.agentDir, "prewalk.json"), JSON.stringify(settings));
const choose = (pi, id) => pi.session.setModel(pi.session.modelRuntime.getModel("scripted", id));

async function armed(options) {
	const pi = await startPi(options);
	configure(pi, TARGET);
	await pi.send("/prewalk");
	return pi;
}

async function say(pi, ...replies) {
	pi.model.reply(...replies);
	await pi.session.prompt("Please do it.");
}

async function handedOver(options = {}) {
	const pi = await armed({ extensions: [todo], ...options });
	await say(pi, [call("todo"), write("a")], "Done.");
	return pi;
}

describe("the handoff", () => {
	test("comes at the first edit through the gate, failed or not, and the executor never sees the nudge", async () => {
		const pi = await armed({ extensions: [todo] });
		const settings = readFileSync(join(pi.project.agentDir, "settings.json"), "utf8");
		await say(
			pi,
			write("early"),
			["The plan.", call("todo")],
			call("edit", { path: "missing", edits: [] }),
			ls,
			"Done.",
		);
		expect(models(pi)).toBe("SSScc");
		expect(pi.model.requests.map(({ text }) => text.includes(NUDGE))).toEqual([true, true, true, false, false]);
		expect(pi.model.requests[3].text).toMatch(/The plan\.[^]*other places that need the same change/);
		expect(readFileSync(join(pi.project.agentDir, "settings.json"), "utf8")).toBe(settings);
	});

	test("needs no list if no tool can make one, and counts an edit through codemode", async () => {
		const pi = await armed({ tools: ["read", "write", "codemode"] });
		await say(pi, call("codemode", { code: 'await tools.write({ path: "a", content: "x" })' }), "Done.");
		expect([models(pi), pi.project.exists("a")]).toEqual(["Sc", true]);
	});

	test("follows a command that changes source, and not one that changes a lockfile", async () => {
		const pi = await armed();
		const bash = (command) => call("bash", { command });
		await say(
			pi,
			taskPlan(task("a")),
			bash("touch package-lock.json"),
			bash("echo x > a.js"),
			[taskDone(1), goalDone()],
			"Done.",
		);
		expect(models(pi)).toBe("SSScc");
	});

	test("a turn with no tool call gets one push, and a turn with one allows another", async () => {
		const pi = await armed();
		await say(pi, "Thinking.", ls, "More.", "That is all.");
		expect(pi.model.requests.map(({ last }) => last.includes("If changes remain"))).toEqual([
			false,
			true,
			false,
			true,
		]);
	});

	test("off removes the nudge and keeps the model, and no summary ever holds it", async () => {
		const pi = await armed();
		await say(pi, ls, "Hm.", "Hm.");
		pi.model.otherwise = "Summary.";
		await pi.session.compact();
		await pi.send("/prewalk off");
		await say(pi, [taskPlan(task("a")), write("a")], pauseGoal());
		expect(pi.model.requests.slice(3).some(({ text }) => text.includes(NUDGE))).toBe(false);
		expect(models(pi)).not.toContain("c");
	});

	test("the nudge outlasts a compaction", async () => {
		const pi = await armed();
		await say(pi, ls, "Hm.", "Hm.");
		pi.model.otherwise = "Summary.";
		await pi.session.compact();
		await say(pi);
		expect(pi.model.requests.at(-1).text).toContain(NUDGE);
	});

	test("stays on the planner, and says why, if the target is unusable or too small", async () => {
		const pi = await startPi({ extensions: [todo], cheapWindow: 3000 });
		for (const [model, reason] of [
			["other/x", "with credentials"],
			["scripted/scripted-model", "nothing to hand over"],
		]) {
			configure(pi, { target: { model } });
			await pi.send("/prewalk");
			expect(pi.ui.notices.at(-1)).toContain(reason);
		}
		configure(pi, TARGET);
		await pi.send("/prewalk");
		await say(pi, [call("todo"), write("a", "x".repeat(20_000))], "Done.");
		expect([models(pi), pi.ui.notices.at(-1)]).toEqual(["SS", expect.stringContaining("does not fit")]);
		expect(pi.model.requests[1].text).not.toMatch(/planning is over|work out the whole/);
	});
});

describe("the room that a handoff needs", () => {
	const reserving = (model) => ({
		settings: {
			compaction: { enabled: true, modelOverrides: { [`scripted/${model}`]: { reserveTokens: 195_000 } } },
		},
	});

	test("leaves out what pi reserves for the target in its settings", async () => {
		const pi = await armed({ extensions: [todo], ...reserving("scripted-cheap") });
		await say(pi, [call("todo"), write("a", "x".repeat(40_000))], "Done.");
		expect([models(pi), pi.ui.notices.at(-1)]).toEqual(["SS", expect.stringContaining("has room for 5000")]);
	});

	test("is not affected by what pi reserves for another model", async () => {
		const pi = await armed({ extensions: [todo], cheapWindow: 100_000, ...reserving("other") });
		await say(pi, [call("todo"), write("a", "x".repeat(40_000))], "Done.");
		expect(models(pi)).toBe("Sc");
	});
});

describe("the model", () => {
	test("follows the branch through a reload, /tree and a fork, and restart goes back to the default", async () => {
		const pi = await handedOver();
		const { sessionManager } = pi.session;
		const end = sessionManager.getLeafId();
		const prompt = sessionManager.getBranch().findLast(({ message }) => message?.role === "user").id;
		const seen = [];
		for (const move of [
			() => pi.session.reload(),
			() => pi.session.navigateTree(prompt),
			() => pi.session.navigateTree(end),
			() => pi.runtime.fork(end, { position: "at" }),
			() => pi.send("/prewalk restart"),
		]) {
			await move();
			seen.push(pi.session.model.id.replace("scripted-", ""));
		}
		expect(seen).toEqual(["cheap", "model", "cheap", "cheap", "model"]);
	});

	test.each(["status", "off"])("that the user chose after /prewalk %s wins, also on /tree", async (verb) => {
		const pi = await handedOver();
		const end = pi.session.sessionManager.getLeafId();
		await pi.send(`/prewalk ${verb}`);
		await choose(pi, "scripted-model");
		await say(pi, write("b"), "Done.");
		await pi.session.navigateTree(end);
		await say(pi, "Hello.");
		expect(models(pi)).toBe("ScSSS");
	});

	test("of the planner comes back on /new", async () => {
		const pi = await startPi({ extensions: [todo], settings: { defaultModel: "scripted-cheap" } });
		await choose(pi, "scripted-model");
		configure(pi, TARGET);
		await pi.send("/prewalk");
		await say(pi, [call("todo"), write("a")], "Done.");
		await pi.runtime.newSession();
		await say(pi, "Hello.");
		expect(models(pi)).toBe("ScS");
	});
});

describe("settings and flags", () => {
	test("enabled arms a new session after one turn, and not a resumed one", async () => {
		const first = await startPi();
		await say(first, "Hi.");
		configure(first, { enabled: true, ...TARGET });
		const pi = await first.reopen();
		await say(pi, ls, "Hi.");
		await pi.runtime.newSession();
		await say(pi, ls, [taskPlan(task("a")), write("a")], pauseGoal());
		expect(models(pi)).toBe("SSSSSc");
		expect(pi.model.requests.findIndex(({ text }) => text.includes(NUDGE))).toBe(4);
	});

	test("they are read again at each input, and a project's target needs a yes", async () => {
		const pi = await startPi({
			files: { ".pi/prewalk.json": `\uFEFF${JSON.stringify({ enabled: true, ...TARGET })}\r\n` },
		});
		pi.ui.answer("Yes");
		await say(pi, "A.");
		expect(pi.ui.dialogs).toMatchObject([{ options: ["No", "Yes"] }]);
		pi.project.write(".pi/prewalk.json", '{"enabled": false}');
		await say(pi, [taskPlan(task("a")), write("a")], pauseGoal());
		expect(models(pi)).toBe("SSS");
		pi.project.write(".pi/prewalk.json", '{"target": "cheap"}');
		await pi.send("/prewalk status");
		expect(pi.ui.notices.at(-1)).toMatch(/Prewalk is off[^]*prewalk.json: target must be/);
	});

	test("a push does not cost a script its answer", async () => {
		const { model, start } = await childScene();
		model.reply(ls, "Four.", "Nothing remains.");
		const { stdout } = await start(["--prewalk-into", "scripted/scripted-cheap", "-p", "2+2?"]).done;
		expect(stdout).toBe("Four.\nNothing remains.\n");
	});

	test("--prewalk-into hands over in print mode, and mistakes on the command line run nothing", async () => {
		const scene = await childScene();
		const run = (...args) => scene.start(["-p", ...args]).done;
		const [swallowed, both] = await Promise.all([run("--prewalk", "fix it"), run("go", "--prewalk", "--no-prewalk")]);
		expect(swallowed).toMatchObject({
			code: 1,
			stderr: expect.stringContaining('took the prompt "fix it" for the value of --prewalk'),
		});
		expect(both).toMatchObject({ code: 1, stderr: expect.stringContaining("cannot go with") });
		scene.model.reply(ls, [taskPlan(task("a")), write("a")], [taskDone(1), goalDone()], "Done.");
		expect(await run("--prewalk-into", "scripted/scripted-cheap", "go")).toMatchObject({
			code: 0,
			stdout: "Done.\n",
		});
		expect(models(scene)).toBe("SScc");
	});
});

describe("with a plan", () => {
	const steps = ["a", "b"].map((id) => step(id, { requiredTools: ["write"], checks: [`cat ${id}`] }));

	test("the planner plans with no nudge, takes a failing step back once, and starts the next plan", async () => {
		const pi = await armed();
		pi.model.reply(
			call("bash", { command: "touch x.js" }),
			commit({ steps }),
			write("x"),
			done(),
			done(),
			[write("a"), done()],
			[write("b"), done()],
		);
		pi.ui.answer("Save and run");
		await pi.send("/dc-plan go --run");
		const { costByModel, cost } = await pi.until("done");
		expect(models(pi)).toBe("SSSccSc");
		expect(pi.model.requests.some(({ text }) => text.includes(NUDGE))).toBe(false);
		expect(pi.model.requests[5].last).toMatch(/is stuck[^]*The check failed: cat a/);
		expect(Object.values(costByModel).reduce((sum, { dollars }) => sum + dollars, 0)).toBeCloseTo(cost);
		expect(pi.ui.notices.at(-1)).toMatch(/scripted-model \$.* · scripted-cheap \$/);

		pi.model.reply("Which file?");
		await pi.send("/dc-plan more");
		await expect.poll(() => models(pi, 7)).toBe("S");
	});

	test("reviews and audits are the planner's, and so is the repair after a rejection", async () => {
		const pi = await armed();
		pi.model.reply(
			proposal("phase"),
			approveProposal(),
			write("a"),
			[taskDone(1), phaseDone(1), goalCheck()],
			verdict(false),
		);
		pi.model.reply([write("b"), goalCheck()], verdict(true), goalDone(), "Done.");
		pi.ui.answer("Start");
		await pi.send("/dgoal go");
		await pi.until("done");
		expect(models(pi)).toBe("SSScSSScc");
	});

	test.each([
		["stops", ["Hm.", "Hm.", "Hm."], "cccS"],
		["loops", Array(7).fill(ls), "cccccccS"],
	])(
		"an executor that %s loses the task before the breaker trips, also after a restart",
		async (_name, stalls, expected) => {
			const first = await armed();
			await say(first, [taskPlan(task("a"), task("b")), write("a")], ...stalls, pauseGoal());
			expect(models(first, 1)).toBe(expected);
			expect(first.model.requests.at(-1).text).toContain("is stuck");
			const pi = await first.reopen();
			await say(pi, taskDone(1), [taskDone(2), goalDone()], "Done.");
			expect(models(pi, 1)).toBe(`${expected}Scc`);
		},
	);
});
