export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export interface MemoryMessage {
	role: "system" | "user" | "assistant";
	content: string;
}

/** `list` alone leaves the items unchecked. */
export type OutputType = "string" | "integer" | "number" | "boolean" | "object" | "list" | { list: OutputType };

/** `task/N` or `prompt/N`. Its value is an object with one key for each output. */
export interface TaskRequest {
	kind: "task";
	text: string;
	memory: MemoryMessage[];
	outputs: { name: string; type: OutputType }[];
}

/** `exec/2`. Arguments are a list when the program gave them by position. */
export interface ExecRequest {
	kind: "exec";
	operation: string;
	args: Json[] | { [name: string]: Json };
}

/** `get_time/1`. Its value is in seconds. */
interface ClockRequest {
	kind: "clock";
}

/** Something that only the host can do. `index` counts a run's effects from 0; `hash` identifies the request. */
export interface Effect {
	index: number;
	hash: string;
	request: TaskRequest | ExecRequest | ClockRequest;
}

/** A result that is not ok makes the goal fail. */
export type EffectResult = { ok: true; value: Json } | { ok: false; reason: string };

/** A call found by reading the source, in source order. Only what is written as a literal is known. */
export type StaticCall = { line: number } & (
	| { kind: "output"; text: string }
	| { kind: "task"; text?: string }
	| { kind: "exec"; operation: string; args: ExecRequest["args"] }
);

export interface RunOptions {
	args: string[];
	params: { [name: string]: Json };
	memory: MemoryMessage[];
	seed: number;
	/** Thousands of inferences allowed between two effects. */
	gasLimit: number;
	/** Effects answered earlier. The engine replays them and reports none. */
	replay: readonly { hash: string; result: EffectResult }[];
	/** How many `output/1` lines were reported earlier. */
	skipOutputs: number;
	onOutput(text: string): void;
	onLog(text: string): void;
	/** The engine waits until `Engine.reply` is called. */
	onEffect(effect: Effect): void;
}

export type Outcome =
	/** `fallback`: it came from a last `agent_main` clause that only answers, after an earlier clause failed. */
	| { kind: "answered"; text: string; fallback: boolean }
	| { kind: "succeeded" }
	| { kind: "no_solution" }
	| { kind: "gave_up"; text: string }
	| { kind: "error"; message: string }
	| { kind: "diverged"; index: number }
	| { kind: "closed" };

/** One loaded program in its own worker. It runs once. */
export interface Engine {
	readonly calls: readonly StaticCall[];
	/** Never rejects. The worker has ended when it resolves. */
	run(options: RunOptions): Promise<Outcome>;
	reply(result: EffectResult): void;
	/** Ends the worker at once, whatever it is doing. */
	close(): void;
}
