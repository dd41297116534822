/** What the user sees and answers, in process or over RPC. */
export class ScriptedUi {
	notices = [];
	dialogs = [];
	widget;
	#answers = [];
	#waiting = new Map();
	#onError;

	/** `onError` hears of answers that no user could give. Their dialog is dismissed. */
	constructor(onError) {
		this.#onError = onError;
	}

	get open() {
		return [...this.#waiting.keys()];
	}

	/** Answers open dialogs, then future ones. A choice is a value, `undefined` for Esc, or a function of the dialog. */
	answer = (...choices) => {
		this.#answers.push(...choices);
		this.#deliver();
	};

	/** For transports. Resolves to the answer, or to `undefined` when the dialog is dismissed. */
	async ask(dialog, { signal, timeout } = {}) {
		if (signal?.aborted) return undefined;
		this.dialogs.push(dialog);
		const { promise, resolve } = Promise.withResolvers();
		const dismiss = () => {
			this.#waiting.delete(dialog);
			resolve(undefined);
		};
		const timer = timeout ? setTimeout(dismiss, timeout).unref() : undefined;
		signal?.addEventListener("abort", dismiss);
		this.#waiting.set(dialog, resolve);
		this.#deliver();
		try {
			return await choose(dialog, await promise);
		} catch (error) {
			this.#onError(error);
			return undefined;
		} finally {
			clearTimeout(timer);
			signal?.removeEventListener("abort", dismiss);
		}
	}

	#deliver() {
		for (const [dialog, resolve] of this.#waiting) {
			if (this.#answers.length === 0) return;
			this.#waiting.delete(dialog);
			resolve(this.#answers.shift());
		}
	}
}

async function choose(dialog, choice) {
	const value = typeof choice === "function" ? await choice(dialog) : choice;
	if (value === undefined || fits(dialog, value)) return value;
	throw new Error(`${JSON.stringify(value)} does not answer ${JSON.stringify(dialog)}`);
}

function fits(dialog, value) {
	if (dialog.kind === "select") return dialog.options.includes(value);
	return typeof value === (dialog.kind === "confirm" ? "boolean" : "string");
}
