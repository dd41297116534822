import type { Effect, FoundCall, Outcome } from "./types.ts";

/** Each counter is the first item of an array over shared memory. */
export interface WorkerData {
	source: string;
	/** This run only repeats a failed one, noting each goal, to find where it threw. */
	isLocating: boolean;
	/** The WebAssembly module, if an earlier worker has compiled it. */
	compiled: object | undefined;
	/** Raised by the host after each message it posts, to wake the worker. */
	posted: Int32Array;
	/** Raised by the worker at each effect, replayed ones included, for the watchdog. */
	progress: Int32Array;
}

/** Fields named `term` hold Prolog text. */
export interface StartMessage {
	term: string;
	replay: { hash: string; term: string }[];
	skipOutputs: number;
}

export interface ReplyMessage {
	term: string;
}

interface Remark {
	offset: number;
	message: string;
}

type Report =
	| { type: "loaded"; calls: { offset: number; call: FoundCall }[]; warnings: Remark[] }
	| { type: "refused"; problems: Remark[] }
	| { type: "include"; path: string }
	| { type: "source"; path: string; text: string }
	| { type: "thrown"; from: number | null; to: number | null }
	| { type: "output" | "log"; text: string }
	| { type: "ended"; outcome: Outcome };

/** One line of JSON from Prolog to the worker. */
export type Frame = Report | { type: "request"; request: Effect["request"] } | { type: "sleep"; seconds: number };

/** From the worker to the host. */
export type WorkerMessage = Report | { type: "effect"; effect: Effect } | { type: "compiled"; compiled: object };
