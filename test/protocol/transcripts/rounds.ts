// Rounds of checks, and what they found.

import { FILES, late } from "./facts.ts";

/** `outcomes` are by command. */
export function round(outcomes, { approved = true, output, ...more } = {}) {
	const results = Object.entries<string>(outcomes).map(([command, outcome]) => {
		return { command, outcome, output: output ?? `${command}: ${outcome}`, approved };
	});
	return { results, missing: [], changedProtected: [], changedTests: [], files: FILES, ...more };
}

export function found(outcomes, { maxAttempts = 3, ...more } = {}) {
	return late("reportChecks", { maxAttempts, round: round(outcomes, more) });
}

/** With no attempt left. */
export const foundAtLast = (outcomes, more) => found(outcomes, { ...more, maxAttempts: 1 });

export const PASSES = found({ unit: "pass" });
export const FAILS = found({ unit: "fail" });
export const FAILS_AT_LAST = foundAtLast({ unit: "fail" });
