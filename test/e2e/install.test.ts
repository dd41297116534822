import { execFileSync } from "node:child_process";
import { globSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { basename, join, sep } from "node:path";
import { expect, test } from "vitest";
import { childScene } from "../support/child-scene.ts";
import { write } from "../support/goals.ts";
import { CHECKOUT, install, pack, serveWorkingTree } from "../support/packaging.ts";
import { commit, done, step } from "../support/plans.ts";

// With a cold npm cache, the dependencies have to be downloaded.
const SLOW = { timeout: 180_000 };
const FILES = { "check.sh": "test -f made.txt && ! command -v pi" };

const filesUnder = (root, pattern) => globSync(pattern, { cwd: root }).map((path) => path.replaceAll(sep, "/"));

/** A PATH with these programs alone. The one that tests inherit leads to this checkout's pi. */
function pathWith({ home }, ...programs) {
	const folder = join(home, "bin");
	mkdirSync(folder);
	for (const name of programs) {
		symlinkSync(execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim(), join(folder, name));
	}
	return folder;
}

/** Returns a function that gives its prompts to one pi, which knows Waymark only by the install. */
async function installed({ project, start }, source) {
	const settings = await install(project, source);
	// jiti caches by path, and these paths never come again.
	const options = { bare: true, settings, env: { TMPDIR: project.home, PATH: pathWith(project, "sh", "git") } };
	return (prompts, extensions = []) => start(["-p", ...prompts], { ...options, extensions }).done;
}

async function expectToWork({ project, model }, print) {
	const steps = [step("a", { requiredTools: ["write"], checks: ["sh check.sh"] })];
	model.reply(commit({ protect: ["*.sh"], steps }), [write("made.txt"), done("Made it.")]);
	const result = await print(["/dc", "/dc-plan make it --run --yes --allow-bash", "/waymark graph"]);

	expect(result).toMatchObject({ code: 0, stderr: expect.stringContaining("1 verified") });
	expect(result.stdout).toMatch(/1\. Title a: Made it\.[^]*flowchart/);
	expect(project.read(".pi/deepclause/DML_REFERENCE.md")).toBe(readFileSync(join(CHECKOUT, "docs/dml.md"), "utf8"));
	expect(project.exists(".pi/deepclause/skills/example.dml")).toBe(true);
}

test("a tarball holds only the code and the manual, plans and runs, and every module of it loads", SLOW, async () => {
	const scene = await childScene(FILES);
	const { project } = scene;
	const { tarball, files } = await pack(project.home);
	const code = filesUnder(CHECKOUT, "{src,machines}/**/*.{ts,mjs,pl,dml,md}");
	const manual = filesUnder(CHECKOUT, "docs/**/*.*");
	expect(files.toSorted()).toEqual(["LICENSE", "README.md", "package.json", ...code, ...manual].toSorted());

	expect(readFileSync(join(CHECKOUT, "README.md"), "utf8")).toContain(`npm:pi-waymark@file:$PWD/${basename(tarball)}`);

	const print = await installed(scene, `npm:pi-waymark@file:${tarball}`);
	// Most modules load on first use, where an import that only a checkout resolves would go unseen.
	const root = join(project.agentDir, "npm/node_modules/pi-waymark");
	const imports = code.filter((path) => path.endsWith(".ts")).map((path) => `import "./${path}";\n`);
	const loadAll = join(root, "load-all.ts");
	project.write(loadAll, `${imports.join("")}export default () => {};\n`);
	expect(await print(["/dc-list"], [loadAll])).toMatchObject({ code: 0, stderr: "" });
	await expectToWork(scene, print);
});

test("an install from a git URL plans and runs", SLOW, async () => {
	const scene = await childScene(FILES);
	const url = await serveWorkingTree(scene.project.home);
	await expectToWork(scene, await installed(scene, `git:${url}`));
});
