import { expect, test } from "vitest";
import { filesOf } from "../../machines/deliverables.ts";
import { task } from "./graph/inputs.ts";

const filesIn = (target) => filesOf(task(1, { targets: [target] }));

test.each([
	"docs/api.md",
	"README.md",
	"dist/",
	"./run",
	"Dockerfile",
	".env.local",
	"docs/release notes.md",
	"main.py",
	"/etc/app.conf",
	"../run",
	"deploy/prod/Dockerfile",
	".env",
	".gitignore",
	"old~/notes.md",
	"TreeNode.js",
	"Node.json",
	"C:/work/a.ts",
	"C:/Node.js",
])("%s is a file that must exist", (target) => expect(filesIn(target)).toEqual([target]));

test.each([
	"the release notes",
	"user.email",
	"Node.js",
	"https://example.com/index.html",
	"src/*.ts",
	"src/app.ts:12",
	"/api/users",
	"GET /health.json",
	"~/notes.md",
	"file:/notes.md",
	"docs/api.md is current",
	"api/v1.2",
	"input/output",
	"everything in dist/",
	"run ./build",
	"./build passes",
	"a Dockerfile",
	"Dockerfiles",
	"the new main.py",
	"user.python",
])("%s is not taken for a file", (target) => expect(filesIn(target)).toEqual([]));

test("a task that declares no deliverables has no files", () => expect(filesOf({})).toEqual([]));

test("a list names each of its files, without quotes and with forward slashes", () => {
	expect(filesIn("`a.ts`, src\\b.ts and the notes")).toEqual(["a.ts", "src/b.ts"]);
	expect(filesIn(" a.ts,  b.ts  and  c.ts ")).toEqual(["a.ts", "b.ts", "c.ts"]);
});
