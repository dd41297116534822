import { type AssistantMessage, isRetryableAssistantError } from "@earendil-works/pi-ai";
import type { ProviderFailure } from "../../machines/schemas.ts";
import { clip } from "../text.ts";

export interface ProviderResponse {
	readonly status: number;
	readonly headers: Record<string, string>;
}

const MAX_MESSAGE_LENGTH = 500;
const BAD_CREDENTIALS = /\b401\b|unauthori[sz]ed|authentication|(invalid|incorrect|no) (x-)?api.?key/i;
const RESET_IN_TEXT = /(?:try again|retry|resets?) (?:in|after) ~?(\d+(?:\.\d+)?) ?(ms|s|m|h)/i;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

export function describeFailure(
	reply: AssistantMessage,
	response: ProviderResponse | undefined,
	afterSuccess: boolean,
): ProviderFailure {
	const message = clip(reply.errorMessage ?? "The model request failed.", MAX_MESSAGE_LENGTH);
	const status = response && response.status >= 400 ? response.status : Number(/^\d{3}\b/.exec(message)?.[0] ?? 0);
	if (status === 429 || status >= 500 || (status === 0 && isRetryableAssistantError(reply))) {
		return busy(message, response?.headers["retry-after"], afterSuccess);
	}
	const isCredentials = status === 401 || status === 403 || BAD_CREDENTIALS.test(message);
	return { kind: isCredentials ? "credentials" : "other", message, at: Date.now(), afterSuccess };
}

function busy(message: string, retryAfter: string | undefined, afterSuccess: boolean): ProviderFailure {
	const at = Date.now();
	const resetAt = Math.ceil(resetTime(message, retryAfter, at));
	const shown = clip(message, MAX_MESSAGE_LENGTH);
	return { kind: "busy", message: shown, at, afterSuccess, ...(resetAt > 0 && { resetAt }) };
}

/** NaN if the provider names none. */
function resetTime(message: string, retryAfter: string | undefined, now: number): number {
	if (retryAfter) return /^[\d.]+$/.test(retryAfter) ? now + Number(retryAfter) * 1000 : Date.parse(retryAfter);
	const [, amount, unit = ""] = RESET_IN_TEXT.exec(message) ?? [];
	return now + Number(amount) * (UNIT_MS[unit.toLowerCase()] ?? Number.NaN);
}

/** For a side call, whose other failures have outcomes of their own. */
export function rateLimitIn(message: string): ProviderFailure | undefined {
	return /\b429\b|rate.?limit/i.test(message) ? busy(message, undefined, false) : undefined;
}

export function missingModel(message: string): ProviderFailure {
	return { kind: "credentials", message, at: Date.now(), afterSuccess: false };
}
