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
	const at = Date.now();
	if (status === 429 || status >= 500 || (status === 0 && isRetryableAssistantError(reply))) {
		const resetAt = Math.ceil(resetTime(message, response?.headers["retry-after"], at));
		return { kind: "busy", message, at, afterSuccess, ...(resetAt > 0 && { resetAt }) };
	}
	const isCredentials = status === 401 || status === 403 || BAD_CREDENTIALS.test(message);
	return { kind: isCredentials ? "credentials" : "other", message, at, afterSuccess };
}

/** NaN if the provider names none. */
function resetTime(message: string, retryAfter: string | undefined, now: number): number {
	if (retryAfter) return /^[\d.]+$/.test(retryAfter) ? now + Number(retryAfter) * 1000 : Date.parse(retryAfter);
	const [, amount, unit = ""] = RESET_IN_TEXT.exec(message) ?? [];
	return now + Number(amount) * (UNIT_MS[unit.toLowerCase()] ?? Number.NaN);
}

export function missingModel(message: string): ProviderFailure {
	return { kind: "credentials", message, at: Date.now(), afterSuccess: false };
}
