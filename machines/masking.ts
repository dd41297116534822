/** What a byte costs that the provider has cached, and one that it has not. */
const CACHED = 0.1;
const FRESH = 1.25;
/** Even if the model fetched every masked output again, the bill should grow by no more than this share. */
const TOLERATED_LOSS = 0.1;

/** Sizes are in bytes. */
export interface MaskingFacts {
	/** What could go now, and for how many requests it could have been gone. */
	readonly maskable: readonly { readonly bytes: number; readonly requestsWaited: number }[];
	/** What stays after the first edit, and must be sent afresh. Nothing, if the prefix breaks here anyway. */
	readonly resent: number;
	/** Earlier masks, and whether the model has fetched the output again. */
	readonly masked: readonly { readonly bytes: number; readonly requestsSince: number; readonly wasFetched: boolean }[];
	/** The context before the plan began, and all that its finished tasks added. */
	readonly base: number;
	readonly growth: number;
	readonly requests: number;
	readonly tasksDone: number;
	readonly tasksLeft: number;
}

/** Whether to mask at this task boundary. It weighs a broken prompt cache against every later request being smaller. */
export function isMaskingWorthIt(facts: MaskingFacts): boolean {
	const { maskable, masked, resent, growth, requests, tasksDone, tasksLeft } = facts;
	const requestsPerTask = requests / tasksDone;
	const bytesPerTask = growth / tasksDone;
	const removed = sum(maskable, ({ bytes }) => bytes);
	const breakCost = (FRESH - CACHED) * resent;
	const gain = (bytes: number, fetchRate: number): number =>
		bytes * ((1 - fetchRate) * CACHED * requestsPerTask * tasksLeft - fetchRate * FRESH) - breakCost;

	// A few masks say little about how much the model will fetch again, so the rate is put between two bounds.
	const fetched = sum(masked, ({ bytes, wasFetched }) => (wasFetched ? bytes : 0));
	const seen = sum(masked, ({ bytes }) => bytes) + bytesPerTask;
	const [lowRate, highRate] = [fetched / seen, (fetched + bytesPerTask) / seen];
	const breaks = new Set(masked.map(({ requestsSince }) => requestsSince)).size;
	const saved = sum(
		masked,
		({ bytes, requestsSince, wasFetched }) => bytes * (wasFetched ? -FRESH : CACHED * requestsSince),
	);
	const allowance = TOLERATED_LOSS * unmaskedBill(facts) + saved - breaks * breakCost;
	const isSafe = (bytes: number): boolean => -gain(bytes, highRate) <= allowance;
	if (gain(removed, lowRate) <= 0 || !isSafe(removed)) return false;

	// One break serves any number of outputs, so it waits until carrying them would cost as much, or risk too much.
	const carrying = CACHED * sum(maskable, ({ bytes, requestsWaited }) => bytes * (requestsWaited + requestsPerTask));
	return carrying >= breakCost || !isSafe(removed + bytesPerTask);
}

/** For the whole plan, if its tasks go on as they have. */
function unmaskedBill({ base, growth, requests, tasksDone, tasksLeft }: MaskingFacts): number {
	const scale = (tasksDone + tasksLeft) / tasksDone;
	return FRESH * (base + growth * scale) + CACHED * requests * scale * (base + (growth * scale) / 2);
}

function sum<Item>(items: readonly Item[], amount: (item: Item) => number): number {
	return items.reduce((total, item) => total + amount(item), 0);
}
