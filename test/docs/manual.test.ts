import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { splitWords } from "../../src/commands/arguments.ts";
import { COMMANDS } from "../../src/commands/usage.ts";
import { DEFAULT_DML_CONFIG } from "../../src/dml/config.ts";
import { AUDIT_SETTINGS, PREWALK_SETTINGS, WAYMARK_SETTINGS } from "../../src/host/settings.ts";
import { demoModel } from "../demo/model.ts";
import { childScene } from "../support/child-scene.ts";
import { approveProposal, proposal, write } from "../support/goals.ts";
import { startPi } from "../support/in-process.ts";
import { runJob } from "../support/plan-scenes.ts";
import { done, finishPart, heldReply, planFile, SKILLS } from "../support/plans.ts";
import { call } from "../support/script.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PAGES = globSync(["README.md", "docs/*.md"], { cwd: ROOT });
const read = (page) => readFileSync(join(ROOT, page), "utf8");
const blocks = (page, language) =>
	Array.from(read(page).matchAll(new RegExp(`\`\`\`${language}\n([^]*?)\`\`\``, "g")), ([, text]) => text);
/** A block's commands, without the remarks beside them. */
const commandsIn = (block) => block.match(/^\/\S+( \S+)*/gm);
const withScriptedModels = (text) =>
	text
		.replace("provider/cheap-model", "scripted/scripted-cheap")
		.replace("provider/strong-model", "scripted/scripted-model");
const flagNames = ({ flags = [] }) => flags.map((flag) => flag.split("=")[0]);
const finish = (outputs) => call("finish", { success: true, outputs });

test.each(PAGES)("every link and path in %s leads somewhere", (page) => {
	const anchors = (target) =>
		Array.from(read(target).matchAll(/^#+ (.*)/gm), ([, title]) =>
			title
				.toLowerCase()
				.replace(/[^\w -]/g, "")
				.replaceAll(" ", "-"),
		);
	const links = Array.from(read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)).filter(([, path, anchor]) => {
		const target = path ? join(dirname(page), path) : page;
		return !existsSync(join(ROOT, target)) || (anchor && !anchors(target).includes(anchor));
	});
	const paths = Array.from(read(page).matchAll(/`((?:src|machines|test)\/[\w./-]*)`/g)).filter(
		([, path]) => !existsSync(join(ROOT, path)),
	);
	expect([...links, ...paths].map(([found]) => found)).toEqual([]);
});

test("every command, verb, flag and setting is in the manual", () => {
	const commands = Object.entries(COMMANDS).flatMap(([name, { flags, verbs = {} }]) => [
		`/${name}`,
		...Object.keys(verbs),
		...[{ flags }, ...Object.values(verbs)].flatMap(flagNames),
	]);
	const files = [WAYMARK_SETTINGS, PREWALK_SETTINGS, AUDIT_SETTINGS].map(({ schema }) => schema.properties);
	const keys = [...files, DEFAULT_DML_CONFIG].flatMap(Object.keys);
	expect(commands.filter((word) => !read("docs/commands.md").includes(word))).toEqual([]);
	expect(keys.filter((key) => !read("docs/settings.md").includes(`\`${key}\``))).toEqual([]);
});

test("every command, verb, flag and npm script that the manual mentions exists", () => {
	const text = PAGES.map(read).join("\n");
	const mentions = Array.from(text.matchAll(/`\/(waymark|prewalk|dgoal|dc(?!-apply)[\w-]*)([^`]*)`/g));
	const unknown = mentions.filter(([, name, rest]) => {
		if (!COMMANDS[name]) return true;
		const { flags, verbs } = COMMANDS[name];
		const verb = verbs && /^ (\w+)/.exec(rest)?.[1];
		const usage = verb ? verbs[verb] : { flags };
		return !usage || rest.match(/--[\w-]+/g)?.some((flag) => !flagNames(usage).includes(flag));
	});
	const { scripts } = JSON.parse(read("package.json"));
	const unscripted = Array.from(text.matchAll(/npm run ([\w:]+)/g)).filter(([, name]) => !scripts[name]);
	expect([...unknown, ...unscripted].map(([found]) => found)).toEqual([]);
});

test("the first plan runs, and its dialog and widget are as pictured", async () => {
	const [readme, guide] = ["README.md", "docs/plans.md"].map((page) => blocks(page, "text").join(""));
	const [plan, run] = commandsIn(readme);
	expect(commandsIn(guide)).toEqual([plan, run]);
	const pi = await startPi();
	const caught = heldReply();
	pi.model.reply((request) => {
		const draft = structuredClone(demoModel(request));
		draft.args.steps[0].checks = ["node --check slugify.mjs"];
		return draft;
	});
	pi.model.otherwise = (request) => (request.last.includes("# fail 1") ? caught() : demoModel(request));
	pi.ui.answer("Save", true);
	await pi.send(plan);
	await pi.until("idle");
	await pi.send("/waymark budget 1");
	await pi.send(run);
	await caught.asked;

	const steady = (text) => text.replace(/\d+s · \$[\d.]+/, "").replaceAll(/^ +/gm, "");
	expect(guide).toContain(pi.ui.dialogs[0].title);
	expect(steady(readme)).toContain(steady(pi.ui.widget.join("\n")));
	caught.release(demoModel(pi.model.requests.at(-1)));
	await pi.until("done");
});

test("the goal is planned", async () => {
	const pi = await startPi();
	pi.model.reply(proposal("phase"), approveProposal());
	await pi.send(commandsIn(blocks("docs/goals.md", "text")[0])[0]);
	await expect.poll(() => pi.ui.open[0]?.options).toContain("Start");
});

test("each rewind leaves the files as it says", async () => {
	const pi = await runJob(planFile(["read"], ["write"]), [done(), [write("second"), done()]]);
	await pi.until("done");
	const seen = [];
	for (const line of commandsIn(blocks("docs/checks.md", "text")[0])) {
		pi.ui.answer(true);
		await pi.send(line);
		seen.push(pi.project.exists("second"));
	}
	expect([seen, pi.ui.dialogs.length]).toEqual([[false, true, true], 3]);
});

test("the DML programs run", async () => {
	const [risks, greeting, ...untested] = blocks("docs/dml.md", "prolog");
	const [, path, command] = /Saved as `(.*)`, this runs with `(.*)`/.exec(read("docs/dml.md"));
	const pi = await startPi({ files: { [path]: risks, [`${SKILLS}/greet.dml`]: greeting } });
	pi.model.reply(finish({ Risks: ["Lost rows"] }), done("Noted."));
	pi.ui.answer(true);
	await pi.send(command);
	expect((await pi.until("done")).answer).toBe("Noted.");
	expect(pi.model.requests.map(({ last }) => last)).toEqual([
		expect.stringContaining("risks of the migration"),
		expect.stringContaining("Lost rows"),
	]);

	pi.model.reply(call("shout", { Text: "hello" }), ({ last }) => finish({ Greeting: JSON.parse(last) }));
	await pi.send("/dc-run greet");
	expect([(await pi.until("done")).answer, untested]).toEqual(["HELLO", []]);
});

test("the script for CI runs", async () => {
	const { project, model, start } = await childScene(planFile(["read"]));
	model.reply(finishPart);
	for (const line of blocks("docs/ci.md", "sh")[0].trim().split("\n")) {
		expect(await start(splitWords(line).slice(1)).done, line).toMatchObject({ code: 0 });
	}
	expect(project.read("report.md")).toContain("Part 1");
});

test("the settings apply, and the budgets are accepted", async () => {
	const pi = await startPi();
	const examples = ["docs/cost.md", "docs/settings.md"]
		.flatMap((page) => blocks(page, "json"))
		.map(withScriptedModels);
	const names = ["prewalk.json", "waymark.json", "pi-dgoal.json"];
	for (const [at, text] of examples.entries()) pi.project.write(join(pi.project.agentDir, names[at]), text);
	for (const line of ["/waymark config", "/prewalk", ...commandsIn(blocks("docs/cost.md", "text")[0])])
		await pi.send(line);

	const [config, ...notices] = pi.ui.notices;
	for (const key of examples.flatMap((text) => Object.keys(JSON.parse(text)))) {
		expect(config).toMatch(new RegExp(`^  ${key}: .* \\((?!default).*\\)$`, "m"));
	}
	expect(config).not.toContain("must be");
	expect(notices).toEqual([
		expect.stringContaining("is armed"),
		...Array(4).fill(expect.stringMatching(/^Budget for/)),
	]);
});
