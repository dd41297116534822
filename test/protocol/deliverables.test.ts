import { expect, test } from "vitest";
import { filesOf } from "../../machines/deliverables.ts";
import { task } from "./graph/inputs.ts";

const filesIn = (target) => filesOf(task(1, { targets: [target] }));

test.each(["docs/api.md", "README.md", "dist/", "./run", "Dockerfile", ".env.local", "docs/release notes.md"])(
	"%s is a file that must exist",
	(target) => expect(filesIn(target)).toEqual([target]),
);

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
])("%s is not taken for a file", (target) => expect(filesIn(target)).toEqual([]));

test("a list names each of its files, without quotes and with forward slashes", () => {
	expect(filesIn("`a.ts`, src\\b.ts and the notes")).toEqual(["a.ts", "src/b.ts"]);
});
