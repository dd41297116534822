import { randomUUID } from "node:crypto";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Action } from "../../machines/actions.ts";
import { isSpent } from "../../machines/budget.ts";
import { decide, present } from "../../machines/decide.ts";
import type { Facts, Input } from "../../machines/inputs.ts";
import { withheldTools } from "../../machines/scope.ts";
import { currentPlanId, isInFlight, type State } from "../../machines/state.ts";
import { type Status, statusOf } from "../../machines/status.ts";
import { errorMessage } from "../text.ts";
import { OCCASIONAL_TOOLS, OWN_TOOLS } from "../tools/declarations.ts";
import { type Level, tell } from "../ui/tell.ts";
import { budgetFacts } from "./budget-facts.ts";
import { Journal } from "./journal.ts";
import type { Spend } from "./ledger.ts";
import { isSwitchedOn } from "./settings.ts";
import { reconcileTools } from "./tool-scope.ts";

/** pi announces the end of a run, but not that of a branch summary, so waiting also looks now and then. */
const POLL_MS = 100;

/** The loop between pi and the machines: decide, append, reconcile, act. It holds live handles and no protocol state. */
export class Host {
	readonly pi: ExtensionAPI;
	readonly ctx: ExtensionContext;
	readonly journal: Journal;
	/** What a side call or a command is doing, for display only. */
	activity: string | undefined;
	readonly #listeners = new Set<() => void>();
	readonly #preparations = new Set<AbortController>();
	readonly #toolsOnOffer: readonly string[];
	#perform: ((action: Action) => void) | undefined;
	#run: AbortController | undefined;
	#moment = new AbortController();
	#jobs = 0;
	#closed = false;

	constructor(pi: ExtensionAPI, ctx: ExtensionContext) {
		this.pi = pi;
		this.ctx = ctx;
		this.journal = new Journal(pi, ctx.sessionManager);
		this.#toolsOnOffer = isSwitchedOn(ctx, "taskPlans") ? OCCASIONAL_TOOLS : OWN_TOOLS;
	}

	get state(): State {
		return present(this.journal.cursor.fold, this.isLive);
	}

	get status(): Status {
		const { dollars, byModel, cap = {} } = this.spend;
		return {
			...statusOf(this.journal.cursor.fold, this.isLive, dollars),
			...(byModel.size > 0 && { costByModel: Object.fromEntries(byModel) }),
			...(Object.keys(cap).length > 0 && { budget: cap }),
		};
	}

	get spend(): Spend {
		return this.journal.spend(currentPlanId(this.journal.cursor.fold.state), this.isLive ? Date.now() : undefined);
	}

	get isLive(): boolean {
		return this.#run !== undefined;
	}

	get isOverBudget(): boolean {
		const { spend } = this;
		return isSpent(spend.cap, spend);
	}

	/** The model has closed its plan, and the same run goes on. */
	get isInEpilogue(): boolean {
		return this.journal.cursor.meter?.isEpilogue ?? false;
	}

	/** After this, `pi` and `ctx` throw when used. */
	get isClosed(): boolean {
		return this.#closed;
	}

	/** Nothing is running, and nothing will start by itself. */
	get isAtRest(): boolean {
		return this.#closed || (!this.isLive && this.#jobs === 0 && this.ctx.isIdle());
	}

	/** Aborts when the plan stops running. */
	get runSignal(): AbortSignal {
		return this.#run?.signal ?? AbortSignal.abort();
	}

	/** Aborts at the next change of state, so that a dialog cannot outlive the question it asks. */
	get momentSignal(): AbortSignal {
		return this.#moment.signal;
	}

	/** The core calls this as it loads, and only the core dispatches. */
	performWith(perform: (action: Action) => void): void {
		this.#perform = perform;
	}

	/** Reads, decides and appends without yielding. Returns the reason if the input is refused. */
	dispatch(input: Input): string | undefined {
		if (this.#closed) return "The session has ended.";
		const { fold } = this.journal.cursor;
		const withheld = withheldTools(this.state);
		const decision = decide(fold, input, this.#factsFor(input));
		if ("refusal" in decision) return decision.refusal;
		if (!decision.entry) return undefined;

		try {
			this.journal.append(decision.entry);
		} catch (error) {
			// Work that cannot be recorded must not go on.
			this.interrupt();
			throw error;
		}
		if (isInFlight(this.journal.cursor.fold.state)) this.#run ??= new AbortController();
		else this.#endRun();
		this.#changed(withheld);
		for (const action of decision.actions) this.#perform?.(action);
		return undefined;
	}

	/** As `dispatch`, for a caller that passes refusals on as errors. */
	demand(input: Input): void {
		const refusal = this.dispatch(input);
		if (refusal) throw new Error(refusal);
	}

	/** Ends whatever is live and writes nothing. Work in flight then reads as interrupted. */
	interrupt(): void {
		const withheld = withheldTools(this.state);
		this.stopPreparing();
		this.#endRun();
		this.#changed(withheld);
	}

	close(): void {
		this.interrupt();
		this.#closed = true;
		this.refresh();
	}

	/** Runs work in the background. If it throws, the plan stops rather than hangs. */
	spawn(job: () => Promise<void>): void {
		this.#jobs++;
		void job()
			.catch((error: unknown) => {
				if (this.#closed) return;
				this.interrupt();
				this.tell(`Waymark stopped: ${errorMessage(error)}`, "error");
			})
			.finally(() => {
				this.#jobs--;
				this.refresh();
			});
	}

	tell(text: string, level: Level = "info"): void {
		if (!this.#closed) tell(this.ctx, text, level);
	}

	showActivity(text: string | undefined): void {
		this.activity = text;
		this.refresh();
	}

	/** Brings the active tools in line with the state, giving back `giveBack`. */
	reconcileTools(giveBack: readonly string[]): void {
		reconcileTools(this.pi, this.state, {
			giveBack,
			onOffer: this.#toolsOnOffer,
			isMidRun: !this.ctx.isIdle(),
			hasMasks: this.journal.cursor.hasMasks ?? false,
		});
	}

	/** Runs the part of a command that comes before its plan exists, where a cancel would find nothing to end. */
	async prepare<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
		const preparation = new AbortController();
		this.#preparations.add(preparation);
		try {
			return await work(preparation.signal);
		} finally {
			this.#preparations.delete(preparation);
		}
	}

	/** False if there was nothing to stop. */
	stopPreparing(): boolean {
		for (const preparation of this.#preparations) preparation.abort();
		return this.#preparations.size > 0;
	}

	subscribe(listener: () => void): () => void {
		this.#listeners.add(listener);
		return () => this.#listeners.delete(listener);
	}

	/** Tells waiters and displays to look again. */
	refresh(): void {
		for (const listener of this.#listeners) listener();
	}

	/** Resolves once `condition` holds, or the session has ended. */
	async until(condition: () => boolean): Promise<void> {
		while (!this.#closed && !condition()) {
			const { promise, resolve } = Promise.withResolvers<void>();
			const unsubscribe = this.subscribe(resolve);
			const timer = setTimeout(resolve, POLL_MS);
			await promise;
			unsubscribe();
			clearTimeout(timer);
		}
	}

	/** Resolves to false if `signal` aborts first. */
	async untilIdle(signal: AbortSignal): Promise<boolean> {
		await this.until(() => signal.aborted || this.ctx.isIdle());
		return !signal.aborted;
	}

	#factsFor(input: Input): Facts {
		const freshId = randomUUID().slice(0, 8);
		return { live: this.isLive, attended: this.ctx.hasUI, freshId, ...budgetFacts(this, input) };
	}

	#endRun(): void {
		this.#run?.abort();
		this.#run = undefined;
	}

	#changed(withheldBefore: readonly string[]): void {
		this.#moment.abort();
		this.#moment = new AbortController();
		this.reconcileTools(withheldBefore);
		this.refresh();
	}
}
