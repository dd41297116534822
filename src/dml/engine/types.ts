import type { OutputType } from "../../../machines/outputs.ts";

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export interface MemoryMessage {
	role: "system" | "user" | "assistant";
	content: string;
}

/** A `tool/1,2` clause. Its inputs are strings, under their source names. */
export interface ProgramTool {
	name: string;
	description: string;
	inputs: string[];
}

/** What one model turn gives the program: the task's outputs, or calls to run before the next turn. */
export type TurnValue =
	{ outputs: { [name: string]: Json } } | { effect: number; calls: { name: string; args: string[] }[] };

/** One model turn of `task/N` or `prompt/N`. Its value is a `TurnValue`; the host ends a task that goes on too long. */
export interface TaskRequest {
	kind: "task";
	text: string;
	memory: MemoryMessage[];
	outputs: { name: string; type: OutputType }[];
	tools: ProgramTool[];
	/** The earlier turns of this task, oldest first: each one's `effect`, and one result for each of its calls. */
	turns: { effect: number; results: Json[] }[];
}

/** `input/2`. Its value is the user's text. A result that is not ok ends the run with an error. */
interface InputRequest {
	kind: "input";
	prompt: string;
}

/** `path` is as the program wrote it: the host resolves it and checks it. Its value is a `FileValue`. */
export interface FileRequest {
	kind: "file";
	operation:
		| "read"
		| "write"
		| "append"
		| "exists_file"
		| "exists_directory"
		| "directory_files"
		| "make_directory"
		| "make_directory_path"
		| "delete_file"
		| "delete_directory";
	path: string;
	/** For `write` and `append`. */
	text?: string;
}

/** `value` is the text, a boolean, the sorted names, or `true`. An `error` is thrown in the program. */
export type FileValue = { value: Json } | { error: "missing" | "denied" | "failed"; message: string };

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

/** `with_rollback/1`. A checkpoint's value has its `index`, and a rollback names one. */
export type RollbackRequest = { kind: "checkpoint" } | { kind: "rollback"; checkpoint: number };

/** Something that only the host can do. `index` counts a run's effects from 0; `hash` identifies the request. */
export interface Effect {
	index: number;
	hash: string;
	request: TaskRequest | ExecRequest | InputRequest | FileRequest | ClockRequest | RollbackRequest;
}

/** A result that is not ok makes the goal fail. */
export type EffectResult = { ok: true; value: Json } | { ok: false; reason: string };

/** A call found by reading the source. Only what is written as a literal is known. */
export type FoundCall =
	| { kind: "output"; text: string }
	| { kind: "task"; text?: string }
	| { kind: "rollback" }
	| { kind: "exec"; operation: string; args: ExecRequest["args"] };

export type StaticCall = FoundCall & { file: string; line: number; column: number };

export interface LoadOptions {
	readonly signal?: AbortSignal | undefined;
	/** The text of a workspace file that the program consults. Throws with the reason if there is none. */
	readonly readSource?: (path: string) => string;
}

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
	/** In source order. */
	readonly calls: readonly StaticCall[];
	/** Lint that does not stop the program, a line each: `file:line:column: text`. */
	readonly warnings: readonly string[];
	/** Never rejects. The worker has ended when it resolves. */
	run(options: RunOptions): Promise<Outcome>;
	reply(result: EffectResult): void;
	/** Ends the worker at once, whatever it is doing. */
	close(): void;
}
