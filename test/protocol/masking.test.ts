import { expect, test } from "vitest";
import { isMaskingWorthIt } from "../../machines/masking.ts";

const BYTES = 20_000;
const outputs = (count, facts) => Array.from({ length: count }, () => ({ bytes: BYTES, ...facts }));

/** Each task takes three requests and leaves one bulky output. */
const isWorthIt = (facts) =>
	isMaskingWorthIt({
		maskable: outputs(4, { requestsWaited: 6 }),
		resent: BYTES,
		masked: [],
		base: 10_000,
		growth: 10 * BYTES,
		requests: 30,
		tasksDone: 10,
		tasksLeft: 20,
		...facts,
	});

test("bulky outputs are masked while many tasks remain", () => {
	expect(isWorthIt({})).toBe(true);
});

test.each([
	["there is nothing to mask", { maskable: [] }],
	["no task remains", { tasksLeft: 0 }],
	["the requests that remain would not repay the broken cache", { tasksLeft: 1, resent: 2 * BYTES }],
	["the model fetches every masked output again", { masked: outputs(6, { requestsSince: 3, wasFetched: true }) }],
])("nothing is masked if %s", (_, facts) => {
	expect(isWorthIt(facts)).toBe(false);
});

test("one output waits for others to share the break, unless the cache breaks here anyway", () => {
	const maskable = outputs(1, { requestsWaited: 0 });
	expect([BYTES, 0].map((resent) => isWorthIt({ maskable, resent }))).toEqual([false, true]);
});

test("a short plan is not masked, because fetching the output again would cost over a tenth more", () => {
	const short = { growth: 2 * BYTES, requests: 6, tasksDone: 2, tasksLeft: 1, resent: 0 };
	expect(isWorthIt({ ...short, maskable: outputs(1, { requestsWaited: 3 }) })).toBe(false);
});
