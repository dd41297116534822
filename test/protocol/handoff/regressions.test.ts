import { expect, test } from "vitest";
import { wantedSelection } from "../../../machines/decide-handoff.ts";
import { goOn } from "../checks/adapter.ts";
import { checking, PAUSE, run, send } from "../checks/by-hand.ts";
import { accept } from "../checks/progress.ts";
import { CheckedWorld } from "../checks/world.ts";
import { confirm, finishTask, startGoal, task, taskPlan, update } from "../graph/inputs.ts";
import { arm, CHEAP, EDIT, LOOP, REQUEST, STRONG } from "./inputs.ts";

const OVER_BUDGET = { overBudget: "It has spent its budget." };

const begun = (...inputs) => send(new CheckedWorld(), inputs);
const modelOf = ({ session }) => wantedSelection(session.state);
const typesOf = ({ actions }) => actions.map(({ type }) => type);

function goOnUntil(world, isThere) {
	while (!isThere(world.session.state)) send(world, goOn(world));
	return world;
}

test("an approval from before the escalation does not hand the closing back", () => {
	const world = goOnUntil(begun(arm(), startGoal()), ({ execution }) => execution.context.plan.audit);
	expect(modelOf(send(world, [EDIT, LOOP, REQUEST]))).toEqual(STRONG);
	run(world);
	expect(modelOf(world)).toEqual(CHEAP);
});

test("the planner takes a blocked task, and not the rest of the plan with it", () => {
	const become = (status) => update({ target: "task", id: 1, status, reason: "Stuck." });
	const world = begun(arm(), taskPlan([{}, { blockedBy: [1] }]), EDIT, become("blocked"), LOOP, REQUEST);
	expect(modelOf(world)).toEqual(STRONG);
	expect(modelOf(send(world, [become("in_progress"), finishTask({ id: 1 })]))).toEqual(CHEAP);
});

test("a goal whose planning spent the budget starts paused, with the gate open", () => {
	const world = goOnUntil(begun(arm(), startGoal()), ({ planning }) => planning.matches("confirming"));
	expect(typesOf(world.session.dispatch(confirm(world.tree), OVER_BUDGET))).not.toContain("promptPlan");
	expect(world.session.status.pauseReason).toBe("budget");
	expect(world.session.state.handoff.value).toEqual({ armed: "gateOpen" });
});

test("skipping an escalated task hands back, even over budget", () => {
	const world = begun(arm(), taskPlan([{}, {}]), EDIT, LOOP, PAUSE);
	world.session.dispatch({ type: "skip", task: 1, grants: [] }, OVER_BUDGET);
	expect([modelOf(world), world.session.status.pauseReason]).toEqual([CHEAP, "budget"]);
});

test("an accept that closes the plan asks nothing of the model", () => {
	const world = begun({ ...taskPlan(), tasks: [{ ...task(1), ...checking("unit") }] });
	goOnUntil(world, ({ execution }) => execution.context.plan.finished).change({ broken: ["unit"] });
	run(world);
	expect(typesOf(world.session.dispatch(accept(world)))).not.toContain("promptPlan");
	expect(world.phase).toBe("done");
});
