import { getKeybindings, KeybindingsManager, setKeybindings } from "@earendil-works/pi-tui";
import { describe, expect, onTestFinished, test } from "vitest";
import { startPi } from "../support/in-process.ts";
import {
	blocked,
	DEFAULT_TOOLS,
	defaultToolsAnd,
	done,
	finishPart,
	heldReply,
	planFile,
	toolExtension,
} from "../support/plans.ts";
import { call, HANG } from "../support/script.ts";

const write = (path) => call("write", { path, content: "x" });

async function run(toolLists, replies, options = {}) {
	const pi = await startPi({ ...options, files: { ...planFile(...toolLists), ...options.files } });
	pi.model.reply(...replies);
	await pi.send("/dc-run job --yes");
	return pi;
}

describe("a step's tools", () => {
	test("are exactly its own, and another extension's tool, prompt and approval still apply", async () => {
		let turns = 0;
		const policy = (pi) => {
			pi.on("before_agent_start", (event) => ({ systemPrompt: `${event.systemPrompt}\nTurn ${++turns}.` }));
			pi.on("tool_call", ({ toolName }) =>
				toolName === "bash" ? { block: true, reason: "Denied by policy" } : undefined,
			);
		};
		const replies = [call("ship"), finishPart, call("bash", { command: "touch made" }), ({ last }) => blocked(last)];
		const pi = await run([["ship"], ["bash"]], replies, { extensions: [toolExtension("ship"), policy] });
		pi.ui.answer("Fail");

		expect((await pi.until("failed")).error).toContain("Denied by policy");
		expect(pi.model.requests[1]).toMatchObject({ last: "ship ran", tools: ["ship", "dc_step_report"] });
		expect(pi.model.requests[2].tools.toSorted()).toEqual(["bash", "dc_step_report"]);
		expect(pi.model.requests[2].system).toContain("Turn 2.");
		expect(pi.project.exists("made")).toBe(false);
		expect(pi.activeTools()).toEqual(defaultToolsAnd("ship"));
	});

	test("do not grow by a tool registered in mid-step, which the user keeps afterwards", async () => {
		const ran = [];
		const late = toolExtension("late", { onCall: () => void ran.push("late") });
		const grow = toolExtension("grow", { onCall: (_args, _ctx, pi) => late(pi) });
		const pi = await run([["grow"]], [call("grow"), call("late"), finishPart], { extensions: [grow] });
		await pi.until("done");

		expect(pi.model.requests[2].last).toContain("not among this step's tools");
		expect(ran).toEqual([]);
		expect(pi.activeTools()).toEqual(defaultToolsAnd("grow", "late"));
	});

	test("do not grow through codemode or tool search", async () => {
		const ran = [];
		const secret = toolExtension("secret", { exposure: "deferred", onCall: () => void ran.push("secret") });
		const replies = [
			call("codemode", { code: "return await tools.secret({});" }),
			call("tool_search", { query: "secret" }),
			call("secret"),
			finishPart,
		];
		const settings = { defaultTools: [...DEFAULT_TOOLS, "codemode", "tool_search"] };
		const pi = await run([["codemode", "tool_search"]], replies, { extensions: [secret], settings });
		await pi.until("done");

		expect(pi.model.requests[1].last).toContain("secret is not among this step's tools");
		expect(pi.model.requests[3].last).toContain("secret is not among this step's tools");
		expect(ran).toEqual([]);
	});

	test("are declared once for the whole plan when the context is large, and still enforced", async () => {
		const files = { "big.txt": `${"word ".repeat(20)}\n`.repeat(450) };
		const replies = [call("read", { path: "big.txt" }), finishPart, finishPart, write("made"), finishPart];
		const pi = await run([["read"], ["write"], ["read"]], replies, { files });
		await pi.until("done");

		const [, , second, third, refused] = pi.model.requests;
		expect(second.tools.toSorted()).toEqual(["dc_step_report", "read", "write"]);
		expect(third.tools).toEqual(second.tools);
		expect(refused.last).toContain("write is not among this step's tools");
		expect(pi.project.exists("made")).toBe(false);
	});

	test.each([
		["/waymark pause", "paused"],
		["/dc-cancel", "cancelled"],
	])("come back on %s, which also stops the turn", async (command, state) => {
		const pi = await run([["read"]], [HANG]);
		await expect.poll(() => pi.model.requests).toHaveLength(1);
		expect(pi.activeTools()).toEqual(["dc_step_report", "read"]);
		await pi.send(command);
		await pi.until(state);
		expect(pi.activeTools()).toEqual(DEFAULT_TOOLS);
	});

	test("work when pi's --tools list leaves out the report tool", async () => {
		const pi = await run([["read"]], ["I read it."], { tools: ["read"] });
		expect((await pi.until("done")).answer).toBe("I read it.");
		expect(pi.model.requests[0].last).not.toContain("dc_step_report");
	});
});

describe("a step's end", () => {
	test("is never chat, while its own prompt has not arrived", async () => {
		const swallow = (pi) =>
			pi.on("input", ({ source }) => (source === "extension" ? { action: "handled" } : undefined));
		const pi = await run([[]], [done("guess"), "Hello."], { extensions: [swallow] });
		await expect.poll(async () => (await pi.status()).tasks).toHaveLength(1);
		await pi.session.prompt("hi");
		expect(await pi.until("paused")).toMatchObject({ tasks: [{ status: "in_progress" }] });
	});

	test("costs no request when the report rides with the work, and later calls are blocked", async () => {
		const pi = await run([["write"]], [[write("before"), done(), write("after")]]);
		await pi.until("done");
		expect([pi.project.exists("before"), pi.project.exists("after")]).toEqual([true, false]);
		expect(pi.model.requests).toHaveLength(1);
	});

	test("is refused in a batch whose work failed, but a recovered error fails nothing", async () => {
		const pi = await run(
			[["read", "write"]],
			[[call("read", { path: "nope" }), done("early")], write("made"), done("late")],
		);
		expect((await pi.until("done")).answer).toBe("late");
		expect(pi.model.requests[1].last).toContain("the read call before this one failed");
	});

	test("in plain text earns one reminder, and then counts", async () => {
		const pi = await run([[]], ["First.", "Second."]);
		expect((await pi.until("done")).answer).toBe("Second.");
		expect(pi.model.requests[1].last).toContain("dc_step_report");
	});

	test.each([
		["blank", ""],
		["cut off", { text: "I have fini", cutOff: true }],
	])("is never a reply that is %s", async (_name, reply) => {
		const pi = await run([[]], [reply, reply, reply]);
		expect(await pi.until("paused")).toMatchObject({
			pauseReason: "no_progress",
			tasks: [{ status: "in_progress" }],
		});
	});
});

describe("the user", () => {
	test("is answered in mid-step, and the answer never completes the step", async () => {
		const held = heldReply();
		const pi = await run([[]], ["Plain.", held, "Because it is simpler.", done("real")]);
		await held.asked;
		await pi.send("Why that way?");
		held.release("Still working.");

		expect((await pi.until("done")).answer).toBe("real");
		expect(pi.model.requests[2].last).toBe("Why that way?");
		expect(pi.model.requests[3].last).toContain("go on with the step");
	});

	test("who is talking is not interrupted by the next step", async () => {
		const [report, chat] = [heldReply(), heldReply()];
		const pi = await run([["read"], []], [report, chat, finishPart]);
		await report.asked;
		await pi.send("How is it going?");
		report.release(done("r1"));
		await chat.asked;
		await expect.poll(async () => (await pi.status()).outputs).toHaveLength(2);
		expect((await pi.status()).tasks).toHaveLength(1);

		chat.release("Fine.");
		expect((await pi.until("done")).answer).toBe("r1 r2");
	});

	test("pauses with Esc; a message then is ordinary chat, and costs the plan nothing", async () => {
		const pi = await run([["read"]], [HANG, "Hello.", finishPart]);
		await expect.poll(() => pi.model.requests).toHaveLength(1);
		await pi.session.abort();
		const paused = await pi.until("paused");
		expect(paused.pauseReason).toBe("user");
		await expect
			.poll(() => pi.ui.notices.at(-1))
			.toMatch(/paused by you at step 1, "Part 1" \(\d+s · .*\)\nContinue with \/waymark resume/);

		await pi.session.prompt("Hi");
		expect(pi.model.requests[1].tools.toSorted()).toEqual(DEFAULT_TOOLS);
		expect(await pi.status()).toEqual(paused);
		await pi.send("/waymark resume");
		await pi.until("done");
		expect(pi.model.requests[2].last).toContain("was interrupted");
	});

	test("can resume in the same breath as pausing", async () => {
		const pi = await run([[]], [HANG, finishPart]);
		await expect.poll(() => pi.model.requests).toHaveLength(1);
		await Promise.all([pi.send("/waymark pause"), pi.send("/waymark resume")]);
		expect((await pi.until("done")).answer).toBe("r1");
	});

	test("sees a pause when another extension swallows the step's prompt", async () => {
		const swallow = (pi) =>
			pi.on("input", ({ source }) => (source === "extension" ? { action: "handled" } : undefined));
		const pi = await run([["read"]], [], { extensions: [swallow] });
		expect((await pi.until("paused")).error).toContain("started no turn");
		expect(pi.activeTools()).toEqual(DEFAULT_TOOLS);
	});
});

describe("a key pressed while a plan waits", () => {
	const ESC = "\x1b";
	const CTRL_Q = "\x11";

	/** Gives a plan that waits out an outage, after `prepare`, and the terminal's side of `onTerminalInput`. */
	async function waiting(interruptKey, prepare = async (_pi, _ui) => {}) {
		const usual = getKeybindings();
		onTestFinished(() => setKeybindings(usual));
		setKeybindings(new KeybindingsManager({ "app.interrupt": { defaultKeys: interruptKey } }));
		const pi = await startPi({ files: planFile([]) });
		const ui = pi.session.extensionRunner.getUIContext();
		let press;
		ui.onTerminalInput = (listener) => {
			press = listener;
		};
		await prepare(pi, ui);
		pi.model.reply({ status: 503, error: "Down" });
		await pi.send("/dc-run job --yes");
		await expect.poll(() => pi.session.isIdle && pi.ui.widget?.at(-1)).toContain("Next try");
		return { pi, ui, press };
	}

	test("pauses it if it is the one that the user has bound to interrupting", async () => {
		const { pi, press } = await waiting("ctrl+q");
		press(ESC);
		expect((await pi.status()).state).toBe("running");
		press(CTRL_Q);
		expect((await pi.status()).pauseReason).toBe("user");
	});

	test("belongs to another extension's dialog, also if Waymark first loaded during one", async () => {
		const { pi, ui, press } = await waiting("escape", async (pi, ui) => {
			const answered = ui.confirm("First?", "");
			await pi.status();
			pi.ui.answer(true);
			await answered;
		});
		const answered = ui.confirm("Second?", "");
		await pi.status();
		press(ESC);
		pi.ui.answer(undefined);
		await answered;
		expect((await pi.status()).state).toBe("running");
		press(ESC);
		expect((await pi.status()).pauseReason).toBe("user");
	});
});

describe("a provider error", () => {
	test("that is a rate limit is waited out until its reset time", async () => {
		const pi = await run([[]], [{ status: 429, error: "Slow down. Try again in 1s" }, finishPart]);
		await expect.poll(() => pi.ui.widget?.at(-1)).toMatch(/Next try at .*Slow down/);
		expect((await pi.until("done")).answer).toBe("r1");
	});

	test("that is a server fault is waited out, and the wait can be cancelled", async () => {
		const pi = await run([[]], [{ status: 503, error: "Down" }]);
		await expect.poll(() => pi.ui.widget?.at(-1)).toContain("Next try");
		await pi.send("/waymark cancel");
		await pi.until("cancelled");
		expect(pi.model.requests).toHaveLength(1);
	});

	test.each([
		[401, 1],
		[400, 5],
	])("with status %i pauses after %i", async (status, requests) => {
		const pi = await run(
			[[]],
			Array.from({ length: requests }, () => ({ status, error: "No" })),
		);
		expect((await pi.until("paused")).pauseReason).toBe("model_error");
		expect(pi.model.requests).toHaveLength(requests);

		pi.model.reply(finishPart);
		await pi.send("/waymark resume");
		await pi.until("done");
	});
});
