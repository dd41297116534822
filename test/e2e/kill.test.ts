import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { KILL_AFTER } from "../support/child.ts";
import { childScene } from "../support/child-scene.ts";
import { commit, DEFAULT_TOOLS, done, part, partOf, programFile, step } from "../support/plans.ts";
import { call, HANG } from "../support/script.ts";

const steps = [
	step("1", { instruction: "Do part 1.", requiredTools: ["bash"] }),
	step("2", { instruction: "Think it over.", executor: "dml", requiredTools: [] }),
	step("3", { instruction: "Do part 3.", requiredTools: ["bash", "read"] }),
];
const ANSWER = "1. Title 1: r1\n2. Title 2: r2\n3. Title 3: r3\n";

/** Each step leaves a mark each time that it runs. */
function worker(request) {
	if (request.tools.includes("dc_plan_commit")) return commit({ steps });
	if (request.tools.includes("finish")) return call("finish", { success: true, outputs: { Step2: "r2" } });
	const part = partOf(request);
	return [call("bash", { command: `echo ${part} >> marks` }), done(`r${part}`)];
}

const ALL_WORK = ["planning", 1, "task", 3];

function workOf(request) {
	if (request.tools.includes("dc_plan_commit")) return "planning";
	return request.tools.includes("finish") ? "task" : partOf(request);
}

function sessionText(project) {
	return readFileSync(project.sessionFiles()[0], "utf8");
}

function journalLength(project) {
	return sessionText(project).split('"customType":"waymark",').length - 1;
}

test("pi killed after each journal entry in turn comes to the same result, and repeats no finished work", async () => {
	const whole = await childScene();
	whole.model.otherwise = worker;
	expect(await whole.print("/dc-plan go --run --yes")).toMatchObject({ code: 0, stdout: ANSWER });
	const entries = journalLength(whole.project);
	expect(entries).toBeGreaterThan(10);

	for (let entry = 1; entry <= entries; entry++) {
		const { project, model, print } = await childScene();
		model.otherwise = worker;
		const killed = await print("/dc-plan go --run --yes", {
			extensions: [KILL_AFTER],
			env: { KILL_AFTER_ENTRY: `${entry}` },
		});
		expect([killed.signal, journalLength(project)]).toEqual(["SIGKILL", entry]);
		const finished = sessionText(project).match(/"(planning\.drafted|task\.reported|effect\.settled)"/g)?.length ?? 0;
		// A request that was on its way at the kill may still be arriving.
		await sleep(50);
		const requestsBefore = model.requests.length;

		expect(await print("/waymark resume"), `killed after entry ${entry}`).toMatchObject({ code: 0, stdout: ANSWER });
		expect(project.read("marks")).toBe("1\n3\n");
		expect(model.requests.slice(requestsBefore).map(workOf)).toEqual(ALL_WORK.slice(finished));
	}
}, 240_000);

test("a session whose first input was /dc-run survives a kill before any request, and then one in mid-step", async () => {
	const source = 'agent_main :- exec(pi_agent_step("Do part 1.", [bash]), S), answer(S).';
	const { model, print, rpc } = await childScene({ ".pi/deepclause/plans/job.dml": source });
	await print("/dc-run job --yes", { extensions: [KILL_AFTER], env: { KILL_AFTER_ENTRY: "1" } });
	expect(model.requests).toEqual([]);

	model.reply(HANG, "Hello.", worker);
	const pi = rpc(["-c"]);
	await pi.prompt("/waymark resume");
	await expect.poll(() => model.requests).toHaveLength(1);
	await pi.kill();

	expect(await print("Just chatting")).toMatchObject({
		code: 2,
		stdout: "Hello.\n",
		stderr: expect.stringContaining("/waymark resume"),
	});
	expect(model.requests[1].tools.toSorted()).toEqual(DEFAULT_TOOLS);
	expect(JSON.parse((await print("/waymark status --json")).stdout)).toMatchObject({ pauseReason: "interrupted" });
	expect(await print("/waymark resume")).toMatchObject({ code: 0, stdout: "r1\n" });
	expect(model.requests[2].last).toContain("was interrupted");
});

test("a kill gives a step no fresh attempts, and takes nothing off the bill", async () => {
	const { model, start } = await childScene(programFile(part(1, 'checks: ["false"]')));
	const json = (prompt) => start(["-c", "--mode", "json", prompt]);
	model.reply(done(), done(), HANG, done());
	const killed = json("/dc-run job --yes");
	await expect.poll(() => model.requests).toHaveLength(3);
	killed.child.kill("SIGKILL");

	const runs = [await killed.done, await json("/waymark resume").done];
	const messages = runs
		.flatMap(({ stdout }) => stdout.split("\n").slice(0, -1))
		.map((line) => JSON.parse(line))
		.flatMap(({ type, message }) => (type === "message_end" ? [message] : []));
	const billed = messages.flatMap(({ role, usage }) => (role === "assistant" ? [usage.cost.total] : []));
	expect([runs[1].code, model.requests.length]).toEqual([1, 4]);
	expect(billed.filter((cost) => cost > 0)).toHaveLength(3);
	expect(messages.at(-1).details).toMatchObject({
		tasks: [{ status: "failed" }],
		cost: expect.closeTo(
			billed.reduce((sum, cost) => sum + cost),
			10,
		),
	});
});
