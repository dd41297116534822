import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { KILL_AFTER } from "../support/child.ts";
import { childScene } from "../support/child-scene.ts";
import { SKILLS } from "../support/plans.ts";
import { call } from "../support/script.ts";

const SOURCE = `
tool(look(Item, Seen), "Look at an item") :- exec(pi_bash("sh", ["-c", "echo $0 >> marks", Item]), _), task("Inner {Item}", Seen).
pick(X) :- member(X, [a, b]), task("Try {X}", Verdict), Verdict == "Try b".
agent_main :-
	random_between(1, 1000000, Luck), get_time(Now),
	once(pick(X)),
	findall(R, (member(Item, [X]), task("Outer {Item} {Luck} {Now}", R)), Rs),
	append_file("marks", "end"),
	answer(Rs).`;
const files = { [`${SKILLS}/s.dml`]: SOURCE };
const RUN = "/dc-run s --allow-bash --allow-writes";

function model({ last, text }) {
	const finish = (outputs) => call("finish", { success: true, outputs });
	const subtask = last.replace("Subtask: ", "");
	if (subtask.startsWith("Try")) return finish({ Verdict: subtask });
	if (subtask.startsWith("Inner")) return finish({ Seen: "seen" });
	return subtask.startsWith("Outer")
		? call("look", { Item: /Outer (\w)/.exec(text)[1] })
		: finish({ R: JSON.parse(last) });
}

const journalOf = (project) =>
	readFileSync(project.sessionFiles()[0], "utf8")
		.split("\n")
		.filter((line) => line.includes('"customType":"waymark",'));

test("a kill after backtracking, inside findall or in a nested tool call repeats nothing that was answered", async () => {
	const whole = await childScene(files);
	whole.model.otherwise = model;
	expect(await whole.print(RUN)).toMatchObject({ code: 0, stdout: "[seen]\n" });
	expect(whole.model.requests).toHaveLength(5);

	for (const [at, entry] of journalOf(whole.project).entries()) {
		const scene = await childScene(files);
		scene.model.otherwise = model;
		await scene.print(RUN, { extensions: [KILL_AFTER], env: { KILL_AFTER_ENTRY: `${at + 1}` } });
		const wasInterrupted = entry.includes("effect.began");
		if (wasInterrupted) {
			expect(await scene.print("/waymark resume")).toMatchObject({
				code: 2,
				stderr: expect.stringContaining("resume --redo"),
			});
		}
		const resumed = await scene.print(`/waymark resume${wasInterrupted ? " --redo" : ""}`);
		expect(resumed, `killed after entry ${at + 1}`).toMatchObject({ code: 0, stdout: "[seen]\n" });
		expect([scene.project.read("marks"), scene.model.requests.length]).toEqual(["b\nend", 5]);
	}
}, 240_000);

test("with no UI, a run pauses for what it lacks, and --no-redo fails an interrupted command", async () => {
	const source = 'agent_main :- ( exec(pi_bash("touch ran"), _) -> true ; write_file("a", "x"), input("Name?", _) ).';
	const { print, project } = await childScene({ [`${SKILLS}/s.dml`]: source });
	expect(await print("/dc-run s")).toMatchObject({
		code: 2,
		stderr: expect.stringMatching(/touch ran[^]*resume --allow-bash/),
	});
	await print("/waymark resume --allow-bash", { extensions: [KILL_AFTER], env: { KILL_AFTER_ENTRY: "2" } });
	expect(await print("/waymark resume --no-redo")).toMatchObject({
		code: 2,
		stderr: expect.stringContaining("resume --allow-writes"),
	});
	expect(await print("/waymark resume --allow-writes")).toMatchObject({
		code: 2,
		stderr: expect.stringContaining("Name?"),
	});
	expect([project.exists("ran"), project.read("a")]).toEqual([false, "x"]);
});
