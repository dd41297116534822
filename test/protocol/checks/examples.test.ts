import { expect, test } from "vitest";
import { task, taskPlan } from "../graph/inputs.ts";
import { goOn, start } from "./adapter.ts";
import { begun, checking, goOnWith, run, send, undoable } from "./by-hand.ts";
import { accept } from "./progress.ts";
import { goal, step } from "./script.ts";

test("an edited program that asks for a rolled-back step further on has it done again", () => {
	const world = begun(start([undoable([step("A"), step("B")], [step("C")]), goal(step("Z"))]));
	run(world, { blocks: "B", until: "Z" });
	expect(run(goOnWith(world, [goal(step("C")), goal(step("A"))]))).toEqual(["A"]);
});

test.each([
	["closes the plan", {}, "done"],
	["leaves it open if the files have changed since", { byUser: 1 }, "choosing"],
])("accepting a check that failed at closing %s", (_, change, phase) => {
	const world = begun({ ...taskPlan(), tasks: [{ ...task(1), ...checking("unit") }] });
	while (world.session.status.tasks[0].status !== "done") send(world, goOn(world));
	world.change({ broken: ["unit"] });
	run(world);
	world.change(change);
	expect(send(world, [accept(world)]).phase).toBe(phase);
});
