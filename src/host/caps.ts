import type { Cap } from "../../machines/schemas.ts";

const FORM = /^(\$)?\s*(\d{1,3}(?:,\d{3})+|\d*\.?\d+)\s*(\$|usd|k|M|s|min|h|d|tokens?)?(?:\s*tokens?)?$/i;
const UNITS: Readonly<Record<string, readonly [keyof Cap, number]>> = {
	"": ["dollars", 1],
	$: ["dollars", 1],
	usd: ["dollars", 1],
	token: ["tokens", 1],
	tokens: ["tokens", 1],
	k: ["tokens", 1e3],
	m: ["tokens", 1e6],
	s: ["milliseconds", 1e3],
	min: ["milliseconds", 6e4],
	h: ["milliseconds", 3.6e6],
	d: ["milliseconds", 8.64e7],
};

export const CAP_FORMS = "dollars (5), tokens (500k, 2M), time (30min, 8h) or none";

/** Throws if it is no budget. */
export function parseCap(given: string | number): Cap {
	const text = `${given}`.trim();
	if (/^(none|off)$/i.test(text)) return {};
	const [, sign, digits = "", suffix = ""] = FORM.exec(text) ?? [];
	if (suffix === "m")
		throw new Error(`"${text}" could be minutes or millions of tokens. Write ${digits}min or ${digits}M.`);
	const [unit, factor] = UNITS[suffix.toLowerCase()] ?? [];
	const amount = Number(digits.replaceAll(",", "")) * (factor ?? 0);
	if (!unit || !(amount > 0 && Number.isFinite(amount)) || (sign && unit !== "dollars")) {
		throw new Error(`"${text}" is not a budget. Give ${CAP_FORMS}.`);
	}
	return { [unit]: amount };
}
