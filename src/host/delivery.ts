import { firstLine } from "../text.ts";
import { GUIDANCE_MESSAGE } from "./entry-types.ts";
import type { Host } from "./host.ts";

const SWALLOWED = "The prompt started no turn. Another extension may have intercepted it.";

interface Sent {
	readonly headline: string;
	readonly at: number;
	readonly signal: AbortSignal;
}

/** Starts, steers and stops pi's turns on a plan's behalf. */
export class Delivery {
	readonly #host: Host;
	#sent: Sent | undefined;
	#patienceMs = 3000;
	#openDialogs = 0;
	#abortedByUs = false;

	constructor(host: Host) {
		this.#host = host;
		host.pi.on("ui_prompt_start", () => {
			this.#openDialogs++;
		});
		host.pi.on("ui_prompt_end", () => {
			this.#openDialogs--;
		});
	}

	/** A prompt is on its way and its turn has not begun. */
	get isSending(): boolean {
		return this.#sent !== undefined && !this.#sent.signal.aborted;
	}

	get isDialogOpen(): boolean {
		return this.#openDialogs > 0;
	}

	/** Starts a normal turn. pi does not say when an `input` handler swallows one, so silence pauses the plan. */
	prompt(text: string): void {
		const host = this.#host;
		const sent: Sent = { headline: firstLine(text), at: Date.now(), signal: host.runSignal };
		this.#sent = sent;
		// If the user's own prompt wins the race for this moment, ours follows it instead of being dropped.
		host.pi.sendUserMessage(text, { deliverAs: "followUp" });
		host.spawn(async () => {
			let deadline = sent.at + this.#patienceMs;
			const isSettled = (): boolean => this.#sent !== sent || sent.signal.aborted;
			await host.until(() => {
				if (this.isDialogOpen || !host.ctx.isIdle()) deadline = Date.now() + this.#patienceMs;
				return isSettled() || Date.now() > deadline;
			});
			if (!isSettled()) host.dispatch({ type: "pause", pause: { reason: "no_progress", detail: SWALLOWED } });
		});
		host.refresh();
	}

	/** Notes that a user message has reached pi, and says whether it is ours. */
	receive(text: string): boolean {
		const sent = this.#sent;
		if (!sent || (sent.signal.aborted && !text.includes(sent.headline))) return false;
		this.#sent = undefined;
		this.#host.refresh();
		if (sent.signal.aborted) {
			// The plan stopped while this was on its way. If slow `input` handlers were the cause, allow for them.
			this.#patienceMs = Math.max(this.#patienceMs, 2 * (Date.now() - sent.at));
			this.abortTurn();
		}
		return true;
	}

	/** Keeps a run going that is about to settle, with words that only the model sees. */
	nudge(text: string): void {
		this.#host.pi.sendMessage(
			{ customType: GUIDANCE_MESSAGE, content: text, display: false },
			{ deliverAs: "followUp" },
		);
	}

	abortTurn(): void {
		if (this.#host.ctx.isIdle()) return;
		this.#abortedByUs = true;
		this.#host.ctx.abort();
	}

	/** Whether the run that has just settled was aborted from here. Asking resets it. */
	takeAbort(): boolean {
		const abortedByUs = this.#abortedByUs;
		this.#abortedByUs = false;
		return abortedByUs;
	}
}
