import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { loadProgram } from "../../src/dml/engine/engine.ts";
import { startPi } from "../support/in-process.ts";
import { call } from "../support/script.ts";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const finish = (outputs) => call("finish", { success: true, outputs });

test("/dc seeds the guide and the manual's own reference, and the example runs with no model", async () => {
	const pi = await startPi({ noModel: true });
	await pi.send("/dc");
	expect(pi.project.read(".pi/deepclause/DML_REFERENCE.md")).toBe(read("docs/dml.md"));
	expect(pi.project.read(".pi/deepclause/AGENTS.md")).toContain("DML_REFERENCE.md");
	await pi.send("/dc-run example");
	expect((await pi.until("done")).answer).toBe("Schedule: build at hour 0, test at hour 3, deploy at hour 7");
});

test("the research skill reviews its searches, runs approved requests, and checks its citations", async () => {
	const queries = [];
	const server = createServer((request, response) => {
		queries.push(new URL(request.url, "http://localhost").searchParams.get("q"));
		response.end(
			"<rss><channel><item><title>Sky &amp; light</title><link>https://example.org/sky</link><description>Rayleigh</description></item></channel></rss>",
		);
	}).listen(0, "127.0.0.1");
	await once(server, "listening");
	onTestFinished(() => void server.close());

	const pi = await startPi();
	await pi.send("/dc");
	const revised = ["sky & $(colour)", "declined"];
	pi.model.reply(
		finish({ Draft: ["sky"] }),
		finish({ Revised: revised }),
		finish({ Report: "Made up [7]." }),
		finish({ Report: "Scattering [1]." }),
	);
	pi.ui.answer("Add colour", "", "Yes", "No");
	await pi.send(`/dc-run deep_research "Why is it blue?" http://127.0.0.1:${server.address().port}/`);

	expect((await pi.until("done")).answer).toBe("Scattering [1].\n\nSources:\n- [1] https://example.org/sky");
	expect(queries).toEqual([revised[0]]);
	expect(pi.model.requests[2].text).toContain("[1] Sky & light: Rayleigh");
	expect(pi.ui.notices.join()).not.toContain("backtracking");
});

test.each(["docs/dml.md", "src/dml/bundled/AGENTS.md"])("the programs in %s load without a warning", async (path) => {
	const programs = Array.from(read(path).matchAll(/```prolog\n([^]*?)```/g), (match) => match[1]);
	expect(programs).not.toEqual([]);
	for (const source of programs) {
		const engine = await loadProgram(path, source);
		engine.close();
		expect(engine.warnings).toEqual([]);
	}
});
