import { quoteString } from "./quote.ts";
import type { EffectResult, Json } from "./types.ts";

/** Values enter Prolog as text, because swipl-wasm's own conversion wraps large integers and cuts strings at NUL. */
export function toTerm(value: Json): string {
	if (typeof value === "string") return quoteString(value);
	if (typeof value === "number") return numberTerm(value);
	if (typeof value === "boolean" || value === null) return String(value);
	if (Array.isArray(value)) return `[${value.map(toTerm).join(",")}]`;
	// Keys that differ only in lone surrogates become equal, and a dict refuses duplicates.
	const fields = new Map(Object.entries(value).map(([key, field]) => [atomTerm(key), toTerm(field)]));
	return `dict{${Array.from(fields, ([key, field]) => `${key}: ${field}`).join(",")}}`;
}

export function resultTerm(result: EffectResult): string {
	return result.ok ? `ok(${toTerm(result.value)})` : "failed";
}

function atomTerm(name: string): string {
	return `'${quoteString(name).slice(1, -1).replaceAll("'", "\\'")}'`;
}

function numberTerm(value: number): string {
	return Number.isFinite(value) ? String(value).replace(/^(-?\d+)e/, "$1.0e") : "null";
}
