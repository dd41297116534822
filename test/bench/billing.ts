import { billBare, billDmlPlan, billTaskPlan } from "./coding.ts";
import { timesBaseline } from "./targets.ts";
import { idsUpTo } from "./task-plan.ts";

const TOOLS = ["read", "edit", "bash"];
const equalTools = (count) => idsUpTo(count).map(() => TOOLS);
const alternatingTools = (count) => idsUpTo(count).map((id) => (id % 2 === 0 ? [...TOOLS, "write"] : TOOLS));

const row = (name, factor, ...bills) => ({
	name: `Billed input, ${name}`,
	unit: "kB",
	target: timesBaseline(factor),
	measure: () => Promise.all(bills.map(async (bill) => (await bill()) / 1000)),
});

const overBare = (count, factor) => {
	const bare = () => billBare(count);
	return [
		row(`Task Plan of ${count} / bare pi`, factor, () => billTaskPlan(count), bare),
		row(`DML plan of ${count} / bare pi`, factor, () => billDmlPlan(equalTools(count)), bare),
	];
};

export const billing = [
	row(
		"6 steps, alternating / equal tools",
		1.15,
		() => billDmlPlan(alternatingTools(6)),
		() => billDmlPlan(equalTools(6)),
	),
	...overBare(10, 1.1),
	...overBare(30, 0.62),
];
