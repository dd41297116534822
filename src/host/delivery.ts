import type { InputEvent } from "@earendil-works/pi-coding-agent";
import { firstLine } from "../text.ts";
import { GUIDANCE_MESSAGE } from "./entry-types.ts";
import type { Host } from "./host.ts";

const SWALLOWED = "The prompt started no turn. Another extension may have intercepted it.";
/** Short, since another extension may have taken the prompt, and then no run comes. */
const TYPED_PATIENCE_MS = 1000;

interface Outgoing {
	readonly signal: AbortSignal;
	/** Absent while it waits for pi to be idle. */
	sent?: { readonly headline: string; readonly at: number };
}

/** Starts, steers and stops pi's turns on a plan's behalf. */
export class Delivery {
	readonly #host: Host;
	#outgoing: Outgoing | undefined;
	/** When pi took a prompt from the user whose run has not begun. */
	#typedAt: number | undefined;
	#hasSteered = false;
	#patienceMs = 3000;
	#isDialogOpen = false;
	#abortedByUs = false;

	constructor(host: Host) {
		this.#host = host;
		// pi reports only the outermost dialog, and one may be open already.
		host.pi.on("ui_prompt_start", () => {
			this.#isDialogOpen = true;
		});
		host.pi.on("ui_prompt_end", () => {
			this.#isDialogOpen = false;
		});
		host.pi.on("agent_start", () => {
			this.#typedAt = undefined;
			host.refresh();
		});
	}

	noteUsersPrompt({ streamingBehavior }: InputEvent): void {
		if (this.#host.ctx.isIdle()) this.#typedAt = Date.now();
		this.#hasSteered ||= streamingBehavior === "steer";
	}

	/** Whether a message from the user will open the next turn. Asking resets it. */
	takeSteering(): boolean {
		const isWaiting = this.#hasSteered && this.#host.ctx.hasPendingMessages();
		this.#hasSteered = false;
		return isWaiting;
	}

	/** A prompt is on its way and its turn has not begun. */
	get isSending(): boolean {
		return this.#outgoing !== undefined && !this.#outgoing.signal.aborted;
	}

	/** pi has the prompt, and will start its turn next. */
	get hasHandedOver(): boolean {
		return this.isSending && this.#outgoing?.sent !== undefined;
	}

	get isDialogOpen(): boolean {
		return this.#isDialogOpen;
	}

	/** Starts a normal turn once pi is idle. pi does not say when an `input` handler swallows one, so silence pauses. */
	prompt(compose: () => Promise<string> | string): void {
		const host = this.#host;
		const outgoing: Outgoing = { signal: host.runSignal };
		const isOver = (): boolean => this.#outgoing !== outgoing || outgoing.signal.aborted;
		this.#outgoing = outgoing;
		host.spawn(async () => {
			const text = await compose();
			if (!(await host.untilIdle(outgoing.signal)) || isOver()) return;
			outgoing.sent = { headline: firstLine(text), at: Date.now() };
			// If the user's own prompt wins the race for this moment, ours follows it instead of being dropped.
			host.pi.sendUserMessage(text, { deliverAs: "followUp" });
			host.refresh();
			let deadline = Date.now() + this.#patienceMs;
			await host.until(() => {
				if (this.isDialogOpen || !host.ctx.isIdle()) deadline = Date.now() + this.#patienceMs;
				return isOver() || Date.now() > deadline;
			});
			if (!isOver()) host.dispatch({ type: "pause", pause: { reason: "no_progress", detail: SWALLOWED } });
		});
	}

	/**
	 * Notes that a message has reached pi, and says whether it is ours. An `input` handler may have reworded it, so an
	 * extension's message that opens a run just when ours should is taken for ours.
	 */
	receive(text: string, position: "opens" | "follows"): boolean {
		const { sent, signal } = this.#outgoing ?? {};
		const isExpected = position === "opens" && !signal?.aborted;
		if (!sent || !(isExpected || text.includes(sent.headline))) return false;
		this.#outgoing = undefined;
		this.#host.refresh();
		if (signal?.aborted) {
			// The plan stopped while this was on its way. If slow `input` handlers were the cause, allow for them.
			this.#patienceMs = Math.max(this.#patienceMs, 2 * (Date.now() - sent.at));
			this.abortTurn();
		}
		return true;
	}

	/** Words that only the model sees, for the run in progress. They keep it from settling. */
	nudge(text: string): void {
		if (this.#host.ctx.isIdle()) return;
		this.#host.pi.sendMessage(
			{ customType: GUIDANCE_MESSAGE, content: text, display: false },
			{ deliverAs: "steer" },
		);
	}

	/** Words that only the model sees, in its next request. They cause none. */
	note(text: string): void {
		this.#host.pi.sendMessage(
			{ customType: GUIDANCE_MESSAGE, content: text, display: false },
			{ triggerTurn: false },
		);
	}

	abortTurn(): void {
		if (this.#host.ctx.isIdle()) return;
		this.#abortedByUs = true;
		this.#host.ctx.abort();
	}

	/**
	 * Call after interrupting, as the session ends. pi cannot take a prompt back, and would run one that is on its way,
	 * ours or the user's, after the end, with no gates and no record. So this lets it arrive, and stops it.
	 */
	async recall(): Promise<void> {
		const host = this.#host;
		const due = (): number =>
			Math.max((this.#outgoing?.sent?.at ?? 0) + this.#patienceMs, (this.#typedAt ?? 0) + TYPED_PATIENCE_MS);
		await host.until(() => Date.now() > due());
		this.abortTurn();
		const deadline = Date.now() + this.#patienceMs;
		await host.until(() => host.ctx.isIdle() || Date.now() > deadline);
	}

	/** Whether the run that has just settled was aborted from here. Asking resets it. */
	takeAbort(): boolean {
		const abortedByUs = this.#abortedByUs;
		this.#abortedByUs = false;
		return abortedByUs;
	}
}
