import { billBare, billDmlPlan, billTaskPlan, coding } from "./coding.ts";
import { atMost, timesBaseline } from "./targets.ts";

const TOOLS = ["read", "edit", "bash"];

function once(run) {
	let result;
	return () => {
		result ??= run();
		return result;
	};
}

const row = (name, target, figure, ...runs) => ({
	name,
	unit: "kB",
	target,
	measure: () => Promise.all(runs.map(async (run) => (await run())[figure])),
});

function overBare(count, factor, largest) {
	const bare = once(() => billBare(coding(count)));
	return Object.entries({ "Task Plan": billTaskPlan, "DML plan": billDmlPlan }).flatMap(([kind, bill]) => {
		const planned = once(() => bill(coding(count)));
		const name = `${kind} of ${count} / bare pi`;
		return [
			row(`Billed input, ${name}`, timesBaseline(factor), "billed", planned, bare),
			...(largest ? [row(`Largest request, ${name}`, atMost(largest), "largest", planned, bare)] : []),
		];
	});
}

export const billing = [
	row(
		"Billed input, 6 steps, alternating / equal tools",
		timesBaseline(1.15),
		"billed",
		() => billDmlPlan(coding(6), (id) => (id % 2 === 0 ? [...TOOLS, "write"] : TOOLS)),
		() => billDmlPlan(coding(6)),
	),
	...overBare(10, 1.1),
	...overBare(30, 0.62),
	...overBare(100, 0.32, 300),
];

const WORKLOADS = {
	"3 tasks, 49 kB outputs": coding(3, { sourceBytes: () => 49_000 }),
	"6 tasks, 49 kB outputs": coding(6, { sourceBytes: () => 49_000 }),
	"20 tasks, 49 kB outputs": coding(20, { sourceBytes: () => 49_000 }),
	"40 tasks, 600 B outputs": coding(40, { sourceBytes: () => 600, logBytes: 50 }),
	"15 tasks, uneven outputs": coding(15, { sourceBytes: (id) => (id % 5 === 2 ? 45_000 : 1000) }),
	"12 tasks, all read again": coding(12, {
		needs: (id) => [`b${id - 3}`, `log${id - 3}`, `b${id - 5}`, `log${id - 5}`],
	}),
	"12 tasks, 2 files shared": coding(12, {
		sourceBytes: (id) => (id <= 2 ? 40_000 : 500),
		needs: (id) => (id > 2 ? ["b1", "b2"] : []),
	}),
	"10 tasks, edited files read again": coding(10, { needs: (id) => [3, 4, 5].map((back) => `a${id - back}`) }),
	"300 tasks": coding(300, { sourceBytes: () => 1000, logBytes: 600 }),
};

/** Masking must never cost a tenth more than leaving it off. */
export const masking = Object.entries(WORKLOADS).map(([name, workload]) =>
	row(
		`Masking on / off, ${name}`,
		timesBaseline(1.1),
		"billed",
		() => billTaskPlan(workload),
		() => billTaskPlan(workload, { maskFinishedTasks: false }),
	),
);
