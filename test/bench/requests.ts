const CACHED_PRICE = 0.1;
const FRESH_PRICE = 1.25;

/** In the order that providers cache it, and with no closing bracket, so that a longer talk extends a shorter. */
export function serialise({ body }) {
	const { tools = [], messages } = JSON.parse(body);
	return Buffer.from([...tools, ...messages].map((part) => JSON.stringify(part)).join(""));
}

export function billedBytes(previous, bytes) {
	const shared = sharedBytes(previous, bytes);
	return shared * CACHED_PRICE + (bytes.length - shared) * FRESH_PRICE;
}

export function prefixBreaks(requests) {
	return requests
		.map(serialise)
		.filter((bytes, at, all) => at > 0 && sharedBytes(all[at - 1], bytes) < all[at - 1].length).length;
}

function sharedBytes(previous, bytes) {
	let shared = 0;
	while (shared < previous.length && bytes[shared] === previous[shared]) shared++;
	return shared;
}
