import { join } from "node:path";
import { expect, test } from "vitest";
import { goalDone, resultsIn, task, taskDone, taskPlan, update, write } from "../support/goals.ts";
import { startPi } from "../support/in-process.ts";
import { done, part, planFile, programFile } from "../support/plans.ts";
import { call } from "../support/script.ts";

const ids = (count) => Array.from({ length: count }, (_, at) => at + 1);
const bulk = (name) => `<${name}>${"x".repeat(20_000)}`;
const read = (name) => call("read", { path: `${name}` });
const files = Object.fromEntries(["explored", ...ids(24)].map((name) => [name, bulk(name)]));
const inContext = ({ text }) => Array.from(text.matchAll(/<(\w+)>x/g), ([, name]) => name);
const fetchFirst = ({ text }) =>
	call("plan_read", { target: "output", id: Number(/plan_read output (\d+)/.exec(text)[1]) });

/** `work` gives each task's replies before its claim. */
async function runTasks(count, work, settings = {}) {
	const pi = await startPi({ files });
	pi.project.write(join(pi.project.agentDir, "waymark.json"), JSON.stringify(settings));
	pi.model.reply(read("explored"), taskPlan(...ids(count).map((id) => task(id))));
	pi.model.reply(...ids(count).flatMap((id) => [...work(id), taskDone(id)]), goalDone(), "Done.");
	await pi.session.prompt("Go.");
	return pi;
}

test("finished tasks' output goes, and the exploration, the previous task and all summaries stay", async () => {
	const pi = await runTasks(24, (id) => [read(id), ...(id === 20 ? [fetchFirst] : [])]);
	const { requests } = pi.model;
	for (const request of requests.slice(3)) {
		const previous = JSON.stringify(request.messages).match(/Saw \d+/g)?.length ?? 1;
		expect(inContext(request)).toEqual(expect.arrayContaining(["explored", `${previous}`]));
	}
	expect(inContext(requests.at(-1)).length).toBeLessThan(14);
	expect(requests.flatMap(resultsIn).filter(({ text }) => text === bulk(1))).toHaveLength(2);
	expect(JSON.stringify(requests.at(-1).messages)).toContain("Saw 1");

	const reopened = await pi.reopen();
	expect(JSON.stringify(reopened.session.messages)).not.toContain("<2>");
	expect(JSON.stringify(reopened.session.sessionManager.getBranch())).toContain("<2>");
});

test.each([
	["a short plan", 4, (id) => [read(id)], {}],
	["maskFinishedTasks: false", 24, (id) => [read(id)], { maskFinishedTasks: false }],
	[
		"a task that is still in progress",
		23,
		(id) => (id === 1 ? [update("task", { id: 23, status: "in_progress" })] : [read(id)]),
		{},
	],
])("nothing is masked for %s", async (_name, count, work, settings) => {
	const pi = await runTasks(count, work, settings);
	expect(pi.model.requests.at(-1).text).not.toContain("[Masked");
});

test("a damaged journal entry from before the plan does not stop masking", async () => {
	const pi = await startPi({ files });
	pi.session.sessionManager.appendCustomEntry("waymark", { format: 1, seq: 1, events: [null] });
	pi.model.reply(taskPlan(...ids(24).map((id) => task(id))));
	pi.model.reply(...ids(24).flatMap((id) => [read(id), taskDone(id)]), goalDone(), "Done.");
	await pi.session.prompt("Go.");
	expect(pi.model.requests.at(-1).text).toContain("[Masked");
});

test("a bulky argument is left out, and comes back with its result", async () => {
	const pi = await runTasks(24, (id) => (id === 24 ? [fetchFirst] : [write(`new${id}`, bulk(`new${id}`))]));
	const { messages } = pi.model.requests.at(-1);
	expect(messages.flatMap(({ calls = [] }) => calls).find(({ name }) => name === "write").args).toEqual({
		path: "new1",
	});
	expect(pi.model.requests.at(-1).text).toContain(bulk("new1"));
});

test("a DML step can get a masked output back, and read nothing else of the plan", async () => {
	const pi = await startPi({ files: { ...files, ...planFile(...ids(24).map(() => ["read"])) } });
	const last = [
		fetchFirst,
		call("plan_read", { target: "plan" }),
		call("plan_read", { target: "output", id: 2 }),
		done(),
	];
	pi.model.reply(...ids(23).flatMap((id) => [read(id), done()]), ...last);
	await pi.send("/dc-run job --yes");
	await pi.until("done");
	expect(new Set(pi.model.requests.map(({ tools }) => tools.toSorted().join()))).toEqual(
		new Set(["dc_step_report,plan_read,read"]),
	);
	expect(pi.model.requests.slice(-3).flatMap(resultsIn)).toMatchObject([
		{ text: bulk(1) },
		{ isError: true },
		{ isError: true },
	]);
});

test("a loop of steps, whose length is unknown, is masked too", async () => {
	const pi = await startPi({
		files: { ...files, ...programFile(`forall(between(1, 24, _), ${part(1, "tools: [read]")})`) },
	});
	pi.model.reply(...ids(24).flatMap((id) => [read(id), done()]));
	await pi.send("/dc-run job --yes");
	await pi.until("done");
	expect(inContext(pi.model.requests.at(-1)).length).toBeLessThan(22);
});
