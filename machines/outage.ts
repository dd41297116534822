import type { ProviderFailure } from "./schemas.ts";

const SECOND = 1000;
const FIRST_WAIT = 5 * SECOND;
const LONGEST_WAIT = 15 * 60 * SECOND;
const LONGEST_OUTAGE = 6 * 60 * 60 * SECOND;
const ODD_ERROR_WAIT = SECOND / 4;
const MAX_ODD_ERRORS = 5;

/** Provider failures in a row. */
export interface Outage {
	readonly since: number;
	readonly failures: number;
	/** Those that were neither a rate limit nor a server fault, or that cost money to try again. */
	readonly oddErrors: number;
	readonly retryAt: number;
	readonly message: string;
}

export function extendOutage(outage: Outage | undefined, failure: ProviderFailure): Outage {
	const earlier = failure.afterSuccess ? undefined : outage;
	const failures = (earlier?.failures ?? 0) + 1;
	const isBusy = failure.kind === "busy";
	const oddErrors = isBusy && !failure.isCostly ? 0 : (earlier?.oddErrors ?? 0) + 1;
	const wait = isBusy ? Math.min(FIRST_WAIT * 2 ** (failures - 1), LONGEST_WAIT) : ODD_ERROR_WAIT * oddErrors;
	// A reset time that has already passed must not become a tight loop.
	const retryAt = failure.resetAt === undefined ? failure.at + wait : Math.max(failure.resetAt, failure.at + SECOND);
	return { since: earlier?.since ?? failure.at, failures, oddErrors, retryAt, message: failure.message };
}

/** An audit or a review that failed inside a tool call is tried again only by paying the model to make the call again. */
export function inToolCall(failure: ProviderFailure): ProviderFailure {
	return { ...failure, isCostly: true };
}

export function isWorthWaitingOut(outage: Outage | undefined, failure: ProviderFailure): boolean {
	const { oddErrors, retryAt, since } = extendOutage(outage, failure);
	return failure.kind !== "credentials" && oddErrors < MAX_ODD_ERRORS && retryAt - since <= LONGEST_OUTAGE;
}
