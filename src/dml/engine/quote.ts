const SHORT_ESCAPES: Record<string, string> = { '"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Besides quotes: controls, line separators, the BOM, and marks that reorder text on screen. */
const NEEDS_ESCAPE = /["\\\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}\uFEFF]/gu;

/** The name class is that of `name_code/1` in `prolog/template.pl`. Change both or neither. */
const PLACEHOLDER = /\{[A-Za-z_\u0080-\uFFFF][\w\u0080-\uFFFF]*\}/g;

/** A Prolog string literal that reads back as `text`, except that a lone surrogate becomes U+FFFD. */
export function quoteString(text: string): string {
	const escaped = text
		.toWellFormed()
		.replace(NEEDS_ESCAPE, (character) => SHORT_ESCAPES[character] ?? `\\x${character.charCodeAt(0).toString(16)}\\`);
	return `"${escaped}"`;
}

/** Makes `text` come out of interpolation unchanged. */
export function escapeBraces(text: string): string {
	return text.replace(PLACEHOLDER, "{$&}");
}
