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
	["there is nothing to mask, though the cache breaks here anyway", { maskable: [], resent: 0 }],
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

/** The sizes of what stays after the first edit, in kB, at which the verdict changes. It starts from no. */
function turningPoints(facts) {
	const verdictAt = (kilobytes) => kilobytes >= 0 && isWorthIt({ ...facts, resent: kilobytes * 1000 });
	return Array.from({ length: 600 }, (_, at) => at).filter((at) => verdictAt(at) !== verdictAt(at - 1));
}

const LONG_WAIT = outputs(4, { requestsWaited: 1000 });
const earlier = (fetched, kept) => [
	...outputs(fetched, { requestsSince: 3, wasFetched: true }),
	...outputs(kept, { requestsSince: 9, wasFetched: false }),
];

test.each([
	// 80 kB kept out of 6 requests save 48 kB, which pays for breaking 41.7 kB.
	["the saving repays the break", { maskable: LONG_WAIT, tasksLeft: 2, base: 1e6 }, [0, 42]],
	// Of a bill of 3,552 kB a tenth may be lost: 100 kB to fetch all again, and the rest on a break of 221.9 kB.
	["the worst case loses at most a tenth", { maskable: LONG_WAIT }, [0, 222]],
	// 80 kB carried for 9 requests cost 72 kB, which pays for breaking 62.6 kB.
	["carrying them costs as much as the break, or one more would risk too much", {}, [0, 63, 201, 222]],
	// Of 163 kB that may be lost, earlier masks have lost 64, and two breaks. That leaves room for three of 25.8 kB.
	["earlier losses leave room", { maskable: LONG_WAIT, masked: earlier(4, 2), tasksLeft: 9 }, [0, 26]],
	// A sixth is fetched again at best, so 80 kB save 23.3 kB, which pays for breaking 20.3 kB.
	["what is not fetched again repays it", { maskable: LONG_WAIT, masked: earlier(1, 4), tasksLeft: 2 }, [0, 21]],
])("outputs are masked while %s", (_, facts, points) => {
	expect(turningPoints(facts)).toEqual(points);
});
