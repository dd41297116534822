import { Worker } from "node:worker_threads";
import { errorMessage } from "../../text.ts";
import type { ReplyMessage, StartMessage, WorkerData, WorkerMessage } from "./protocol.ts";
import { cleanSource, Sources } from "./source.ts";
import { resultTerm, toTerm } from "./terms.ts";
import type { EffectResult, Engine, LoadOptions, Outcome, RunOptions, StaticCall } from "./types.ts";

const MAX_COMPUTE_SECONDS = 60;
const MAX_LOCATING_MS = 5000;
/** Noting each goal takes inferences of its own. */
const LOCATING_GAS_FACTOR = 3;
const MAX_GOAL_LENGTH = 200;

/** The engine's machine code. Later workers share it, and each still has a memory of its own. */
let compiled: object | undefined;

/** Reads and lints a program in a new worker, running none of it. Rejects with one line for each problem. */
export async function loadProgram(file: string, source: string, options: LoadOptions = {}): Promise<Engine> {
	const { signal } = options;
	signal?.throwIfAborted();
	const engine = new WorkerEngine(file, cleanSource(file, source), options, false);
	const outcome = await Promise.race([engine.loaded, engine.ended]);
	if (!outcome) return engine;
	signal?.throwIfAborted();
	throw new Error(outcome.kind === "error" ? outcome.message : `${file}:1:1: the engine stopped while loading`);
}

class WorkerEngine implements Engine {
	calls: readonly StaticCall[] = [];
	warnings: readonly string[] = [];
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
	readonly #sources = new Sources();
	readonly #readSource: LoadOptions["readSource"];
	readonly #included = new Map<string, string>();
	readonly #answered: { hash: string; result: EffectResult }[] = [];
	readonly #closing = new AbortController();
	#askedHash = "";
	#thrown: { from: number | null; to: number | null } | undefined;

	constructor(file: string, source: string, { signal, readSource }: LoadOptions, isLocating: boolean) {
		this.#file = file;
		this.#signal = signal;
		this.#readSource = readSource;
		this.#sources.add(file, source);
		this.#data = { source, isLocating, compiled, posted: sharedCounter(), progress: sharedCounter() };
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
				this.#fail(errorMessage(error));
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
		const outcome = await this.ended;
		if (outcome.kind !== "error" || !this.#thrown) return outcome;
		const { from, to } = this.#thrown;
		if (from === null || to === null) return this.#data.isLocating ? outcome : this.#locate(outcome, options);
		return this.#placed(outcome.message, from, to);
	}

	reply(result: EffectResult): void {
		this.#answered.push({ hash: this.#askedHash, result });
		this.#resume("waiting", () => ({ term: resultTerm(result) }));
	}

	readonly close = (): void => {
		this.#closing.abort();
		this.#end({ kind: "closed" });
	};

	/** Replays the run with every goal noted. It performs nothing, and spares runs that succeed the cost of the notes. */
	async #locate(failure: Outcome & { kind: "error" }, options: RunOptions): Promise<Outcome> {
		const signal = AbortSignal.any([this.#closing.signal, AbortSignal.timeout(MAX_LOCATING_MS)]);
		const readSource = (path: string): string => {
			const text = this.#included.get(path);
			if (text === undefined) throw new Error("there is no such file");
			return text;
		};
		if (signal.aborted) return failure;
		const again = new WorkerEngine(this.#file, this.#data.source, { signal, readSource }, true);
		if (await Promise.race([again.loaded, again.ended])) return failure;
		const located = await again.run({
			...options,
			gasLimit: options.gasLimit * LOCATING_GAS_FACTOR,
			replay: [...options.replay, ...this.#answered],
			onOutput: () => {},
			onLog: () => {},
			onEffect: again.close,
		});
		const { from, to } = again.#thrown ?? {};
		if (located.kind !== "error" || typeof from !== "number" || typeof to !== "number") return failure;
		return again.#placed(failure.message, from, to);
	}

	#placed(message: string, from: number, to: number): Outcome {
		const goal = this.#sources.excerpt(from, to).replace(/\s+/g, " ").slice(0, MAX_GOAL_LENGTH);
		return { kind: "error", message: this.#sources.describe(from, message) + (goal && `\n  in ${goal}`) };
	}

	#include(path: string): string {
		try {
			if (!this.#readSource) throw new Error("there is no workspace");
			const text = this.#included.get(path) ?? cleanSource(path, this.#readSource(path));
			this.#included.set(path, text);
			return resultTerm({ ok: true, value: text });
		} catch (error) {
			const isMissing = (error as NodeJS.ErrnoException).code === "ENOENT";
			return toTerm(isMissing || !(error instanceof Error) ? "there is no such file" : error.message);
		}
	}

	#post(message: StartMessage | ReplyMessage): void {
		this.#worker.postMessage(message);
		Atomics.add(this.#data.posted, 0, 1);
		Atomics.notify(this.#data.posted, 0);
	}

	#resume(from: "ready" | "waiting", encode: () => StartMessage | ReplyMessage): void {
		if (this.#state !== from) return;
		this.#state = "computing";
		try {
			this.#post(encode());
		} catch (error) {
			return this.#fail(`A value could not be passed to the program: ${String(error)}`);
		}
		this.#startWatchdog();
	}

	#receive(message: WorkerMessage): void {
		switch (message.type) {
			case "loaded":
				this.calls = message.calls.map(({ offset, call }) => ({ ...this.#sources.locate(offset), ...call }));
				this.warnings = message.warnings.map((warning) => this.#sources.describe(warning.offset, warning.message));
				this.#pause("ready");
				return this.#loaded.resolve(undefined);
			case "compiled":
				compiled = message.compiled;
				return;
			case "refused": {
				const lines = message.problems.map((problem) => this.#sources.describe(problem.offset, problem.message));
				return this.#end({ kind: "error", message: lines.join("\n") });
			}
			case "include":
				return this.#post({ term: this.#include(message.path) });
			case "source":
				return this.#sources.add(message.path, message.text);
			case "thrown":
				this.#thrown = message;
				return;
			case "output":
				return this.#options?.onOutput(message.text);
			case "log":
				return this.#options?.onLog(message.text);
			case "effect":
				this.#pause("waiting");
				this.#askedHash = message.effect.hash;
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
