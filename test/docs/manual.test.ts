import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { splitWords } from "../../src/commands/arguments.ts";
import { COMMANDS } from "../../src/commands/usage.ts";
import { AUDIT_SETTINGS, PREWALK_SETTINGS, WAYMARK_SETTINGS } from "../../src/host/settings.ts";
import { childScene } from "../support/child-scene.ts";
import { startPi } from "../support/in-process.ts";
import { finishPart, planFile } from "../support/plans.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PAGES = globSync(["README.md", "docs/*.md"], { cwd: ROOT });
const read = (page) => readFileSync(join(ROOT, page), "utf8");
const blocks = (page, language) =>
	Array.from(read(page).matchAll(new RegExp(`\`\`\`${language}\n([^]*?)\`\`\``, "g")), ([, text]) => text);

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

test("every command, verb and setting is in the manual", () => {
	const commands = Object.entries(COMMANDS).flatMap(([name, { verbs = {} }]) => [`/${name}`, ...Object.keys(verbs)]);
	const keys = [WAYMARK_SETTINGS, PREWALK_SETTINGS, AUDIT_SETTINGS].flatMap(({ schema }) =>
		Object.keys(schema.properties),
	);
	expect(commands.filter((word) => !read("docs/commands.md").includes(word))).toEqual([]);
	expect(keys.filter((key) => !read("docs/settings.md").includes(`\`${key}\``))).toEqual([]);
});

test("the script for CI runs", async () => {
	const { project, model, start } = await childScene(planFile(["read"]));
	model.reply(finishPart);
	for (const line of blocks("docs/ci.md", "sh")[0].trim().split("\n")) {
		expect(await start(splitWords(line).slice(1)).done, line).toMatchObject({ code: 0 });
	}
	expect(project.read("report.md")).toContain("Part 1");
});

test("the settings for prewalk and the budgets are accepted", async () => {
	const pi = await startPi();
	const settings = blocks("docs/cost.md", "json")[0].replace("provider/cheap-model", "scripted/scripted-cheap");
	pi.project.write(join(pi.project.agentDir, "prewalk.json"), settings);
	for (const line of ["/prewalk", ...blocks("docs/cost.md", "text")[0].match(/^\/waymark budget \S+/gm)])
		await pi.send(line);
	expect(pi.ui.notices).toEqual([
		expect.stringContaining("is armed"),
		...Array(4).fill(expect.stringMatching(/^Budget for/)),
	]);
});
