import { expect, test } from "vitest";
import { splitWords } from "../../src/commands/arguments.ts";
import { COMMANDS } from "../../src/commands/usage.ts";
import { startPi } from "../support/in-process.ts";
import { blocked, commit, planFile, SKILLS, step } from "../support/plans.ts";

async function notice(pi, command) {
	await pi.session.prompt(command);
	return pi.ui.notices.at(-1);
}

test("a mistyped command says what was likely meant, and spends nothing", async () => {
	const pi = await startPi();
	const replies = {
		"/waymark stauts": '/waymark does not know "stauts". Did you mean /waymark status?',
		"/waymark resume --yse": '/waymark resume does not take "--yse". Did you mean --yes?',
		"/waymark report a b": '/waymark report does not take "b". Usage: /waymark report [file]',
		"/dc-tool constructor": '/dc-tool does not know "constructor". It takes: enable, disable, status.',
		"/prewalk of": '/prewalk does not know "of". Did you mean /prewalk off?',
		"/dgoal resum": 'Did you mean /dgoal resume? If "resum" is the objective, say it in more than one word.',
	};
	for (const [command, reply] of Object.entries(replies)) expect(await notice(pi, command)).toBe(reply);
	expect(pi.model.requests).toEqual([]);
});

test("/waymark help lists every verb, as --help does", async () => {
	const pi = await startPi();
	const help = await notice(pi, "/waymark help");
	expect(help.match(/(?<=^\/waymark )\w+/gm)).toEqual(Object.keys(COMMANDS.waymark.verbs));
	expect(await notice(pi, "/waymark cancel --help")).toBe(help);
});

test.each([
	["/dc-run echo --allow-bsh", ["--allow-bsh goes to the program as an argument. Did you mean --allow-bash?"]],
	["/dc-run echo -- --allow-bsh", []],
])("%s hands the word to the program", async (command, warnings) => {
	const pi = await startPi({ files: { [`${SKILLS}/echo.dml`]: "agent_main(Word) :- answer(Word)." } });
	await pi.send(command);
	expect(await pi.until("done")).toMatchObject({ answer: "--allow-bsh" });
	expect(pi.ui.notices.filter((text) => text.includes("Did you mean"))).toEqual(warnings);
});

test("plans are completed after a flag and for a graph, and verbs say what they do", async () => {
	const pi = await startPi({ files: planFile([]) });
	const complete = (name, typed) => pi.session.extensionRunner.getCommand(name).getArgumentCompletions(typed);
	expect(await complete("dc-run", "--yes jo")).toEqual([{ value: "--yes plans/job.dml", label: "plans/job.dml" }]);
	expect(await complete("waymark", "graph jo")).toEqual([{ value: "graph plans/job.dml", label: "plans/job.dml" }]);
	expect(await complete("waymark", "graph ")).toBeNull();
	expect(await complete("waymark", "ca")).toEqual([{ value: "cancel", label: "cancel", description: "End the plan" }]);
});

test.each([
	[[], true],
	[[{ name: "count", type: "integer" }], false],
])("a step with the outputs %j is offered for skipping: %s", async (outputs, isOffered) => {
	const pi = await startPi();
	pi.model.reply(commit({ steps: [step("a", { outputs })] }), blocked("No way."));
	pi.ui.answer("Save and run", "Fail");
	await pi.send("/dc-plan do it");
	await pi.until("failed");
	expect(pi.ui.dialogs.at(-1).options.includes("Skip")).toBe(isOffered);
	const status = await notice(pi, "/waymark status");
	expect(status).toContain("/waymark retry");
	expect(status.includes("/waymark skip 1")).toBe(isOffered);
});

test("on Windows the backslashes of a path are kept", () => {
	const share = String.raw`\\server\share\report.md`;
	expect(splitWords(`${share} C:\\out\\ "say \\"hi\\""`, "win32")).toEqual([share, "C:\\out\\", 'say "hi"']);
});
