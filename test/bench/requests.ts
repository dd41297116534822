const CACHED_PRICE = 0.1;
const FRESH_PRICE = 1.25;

/** In the order that providers cache it, and with no closing bracket, so that a longer talk extends a shorter. */
export function serialise({ body }) {
	const { tools = [], messages } = JSON.parse(body);
	return Buffer.from([...tools, ...messages].map((part) => JSON.stringify(part)).join(""));
}

export function billedBytes(requests) {
	const prices = compare(requests).map(({ size, shared }) => shared * CACHED_PRICE + (size - shared) * FRESH_PRICE);
	return prices.reduce((sum, price) => sum + price, 0);
}

export function prefixBreaks(requests) {
	return compare(requests).filter(({ shared, previousSize }) => shared < previousSize).length;
}

function compare(requests) {
	return requests.map(serialise).map((bytes, at, all) => {
		const previous = all[at - 1] ?? Buffer.alloc(0);
		let shared = 0;
		while (shared < previous.length && bytes[shared] === previous[shared]) shared++;
		return { size: bytes.length, previousSize: previous.length, shared };
	});
}
