/** A reply that never comes: the request stays open until it is aborted or disconnected. */
export const HANG = Symbol("HANG");

export function call(name, args = {}) {
	return { name, args };
}

/**
 * Stands in for the model, over HTTP or in process. A reply is a string, a `call`, an array of those (one message),
 * `{ text, cutOff: true }`, `{ status, error, headers? }` or `HANG`.
 */
export class ScriptedModel {
	requests = [];
	/** Requests that the script had no reply for, or whose reply function threw (see their `cause`). */
	unexpected = [];
	/** Answers when the queue is empty. */
	otherwise;
	#queue = [];

	/** Queues replies, or functions from the request to a reply. */
	reply(...entries) {
		this.#queue.push(...entries);
		return this;
	}

	/** For transports. Resolves to `{ text, calls, cutOff }`, a failure, or `HANG`. */
	async respond(received) {
		const texts = received.messages.map((message) => message.text);
		const request = { ...received, last: texts.at(-1) ?? "", text: texts.join("\n") };
		this.requests.push(request);
		const entry = this.#queue.shift() ?? this.otherwise;
		try {
			return normalize(typeof entry === "function" ? await entry(request) : entry);
		} catch (cause) {
			this.unexpected.push({ ...request, cause });
			// The cause stays out of the text, because pi decides from the wording whether to retry.
			return { status: 400, error: "The script has no reply for this request" };
		}
	}
}

function normalize(reply) {
	if (reply === undefined) throw new Error("No reply is scripted");
	if (reply === HANG || reply.status) return reply;
	if (reply.cutOff) return { text: reply.text, calls: [], cutOff: true };
	const parts = [reply].flat();
	const calls = parts.filter((part) => typeof part !== "string");
	if (calls.some((part) => !part.name)) throw new Error(`Not a reply: ${JSON.stringify(reply)}`);
	return { text: parts.filter((part) => typeof part === "string").join("\n"), calls, cutOff: false };
}

/** The text of a message's content, which pi and the Completions API both give as a string or as blocks. */
export function textOf(content) {
	if (typeof content === "string") return content;
	return (content ?? []).flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}
