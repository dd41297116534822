import { Worker } from "node:worker_threads";
import type { ReplyMessage, StartMessage, WorkerData, WorkerMessage } from "./protocol.ts";
import { cleanSource, createLocator } from "./source.ts";
import { resultTerm, toTerm } from "./terms.ts";
import type { EffectResult, Engine, Outcome, RunOptions, StaticCall } from "./types.ts";

const MAX_COMPUTE_SECONDS = 60;

/** Reads and lints a program in a new worker, running none of it. Rejects with one line for each problem. */
export async function loadProgram(file: string, source: string, signal?: AbortSignal): Promise<Engine> {
	signal?.throwIfAborted();
	const engine = new WorkerEngine(file, cleanSource(file, source), signal);
	const outcome = await Promise.race([engine.loaded, engine.ended]);
	if (!outcome) return engine;
	signal?.throwIfAborted();
	throw new Error(outcome.kind === "error" ? outcome.message : `${file}:1:1: the engine stopped while loading`);
}

class WorkerEngine implements Engine {
	calls: readonly StaticCall[] = [];
	readonly #loaded = Promise.withResolvers<undefined>();
	readonly #ended = Promise.withResolvers<Outcome>();
	readonly loaded = this.#loaded.promise;
	readonly ended = this.#ended.promise;

	readonly #file: string;
	readonly #data: WorkerData;
	readonly #worker: Worker;
	readonly #signal: AbortSignal | undefined;
	#state: "loading" | "ready" | "computing" | "waiting" | "ended" = "loading";
	#options: RunOptions | undefined;
	#watchdog: NodeJS.Timeout | undefined;

	constructor(file: string, source: string, signal: AbortSignal | undefined) {
		this.#file = file;
		this.#signal = signal;
		this.#data = { source, posted: sharedCounter(), progress: sharedCounter() };
		// The host's flags and NODE_OPTIONS may name loaders that a worker cannot use.
		this.#worker = new Worker(new URL("./worker.mjs", import.meta.url), {
			workerData: this.#data,
			execArgv: [],
			env: {},
		});
		this.#worker.on("message", (message: WorkerMessage) => {
			try {
				if (this.#state !== "ended") this.#receive(message);
			} catch (error) {
				this.#fail(error instanceof Error ? error.message : String(error));
			}
		});
		this.#worker.on("error", (error) => this.#fail(`The engine crashed: ${error.message}`));
		this.#worker.on("exit", () => this.#fail("The engine stopped unexpectedly."));
		signal?.addEventListener("abort", this.close);
		this.#startWatchdog();
	}

	async run(options: RunOptions): Promise<Outcome> {
		if (this.#options) return { kind: "error", message: "An engine runs once. Load the program again." };
		this.#options = options;
		const { args, params, seed, gasLimit, skipOutputs } = options;
		this.#resume("ready", () => ({
			term: toTerm({
				args,
				params,
				seed,
				gasLimit,
				memory: options.memory.map(({ role, content }) => [role, content]),
			}),
			replay: options.replay.map(({ hash, result }) => ({ hash, term: resultTerm(result) })),
			skipOutputs,
		}));
		return this.ended;
	}

	reply(result: EffectResult): void {
		this.#resume("waiting", () => ({ term: resultTerm(result) }));
	}

	readonly close = (): void => this.#end({ kind: "closed" });

	#resume(from: "ready" | "waiting", encode: () => StartMessage | ReplyMessage): void {
		if (this.#state !== from) return;
		this.#state = "computing";
		try {
			this.#worker.postMessage(encode());
		} catch (error) {
			return this.#fail(`A value could not be passed to the program: ${String(error)}`);
		}
		Atomics.add(this.#data.posted, 0, 1);
		Atomics.notify(this.#data.posted, 0);
		this.#startWatchdog();
	}

	#receive(message: WorkerMessage): void {
		switch (message.type) {
			case "loaded": {
				const locate = createLocator(this.#data.source);
				this.calls = message.calls.map(({ offset, call }) => ({ line: locate(offset).line, ...call }));
				this.#pause("ready");
				return this.#loaded.resolve(undefined);
			}
			case "refused": {
				const locate = createLocator(this.#data.source);
				const lines = message.problems.map(({ offset, message }) => {
					const { line, column } = locate(offset);
					return `${this.#file}:${line}:${column}: ${message.replace(/\s*\n\s*/g, " ")}`;
				});
				return this.#end({ kind: "error", message: lines.join("\n") });
			}
			case "output":
				return this.#options?.onOutput(message.text);
			case "log":
				return this.#options?.onLog(message.text);
			case "effect":
				this.#pause("waiting");
				return this.#options?.onEffect(message.effect);
			case "ended":
				return message.outcome.kind === "error" ? this.#fail(message.outcome.message) : this.#end(message.outcome);
		}
	}

	/** Counts ticks, not elapsed time, so that a suspended laptop does not look like a runaway program. */
	#startWatchdog(): void {
		let lastProgress = Atomics.load(this.#data.progress, 0);
		let seconds = 0;
		this.#watchdog = setInterval(() => {
			const progress = Atomics.load(this.#data.progress, 0);
			seconds = progress === lastProgress ? seconds + 1 : 0;
			lastProgress = progress;
			if (seconds >= MAX_COMPUTE_SECONDS) {
				this.#fail(`The program reached the limit of ${MAX_COMPUTE_SECONDS} s of computing between effects.`);
			}
		}, 1000);
	}

	#pause(state: "ready" | "waiting" | "ended"): void {
		this.#state = state;
		clearInterval(this.#watchdog);
	}

	#fail(message: string): void {
		this.#end({ kind: "error", message: this.#state === "loading" ? `${this.#file}:1:1: ${message}` : message });
	}

	#end(outcome: Outcome): void {
		if (this.#state === "ended") return;
		this.#pause("ended");
		this.#signal?.removeEventListener("abort", this.close);
		const settle = () => this.#ended.resolve(outcome);
		this.#worker.terminate().then(settle, settle);
	}
}

function sharedCounter(): Int32Array {
	return new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
}
