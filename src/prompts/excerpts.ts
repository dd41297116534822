// Fits text that no one has checked, of any length, into a side agent's prompt.

const MAX_PROMPT_BYTES = 56_000;
/** However long the criteria are, the other parts share this much. */
export const MIN_SHARED_BYTES = 3000;

/** In bytes: about a quarter of the window, which leaves the rest for reading files. */
export function promptRoom(contextWindow: number): number {
	return contextWindow > 0 ? Math.min(MAX_PROMPT_BYTES, Math.floor(contextWindow * 0.75)) : MAX_PROMPT_BYTES;
}

export function unverified(name: string, text: string): string {
	return `<unverified part="${name}">\n${text.replace(/<(?=\/?unverified)/gi, "‹")}\n</unverified>`;
}

/** The most bytes that each text may keep, when the short ones leave their spare room to the long ones. */
export function fairShare(texts: readonly string[], room: number): number {
	const sizes = texts.map((text) => Buffer.byteLength(text)).sort((a, b) => a - b);
	let left = room;
	for (const [at, size] of sizes.entries()) {
		const share = Math.floor(left / (sizes.length - at));
		if (size > share) return share;
		left -= size;
	}
	return room;
}

export function cut(text: string, bytes: number, source?: string): string {
	if (Buffer.byteLength(text) <= bytes) return text;
	const mark = source ? ` [cut: ${source} has it all]` : " [cut]";
	const { read } = new TextEncoder().encodeInto(text, new Uint8Array(Math.max(0, bytes - mark.length)));
	return text.slice(0, read) + mark;
}
