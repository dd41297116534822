import { escapeBraces, quoteString } from "./engine/quote.ts";
import { toTerm } from "./engine/terms.ts";

const INDENT = "    ";

/** For the arguments that DML interpolates. */
export function literal(text: string): string {
	return quoteString(escapeBraces(text));
}

/** Each text, followed by the value of its variable. */
export function template(...parts: readonly (readonly [text: string, variable: string])[]): string {
	return quoteString(parts.map(([text, variable]) => `${escapeBraces(text)}{${variable}}`).join(""));
}

export function list(terms: readonly string[]): string {
	return `[${[...new Set(terms)].join(", ")}]`;
}

/** The keys are ours, or have been checked to be plain names. */
export function dict(fields: Readonly<Record<string, string | boolean>>): string {
	return `_{${Object.entries(fields)
		.map(([key, value]) => `${key}: ${toTerm(value)}`)
		.join(", ")}}`;
}

export function indent(block: string): string {
	return INDENT + block.replaceAll("\n", `\n${INDENT}`);
}
