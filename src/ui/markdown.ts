import { clip, headline, plainText, visible } from "../text.ts";

const MAX_LINE_LENGTH = 400;

/**
 * What Markdown, pi's maths or GitHub could act on in a word: markup, a link, a mention, an issue, a commit or an
 * emoji. An underscore within a word is inert.
 */
const ACTIVE =
	/[\\`*~[\]<>|#@$]|&\w|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|:\/\/|www\.|gh-\d|:[\w+-]+:|\b(?=[a-f]*\d)[\da-f]{7,40}\b/iu;
const OPENS_BLOCK = /^(?:[-+=:]|\d+[.)]$)/;

/** Writes other people's text into Markdown so that it stays text. */
export class Pen {
	readonly #conceal: (text: string) => string;

	/** `conceal` takes out what must not be published. */
	constructor(conceal: (text: string) => string = (text) => text) {
		this.#conceal = conceal;
	}

	/** One line. Active words become code: a backslash would not stop a mention, and pi reads `\[` as maths. */
	text(text: string, length = MAX_LINE_LENGTH): string {
		const words = headline(this.#conceal(headline(text, 4 * length)), length).split(" ");
		const runs: { isActive: boolean; words: string[] }[] = [];
		for (const [at, word] of words.entries()) {
			const isActive = ACTIVE.test(word) || (at === 0 && OPENS_BLOCK.test(word));
			const last = runs.at(-1);
			if (last?.isActive === isActive) last.words.push(word);
			else runs.push({ isActive, words: [word] });
		}
		return runs.map((run) => (run.isActive ? codeSpan(run.words.join(" ")) : run.words.join(" "))).join(" ");
	}

	/** A command, a path or a value, with its hidden characters shown. */
	code(text: string): string {
		const shown = visible(this.#conceal(clip(text, 4 * MAX_LINE_LENGTH)));
		return codeSpan(clip(shown, MAX_LINE_LENGTH).trim() || '""');
	}

	/** A quotation with a paragraph for each line. */
	quote(text: string, length: number): string {
		return plainText(clip(text, length))
			.split("\n")
			.map((line) => this.text(line, length))
			.filter(Boolean)
			.map((line) => `> ${line}`)
			.join("\n>\n");
	}

	/** The last `length` characters of a command's output. */
	output(text: string, length: number): string {
		const whole = this.#conceal(plainText(text).replace(/[\u2028\u2029]/g, "\n")).trimEnd();
		return fenced(whole.length > length ? `…${whole.slice(-length).toWellFormed()}` : whole, "text");
	}
}

export function fenced(text: string, language: string): string {
	const fence = "`".repeat(Math.max(3, longestBackticks(text) + 1));
	return `${fence}${language}\n${text}\n${fence}`;
}

/** Lists up to `limit` items, and counts the rest. An item may have more lines. */
export function bullets<Item>(items: readonly Item[], limit: number, write: (item: Item) => string): string {
	const rest = items.length > limit ? [`… and ${items.length - limit} more`] : [];
	return [...items.slice(0, limit).map(write), ...rest].map((item) => `- ${item.replaceAll("\n", "\n  ")}`).join("\n");
}

/** Joins the blocks that are there. */
export function blocks(...parts: readonly (string | false | undefined)[]): string {
	return parts.filter(Boolean).join("\n\n");
}

/** Nothing if there is nothing under the heading. */
export function section(heading: string, ...parts: readonly (string | false | undefined)[]): string {
	const body = blocks(...parts);
	return body && `## ${heading}\n\n${body}`;
}

function codeSpan(text: string): string {
	// pi looks for a block of maths from a paragraph's second character, even inside a code span.
	const fewest = /^(?:\$\$|\\\[)/.test(text) ? 2 : 1;
	const marks = "`".repeat(Math.max(fewest, longestBackticks(text) + 1));
	const padding = text.startsWith("`") || text.endsWith("`") ? " " : "";
	return `${marks}${padding}${text}${padding}${marks}`;
}

function longestBackticks(text: string): number {
	return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}
