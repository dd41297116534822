const MAX_IDENTICAL_TURNS = 3;
const MAX_REPETITIVE_TURNS = 20;
const MAX_TURNS_WITHOUT_PROGRESS = 300;
/** Looking at something a second time is ordinary work. */
const HARMLESS_REPEATS = 2;

/** One tool call, as hashes of what was asked and of what came back. */
export interface Exchange {
	readonly call: string;
	readonly result: string;
	/** A successful edit or write, whose result reads the same whatever it wrote. */
	readonly wrote: boolean;
}

/** Watches the turns of one run for a loop that would never let it end. */
export class LoopDetector {
	readonly #states = new Set<string>();
	/** How often each call, result and pair of both was seen since the last progress. */
	readonly #seen = new Map<string, number>();
	#identical = 0;
	#repetitive = 0;
	#unproductive = 0;

	/** Counts a turn. True if it was suspicious enough to be worth looking for progress. */
	observe(exchanges: readonly Exchange[]): boolean {
		const times = (key: string): number => this.#seen.get(key) ?? 0;
		const isIdentical = exchanges.every(({ call, result }) => times(call + result) >= HARMLESS_REPEATS);
		const isRepetitive = exchanges.every(
			({ call, result, wrote }) => times(call) > 0 || (!wrote && times(result) > 0),
		);
		for (const key of new Set(exchanges.flatMap(({ call, result }) => [call, result, call + result]))) {
			this.#seen.set(key, times(key) + 1);
		}
		this.#identical = isIdentical ? this.#identical + 1 : 0;
		this.#repetitive = isRepetitive ? this.#repetitive + 1 : 0;
		this.#unproductive++;
		return isRepetitive || this.#unproductive % MAX_REPETITIVE_TURNS === 0;
	}

	/** `mark` stands for the plan or the workspace as it is now. One not seen before is progress. */
	noteState(mark: string): void {
		if (this.#states.has(mark)) return;
		this.#states.add(mark);
		this.#seen.clear();
		this.#identical = 0;
		this.#repetitive = 0;
		this.#unproductive = 0;
	}

	/** Why the run must be stopped. */
	get verdict(): string | undefined {
		const unchanged = "and neither the plan nor the files changed.";
		if (this.#identical >= MAX_IDENTICAL_TURNS) {
			return `The model kept repeating its tool calls with the same results, ${unchanged}`;
		}
		if (this.#repetitive >= MAX_REPETITIVE_TURNS) {
			return `The model went in circles for ${this.#repetitive} turns, ${unchanged}`;
		}
		if (this.#unproductive >= MAX_TURNS_WITHOUT_PROGRESS) {
			return `The model took ${this.#unproductive} turns, ${unchanged}`;
		}
		return undefined;
	}
}
