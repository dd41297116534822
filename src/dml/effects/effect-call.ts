import { consentNeeded } from "../../../machines/consent.ts";
import type { EventOf } from "../../../machines/events.ts";
import type { EffectRecord, Intent } from "../../../machines/schemas.ts";
import { whyNoModel } from "../../host/facts.ts";
import type { Host } from "../../host/host.ts";
import { missingModel } from "../../host/provider-failure.ts";
import type { Site } from "../../host/services.ts";
import { headline, plainText, visible } from "../../text.ts";
import { fitDialog } from "../../ui/preview.ts";
import type { Workspace } from "../../verify/workspace.ts";
import type { Effect, EffectResult } from "../engine/types.ts";

const MAX_LABEL_LENGTH = 80;

type Found = Pick<EventOf<"effect.settled">, "round" | "audit">;

/** One effect being performed, for one attempt. Its result goes to the journal, and reaches the engine from there. */
export class EffectCall {
	readonly host: Host;
	readonly workspace: Workspace;
	readonly effect: Effect;
	readonly attempt: string;
	readonly signal: AbortSignal;

	constructor({ host, workspace }: Site, effect: Effect, attempt: string, signal: AbortSignal) {
		this.host = host;
		this.workspace = workspace;
		this.effect = effect;
		this.attempt = attempt;
		this.signal = signal;
	}

	settle(kind: EffectRecord["kind"], description: string, result: EffectResult, found: Found = {}): void {
		if (this.signal.aborted) return;
		const { host, attempt } = this;
		const { index, hash } = this.effect;
		const label = headline(description, MAX_LABEL_LENGTH);
		if (!result.ok) host.tell(`${label} failed: ${result.reason}`, "warning");
		host.dispatch({ type: "settleEffect", attempt, index, effect: { kind, hash, label, result }, ...found });
	}

	/** For an effect that may have changed files. */
	async settleWork(...settlement: Parameters<EffectCall["settle"]>): Promise<void> {
		if (!this.signal.aborted) await this.workspace.watch("afterWork");
		this.settle(...settlement);
	}

	/** A run inside the model's own tool call would wait for ever. False if the run stops first. */
	async untilIdle(): Promise<boolean> {
		return this.host.state.execution.context.program.byModel
			? !this.signal.aborted
			: this.host.untilIdle(this.signal);
	}

	/** Pauses the run if it has no model. */
	lacksModel(): boolean {
		const reason = whyNoModel(this.host);
		if (reason) this.host.dispatch({ type: "failModelCall", attempt: this.attempt, failure: missingModel(reason) });
		return reason !== undefined;
	}

	/**
	 * Gets the user's consent to a command or a write, and records the intent before it is carried out.
	 * `stopped`: the run has paused or ended, and the effect stays unanswered.
	 */
	async begin(description: string, needs: Intent["needs"]): Promise<"allowed" | "declined" | "stopped"> {
		const { host, attempt, signal } = this;
		const question = consentNeeded(host.state.execution.context, needs);
		if (question === "declined") return "declined";
		const answer = question && host.ctx.hasUI ? await this.#ask(question, description, needs) : undefined;
		if (!signal.aborted) await this.workspace.watch("beforeWork");
		if (!signal.aborted) await this.#markStart();
		if (signal.aborted) return "stopped";
		// Esc is not enough to write off a command that may have run.
		if (answer === "No" || (question === "grant" && host.ctx.hasUI && answer === undefined)) return "declined";
		const intent = { index: this.effect.index, label: headline(description, MAX_LABEL_LENGTH), needs };
		const refusal = host.dispatch({ type: "beginEffect", attempt, intent, consented: answer === "Yes" });
		return refusal || signal.aborted ? "stopped" : "allowed";
	}

	/** Changed tests are judged against the files as they were before the program's first change, whatever makes it. */
	async #markStart(): Promise<void> {
		const { trees, program } = this.host.state.execution.context;
		if (trees.atStart || !program.outline.some(({ executor }) => executor === "pi")) return;
		this.workspace.mark();
		await this.workspace.marked();
	}

	/** It opens unasked, while the user may be typing, so it starts on No. */
	#ask(question: "redo" | "grant", description: string, needs: Intent["needs"]): Promise<string | undefined> {
		const { path } = this.host.state.execution.context.program;
		const asks = {
			redo: "This was interrupted, and may have taken effect already. Do it again?",
			"allow-bash": `Let ${path} run this command?`,
			"allow-writes": `Let ${path} write and delete files in this project for the rest of this run? First:`,
		};
		const title = fitDialog(this.host, asks[question === "redo" ? question : needs], [visible(description)]);
		return this.host.ctx.ui.select(plainText(title), ["No", "Yes"], { signal: this.signal });
	}
}
