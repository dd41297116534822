import { expect, test } from "vitest";
import { startProgram } from "../inputs.ts";
import { Session } from "../session.ts";
import { endRun, requestAudit, startGoal, taskPlan, update, verdict } from "./inputs.ts";
import { helpfulInput } from "./progress.ts";

/** The run that made the plan is over, and has shown the workspace. */
function givenTaskPlan() {
	const session = new Session().given(taskPlan());
	return session.given(endRun(session, { usedTools: true, tree: "same" }));
}

function roundsUntilPause(session, round) {
	let rounds = 0;
	while (session.status.state === "running" && rounds < 30) round(++rounds);
	return session.status.state === "paused" ? rounds : "never";
}

test.each([
	["runs without a tool pause at the third", () => ({ usedTools: false, tree: "same" }), 3],
	["runs that change nothing pause at the eighth", () => ({ usedTools: true, tree: "same" }), 8],
	["an edit that is undone and redone counts once", (run) => ({ usedTools: true, tree: run % 2 ? "new" : "same" }), 9],
	["work done only on files never pauses", (run) => ({ usedTools: true, tree: `tree${run}` }), "never"],
	["without checkpoints, writes count as progress", () => ({ usedTools: true, wrote: true }), "never"],
])("%s, whether or not the plan is replaced in between", (_, run, expected) => {
	for (const between of [[], [taskPlan([{}, {}], "Start over")]]) {
		const session = givenTaskPlan();
		const round = (count) => session.given(...between).given(endRun(session, run(count)));
		expect(roundsUntilPause(session, round)).toBe(expected);
	}
});

test("the third rejection in a row pauses, and asking again about unchanged work is not one", () => {
	const session = new Session().given(startGoal());
	while (!session.state.execution.matches({ active: "auditing" })) session.given(helpfulInput(session));
	session.given(verdict(session, "rejected", "files0"));
	const round = (count) => {
		expect(session.dispatch(requestAudit(1, `files${count - 1}`))).toMatchObject({
			refusal: undefined,
			entry: undefined,
		});
		session.given(requestAudit(1, `files${count}`), verdict(session, "rejected", `files${count}`));
	};
	expect(1 + roundsUntilPause(session, round)).toBe(3);
	expect(session.status.pauseReason).toBe("audit");
});

test("the user's program supersedes a Task Plan with one notice, and task_plan cannot take its place back", () => {
	const session = givenTaskPlan();
	const { actions } = session.dispatch(startProgram([{ kind: "step" }]));
	expect(actions.filter(({ type }) => type === "announceDropped")).toEqual([
		{ type: "announceDropped", params: { objective: "Tidy up", unfinished: ["Do 1."], failingChecks: [] } },
	]);
	expect(session.dispatch(taskPlan()).refusal).toContain("cannot replace");
	expect(session.status).toMatchObject({ state: "running", kind: "program", tasks: [] });
});

test("no task of a cancelled plan is still in progress", () => {
	const begin = (id) => update({ target: "task", id, status: "in_progress" });
	const { status } = new Session().given(taskPlan([{}, {}]), begin(1), begin(2), { type: "cancel" });
	expect(status.tasks.map((task) => task.status)).toEqual(["pending", "pending"]);
});
