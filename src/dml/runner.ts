import { cleanupSessionResources } from "@earendil-works/pi-ai";
import { isPlanFile, lastFailure, type Program } from "../../machines/program.ts";
import { repeatsEarlier } from "../../machines/program-edits.ts";
import type { EffectRecord } from "../../machines/schemas.ts";
import { toolFacts } from "../host/facts.ts";
import type { Host } from "../host/host.ts";
import type { Site } from "../host/services.ts";
import { errorMessage, lines } from "../text.ts";
import type { Effect, EffectResult, Engine, Json, Outcome } from "./engine/types.ts";
import { Trace } from "./trace.ts";

type Conclusion = { ending: "answered" | "failed" | "crashed"; text: string };

/** Keeps an engine in step with the journal. Starting and resuming are the same: replay what is there, then go live. */
export class ProgramRunner {
	readonly #site: Site;
	#loaded: Engine | undefined;
	#run: ProgramRun | undefined;

	constructor(site: Site) {
		this.#site = site;
	}

	/** Calls `start`, and lets the run that it begins use the engine that the preflight has already booted. */
	startOn(engine: Engine, start: () => void): void {
		this.#loaded = engine;
		try {
			start();
		} finally {
			this.#loaded?.close();
			this.#loaded = undefined;
		}
	}

	evaluate(): void {
		if (this.#run && !this.#run.signal.aborted) return this.#run.advance();
		const run = new ProgramRun(this.#site);
		const loaded = this.#loaded;
		this.#run = run;
		this.#loaded = undefined;
		this.#site.host.spawn(() => run.start(loaded));
	}
}

/** One engine, for one attempt. */
class ProgramRun {
	readonly signal: AbortSignal;
	readonly #site: Site;
	readonly #host: Host;
	readonly #attempt: string;
	readonly #trace: Trace;
	#engine: Engine | undefined;
	#effects: Promise<typeof import("./effects/perform.ts")> | undefined;
	#waitingFor: Effect | undefined;
	#unprinted: string[] = [];

	constructor(site: Site) {
		const { host } = site;
		this.#site = site;
		this.#host = host;
		this.signal = host.runSignal;
		this.#trace = new Trace(host);
		this.#attempt = host.state.execution.context.attempt;
	}

	async start(loaded: Engine | undefined): Promise<void> {
		const engine = loaded ?? (await this.#reload());
		if (!engine) return;
		const { id } = this.#host.state.execution.context.plan;
		this.signal.addEventListener("abort", () => {
			engine.close();
			// A provider can keep a socket open for the model calls, and with it a pi that has nothing left to do.
			cleanupSessionResources(id);
		});
		await this.#markStart();
		const outcome = await this.#evaluate(engine);
		await this.#untilEvaluating();
		if (this.signal.aborted || outcome.kind === "closed") return;
		this.#flushOutput();
		const attempt = this.#attempt;
		if (outcome.kind === "diverged") this.#host.dispatch({ type: "diverge", attempt, index: outcome.index });
		else await this.#end(conclude(outcome, this.#program));
	}

	/** Closing compares protected files with the start, also in a run that never gets to a pi step. */
	async #markStart(): Promise<void> {
		const { plan, program, trees } = this.#host.state.execution.context;
		if (plan.protect.length === 0 || trees.atStart || program.effects.length > 0) return;
		this.#site.workspace.mark();
		await this.#site.workspace.marked();
	}

	/** An answer closes the plan only once its checks pass, and a step may have to be repaired before that. */
	async #end(conclusion: Conclusion): Promise<void> {
		const host = this.#host;
		while (!this.signal.aborted) {
			const { plan, program } = host.state.execution.context;
			const hasWork = conclusion.ending === "answered" && (plan.tasks.length > 0 || plan.contract !== undefined);
			if (hasWork && !program.byModel) await host.untilIdle(this.signal);
			const { workspace } = this.#site;
			const found =
				hasWork && !this.signal.aborted && (await Promise.all([workspace.files(), workspace.changedTests()]));
			if (this.signal.aborted) return;
			const closing = found && { closing: { files: found[0], changedTests: found[1], ...toolFacts(host) } };
			host.demand({ type: "endProgram", attempt: this.#attempt, ...conclusion, ...closing });
			if (!this.signal.aborted) await (await import("../verify/round.ts")).conductChecks(this.#site, undefined);
			await this.#untilEvaluating();
		}
	}

	/** Answers the effect that the engine waits for if the journal holds its result, and otherwise performs it. */
	advance(): void {
		const effect = this.#waitingFor;
		if (!effect || this.signal.aborted) return;
		const settled = this.#program.effects[effect.index];
		if (settled) {
			this.#waitingFor = undefined;
			const result = forEngine(settled);
			this.#trace.answered(effect, result);
			this.#engine?.reply(result);
		} else if (this.#host.state.execution.matches({ active: "evaluating" })) {
			this.#flushOutput();
			if (repeatsEarlier(this.#program, effect.hash)) {
				return this.#host.demand({
					type: "reuseEffect",
					attempt: this.#attempt,
					index: effect.index,
					hash: effect.hash,
				});
			}
			this.#trace.asked(effect);
			this.#host.spawn(async () => {
				this.#effects ??= import("./effects/perform.ts");
				await (await this.#effects).performEffect(this.#site, effect, this.#attempt, this.signal);
			});
		}
	}

	get #program(): Program {
		return this.#host.state.execution.context.program;
	}

	/** The source has loaded before, so a failure now is the engine's, and must not cost the run. */
	async #reload(): Promise<Engine | undefined> {
		const { path, source, consulted = [] } = this.#program;
		const readSource = (wanted: string): string => {
			const file = consulted.find((each) => each.path === wanted);
			if (!file) throw new Error(`${wanted} does not exist.`);
			return file.source;
		};
		try {
			const { loadProgram } = await import("./engine/engine.ts");
			return await loadProgram(path, source, { signal: this.signal, readSource });
		} catch (error) {
			const detail = `The engine did not start: ${errorMessage(error)}`;
			if (!this.signal.aborted) this.#host.dispatch({ type: "pause", pause: { reason: "interrupted", detail } });
			return undefined;
		}
	}

	#evaluate(engine: Engine): Promise<Outcome> {
		const { args, memory, seed, gasLimit, verbose, effects, outputs } = this.#program;
		const params = { workspace_path: this.#host.ctx.cwd, trace: verbose, gas_limit: gasLimit };
		this.#engine = engine;
		return engine.run({
			args,
			params,
			memory,
			seed,
			gasLimit,
			replay: effects.map((effect) => ({ hash: effect.hash, result: forEngine(effect) })),
			skipOutputs: outputs.length,
			onOutput: (text) => this.#print(text),
			onLog: (text) => this.#trace.log(text),
			onEffect: (effect) => {
				this.#waitingFor = effect;
				this.advance();
			},
		});
	}

	/** Lines printed in a burst share one journal entry. */
	#print(text: string): void {
		if (this.#unprinted.push(text) > 1) return;
		this.#host.spawn(async () => {
			await new Promise(setImmediate);
			await this.#untilEvaluating();
			this.#flushOutput();
		});
	}

	#flushOutput(): void {
		const printed = this.#unprinted.splice(0);
		if (printed.length === 0 || this.signal.aborted) return;
		this.#host.dispatch({ type: "print", attempt: this.#attempt, lines: printed });
		if (!this.#host.ctx.hasUI) this.#host.tell(printed.join("\n"));
	}

	/** A step that goes on in the user's own turn is already at work while the engine replays its way there. */
	#untilEvaluating(): Promise<void> {
		return this.#host.until(
			() => this.signal.aborted || this.#host.state.execution.matches({ active: "evaluating" }),
		);
	}
}

/** A model turn's reply is journaled only for the next turn, and the engine has no use for it. */
function forEngine({ kind, result }: EffectRecord): EffectResult {
	if (kind !== "task" || !result.ok) return result as EffectResult;
	const { reply: _, ...value } = result.value as { [key: string]: Json };
	return { ok: true, value };
}

function conclude(outcome: Exclude<Outcome, { kind: "closed" | "diverged" }>, program: Program): Conclusion {
	const failure = lastFailure(program);
	const cause = failure && `${failure.effect.label}: ${failure.reason}`;
	switch (outcome.kind) {
		case "answered":
			// Older plans say that they failed by answering from a fallback clause.
			if (outcome.fallback && isPlanFile(program)) return { ending: "failed", text: lines(outcome.text, cause) };
			return { ending: "answered", text: outcome.text };
		case "succeeded":
			return { ending: "answered", text: "" };
		case "gave_up":
			return { ending: "failed", text: lines(outcome.text, cause) };
		case "no_solution":
			return { ending: "failed", text: lines("The program has no solution: agent_main failed.", cause) };
		case "error":
			return { ending: "crashed", text: outcome.message };
	}
}
