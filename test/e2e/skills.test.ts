import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { resultsIn } from "../support/goals.ts";
import { startPi } from "../support/in-process.ts";
import { SKILLS } from "../support/plans.ts";
import { call, HANG } from "../support/script.ts";

const finish = (outputs) => call("finish", { success: true, outputs });

async function runSkill(source, { flags = "", replies = [], answers = [], files, before } = {}) {
	const pi = await startPi({ files: { [`${SKILLS}/s.dml`]: source, ...files } });
	before?.(pi.project);
	pi.model.reply(...replies);
	pi.ui.answer(...answers);
	await pi.send(`/dc-run s ${flags}`);
	return pi;
}

async function answerOf(source, options) {
	return (await (await runSkill(source, options)).until("done")).answer;
}

describe("a task with tools", () => {
	const source = `
		tool(shout(Text, Loud), "Upper-case a text") :- string_upper(Text, Loud).
		tool(ponder(Topic, Idea)) :- task("Think about {Topic}", Idea).
		agent_main :- log("starting"), task("Go", Result), answer(Result).`;

	test("runs them under their source names, nests, and counts in pi's usage", async () => {
		const replies = [
			[call("shout", { text: "hi" }), call("ponder", { Topic: 7 }), finish({ Result: "early" })],
			finish({ Idea: "luck" }),
			finish({ Result: "ok" }),
		];
		const pi = await runSkill(source, { replies, flags: "--verbose" });
		const status = await pi.until("done");

		const [first, nested, last] = pi.model.requests;
		expect([first.tools, nested.tools, nested.text]).toEqual([
			["finish", "shout", "ponder"],
			["finish", "shout"],
			"Subtask: Think about 7",
		]);
		expect(resultsIn(last).map(({ text }) => text)).toEqual([
			'"HI"',
			'"luck"',
			expect.stringContaining("Not recorded"),
		]);
		expect(status).toMatchObject({ answer: "ok", cost: expect.closeTo(pi.session.getSessionStats().cost, 10) });
		expect(pi.ui.notices).toEqual(expect.arrayContaining(["starting", '[1] tool shout ["hi"]']));
	});

	test.each([
		["the same turn four times", () => call("shout", { Text: "a" }), "same calls 4 times", 4],
		["no end", ({ messages }) => call("shout", { Text: `${messages.length}` }), "in 50 turns", 50],
		["only bad calls", () => call("shout", {}), "needs all of: Text", 4],
	])("fails on %s", async (_name, reply, reason, requests) => {
		const pi = await runSkill(source, { replies: Array.from({ length: requests }, () => reply) });
		expect((await pi.until("failed")).error).toContain(reason);
	});

	test("streams into the widget, retries after a provider error, and can be cancelled", async () => {
		const pi = await startPi({ files: { [`${SKILLS}/s.dml`]: source } });
		const shown = [];
		Object.defineProperty(pi.ui, "widget", {
			set: (lines) => {
				shown.push(...(lines ?? []));
			},
		});
		pi.model.reply({ status: 429, error: "Try again in 1s" }, "Hm", HANG);
		await pi.send("/dc-run s");
		await expect.poll(() => pi.model.requests).toHaveLength(3);
		await pi.send("/dc-cancel");
		await pi.until("cancelled");
		expect(shown).toContain("Hm");
	});
});

test("a program with protected files and no pi step is judged from its own start", async () => {
	const source = (goal) => `% Protect: kept\nagent_main :- ${goal}, answer(ok).`;
	const options = { flags: "--allow-writes", files: { kept: "" } };
	expect(await answerOf(source("true"), options)).toBe("ok");
	const pi = await runSkill(source('write_file("kept", "x")'), options);
	expect((await pi.until("paused")).error).toContain("Protected files were changed: kept");
});

describe("a typed output", () => {
	const source = 'agent_main :- task("Go", Text, integer(N), list(boolean(L)), object(O)), answer([Text, N, L, O.k]).';
	const good = { Text: 7, N: "3", L: '[true, "false"]', O: { k: 1 } };

	test.each([
		[{ Text: null }, { N: null }, { N: 3.7 }],
		[{ N: "12345678901234567891" }, { L: [null] }, { O: [] }],
	])("that would lose its meaning goes back to the model: %j %j %j", async (...faults) => {
		const pi = await runSkill(source, {
			replies: [...faults.map((fault) => finish({ ...good, ...fault })), finish(good)],
		});
		expect((await pi.until("done")).answer).toBe("[7,3,[true,false],1]");
		expect(pi.model.requests.slice(1).map(({ last }) => last.includes("missing or wrong"))).toEqual([
			true,
			true,
			true,
		]);
	});

	test("is not taken from a refusal, however that is spelt", async () => {
		const pi = await runSkill(source, { replies: [call("finish", { success: "False", outputs: good })] });
		expect((await pi.until("failed")).error).toContain("cannot do this");
	});
});

describe("pi_bash", () => {
	test("asks for each call, in both forms; declining fails the goal, and a non-zero exit does not", async () => {
		const source = `agent_main :-
			exec(pi_bash("echo out; echo err >&2; exit 3"), A),
			exec(pi_bash("printf", ["%s|", "$HOME; x", 2]), B),
			( exec(pi_bash(command: "touch no"), _) -> C = ran ; C = refused ),
			answer([A.stdout, A.exitCode, A.args, A.killed, A.host, B.stdout, C]).`;
		const pi = await runSkill(source, { answers: ["Yes", "Yes", "No"] });
		expect((await pi.until("done")).answer).toBe("[out\n,3,null,false,pi.exec,$HOME; x|2|,refused]");
		expect(pi.ui.dialogs[1]).toMatchObject({
			title: expect.stringContaining('printf "%s|" "$HOME; x" 2'),
			options: ["No", "Yes"],
		});
		expect(pi.ui.notices).toContain("pi_bash failed: The user declined: touch no");
		expect(pi.project.exists("no")).toBe(false);
	});

	test("bounds its output, and survives a program that is not there", async () => {
		const source = `agent_main :- exec(pi_bash("head", ["-c", "3000000", "big"]), A), exec(pi_bash("no-such-program", []), B),
			sub_string(A.stdout, _, _, _, "limit of 1 MB"), answer(B.exitCode).`;
		expect(await answerOf(source, { flags: "--allow-bash", files: { big: "x".repeat(3_000_000) } })).toBe("127");
	});

	test("ends its whole process tree on a pause, and is not repeated without asking", async () => {
		const source =
			'agent_main :- ( exec(pi_bash("echo x >> began; (sleep 1; touch late) & wait"), _) -> answer(ran) ; answer(dropped) ).';
		const pi = await runSkill(source, { flags: "--allow-bash" });
		await expect.poll(() => pi.project.exists("began")).toBe(true);
		await pi.send("/waymark pause");
		await sleep(1300);
		expect(pi.project.exists("late")).toBe(false);

		pi.ui.answer("No");
		await pi.send("/waymark resume");
		expect((await pi.until("done")).answer).toBe("dropped");
		expect([pi.ui.dialogs[0].title, pi.project.read("began")]).toEqual([
			expect.stringContaining("interrupted"),
			"x\n",
		]);
	});
});

test("the other operations, input, and an operation from another host", async () => {
	const source = `agent_main :-
		exec(pi_workspace_list("d"), L), \\+ exec(pi_workspace_list("/etc"), _), \\+ exec(pi_workspace_list(".."), _), \\+ exec(pi_workspace_list(dir: "d"), _),
		exec(ask_user("Name?"), A), exec(ask_user(prompt: "Age?"), B), input("Town?", T), \\+ exec(web_search(x), _),
		answer([L.entries, A.user_response, B.error, T]).`;
	const pi = await runSkill(source, { files: { "d/b": "", "d/.a": "" }, answers: ["Ann", undefined, "Rome"] });
	expect((await pi.until("done")).answer).toBe("[[.a,b],Ann,The user cancelled the question.,Rome]");
	expect(pi.ui.notices.join()).toMatch(/s\.dml:3:\d+: There is no host operation web_search/);
});

describe("files", () => {
	test("are read freely; the first write asks, once", async () => {
		const source = `agent_main :- read_file("/in.txt", T), write_file("out/a.txt", T), append_file("out/a.txt", "!"),
			write_file("gone", ""), delete_file("gone"), directory_files("out", L), answer(L).`;
		const pi = await runSkill(source, { files: { "in.txt": "é" }, answers: ["Yes"] });
		expect((await pi.until("done")).answer).toBe("[a.txt]");
		expect([pi.project.read("out/a.txt"), pi.project.exists("gone"), pi.ui.dialogs.length]).toEqual(["é!", false, 1]);
	});

	test("are not written if the user declines", async () => {
		const pi = await runSkill('agent_main :- write_file("a", "x").', { answers: ["No"] });
		expect((await pi.until("failed")).error).toContain("declined");
		expect(pi.project.exists("a")).toBe(false);
	});

	test("stay inside the workspace and out of .git and pi's settings, links included", async () => {
		const writes = [
			"../x",
			"away/x",
			"dangling",
			".git/hooks/x",
			"sub/.GIT/x",
			"hooks/x",
			".pi/settings.json",
			".pi/deepclause/config.json",
			".pi/deepclause/notes.txt",
		];
		const source = `
			tried(Goal, Outcome) :- catch((Goal, Outcome = ok), error(permission_error(_, _, _), _), Outcome = no).
			agent_main :- findall(O, (member(P, ${JSON.stringify(writes)}), tried(write_file(P, "x"), O)), Os),
				tried(read_file("away/secret", _), R), answer([R|Os]).`;
		const before = ({ cwd, home }) => {
			writeFileSync(join(home, "secret"), "");
			symlinkSync(home, join(cwd, "away"));
			symlinkSync(join(home, "new"), join(cwd, "dangling"));
			symlinkSync(".git/hooks", join(cwd, "hooks"));
		};
		expect(await answerOf(source, { flags: "--allow-writes", files: { ".git/hooks/a": "" }, before })).toBe(
			"[no,no,no,no,no,no,no,no,no,ok]",
		);
	});

	test("that were consulted are in the journal, so a resume does not need them", async () => {
		const source = ':- consult("lib/greet.dml").\nagent_main :- task("Name", N), greet(N).';
		const files = {
			"lib/greet.dml": '\ufeffgreet(N) :-\r\n  answer("Héllo {N}").',
			".pi/deepclause/config.json": '\ufeff{"maxTokens": 99, "verbose": "yes"}\r\n',
		};
		const pi = await runSkill(source, { files, replies: [HANG, finish({ N: "Ann" })] });
		await expect.poll(() => pi.model.requests).toHaveLength(1);
		await pi.send("/waymark pause");
		rmSync(join(pi.project.cwd, "lib"), { recursive: true });
		await pi.send("/waymark resume");
		expect((await pi.until("done")).answer).toBe("Héllo Ann");
	});
});

test("pi stays responsive during an endless loop, and cancel ends it", async () => {
	const files = { ".pi/deepclause/config.json": '{"gasLimit": 1000000000}' };
	const pi = await runSkill("loop :- loop.\nagent_main :- output(looping), catch(loop, _, true).", { files });
	await expect.poll(async () => (await pi.status()).outputs).toEqual(["looping"]);
	await pi.send("/dc-cancel");
	await pi.until("cancelled");
});

describe("dc_run", () => {
	const files = {
		[`${SKILLS}/sum.dml`]: "agent_main(A) :- number_string(N, A), M is N + 1, answer(M).",
		[`${SKILLS}/plain.dml`]: 'agent_main :- exec(pi_agent_step("Do it"), _).',
		[`${SKILLS}/sly.dml`]:
			"agent_main :- atom_concat(pi_agent, '_step', Op), Call =.. [Op, \"Do it\"], catch(exec(Call, _), _, true).",
		[`${SKILLS}/wordy.dml`]: 'agent_main :- answer("pi_agent_step( is only text here").',
		".pi/deepclause/config.json": '{"modelToolEnabled": true, "gasLimit": 5000}',
	};

	test("is off until the user enables it, whatever the project says, and then stays on", async () => {
		let pi = await startPi({ files });
		await pi.send("/dc-tool status");
		expect([pi.activeTools().includes("dc_run"), pi.ui.notices]).toEqual([
			false,
			[expect.stringContaining("confirm with /dc-tool enable")],
		]);
		await pi.send("/dc-tool enable");
		pi = await pi.reopen();
		expect(pi.activeTools()).toContain("dc_run");

		await pi.send("/dc-tool disable");
		expect(pi.activeTools()).not.toContain("dc_run");
		expect(JSON.parse(pi.project.read(".pi/deepclause/config.json"))).toMatchObject({
			modelToolEnabled: false,
			gasLimit: 5000,
		});
	});

	test("gives the model a skill's answer, and refuses a pi step however it is reached", async () => {
		const pi = await startPi({ files });
		await pi.send("/dc-tool enable");
		const run = (skill, args) => call("dc_run", { skill, args });
		pi.model.reply([run("sum", ["41"]), run("plain"), run("sly"), run("wordy"), run("nope")], "Done.");
		await pi.session.prompt("Use the skills");

		const refused = expect.stringContaining("interactive_plan_requires_user_run");
		expect(resultsIn(pi.model.requests[1]).map(({ text }) => text)).toEqual([
			"42",
			refused,
			refused,
			"pi_agent_step( is only text here",
			expect.stringContaining("skills/sum.dml"),
		]);
	});

	test("ends with the turn on Esc", async () => {
		const pi = await startPi({ files: { [`${SKILLS}/slow.dml`]: 'agent_main :- task("Think").' } });
		await pi.send("/dc-tool enable");
		pi.model.reply(call("dc_run", { skill: "slow" }), HANG);
		await pi.send("Go");
		await expect.poll(() => pi.model.requests).toHaveLength(2);
		await pi.session.abort();
		await pi.until("cancelled");
	});
});
