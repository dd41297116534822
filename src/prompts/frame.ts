const OPEN = "\n\n<waymark>\n";
const CLOSE = "\n</waymark>";

/** A message with a part for everyone, and a part that only the model needs. */
export function frame(shown: string, forModel: string): string {
	return `${shown}${OPEN}${forModel}${CLOSE}`;
}

/** The part of a message that the user should see. */
export function shownPart(message: string): string | undefined {
	const at = message.lastIndexOf(OPEN);
	return at >= 0 && message.trimEnd().endsWith(CLOSE) ? message.slice(0, at) : undefined;
}
