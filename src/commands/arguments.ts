import { GRANTS, type Grants } from "../../machines/schemas.ts";

const SHORT_FLAGS: Readonly<Record<string, string>> = { "-v": "--verbose", "-d": "--debug" };

export interface Arguments {
	/** What is not a flag. */
	readonly words: string[];
	/** By name, without dashes. A switch has the empty string. */
	readonly flags: ReadonlyMap<string, string>;
	readonly grants: Grants;
}

/** Splits as a shell does, except that an apostrophe inside a word, and a backslash in a path, are ordinary text. */
export function splitWords(text: string, platform = process.platform): string[] {
	// On Windows a path may begin with two backslashes, or end with one.
	const escapable = platform === "win32" ? /"/ : /["'\\\s]/;
	const words: string[] = [];
	let word = "";
	let quote: string | undefined;
	for (let at = 0; at < text.length; at++) {
		const char = text.charAt(at);
		const next = text.charAt(at + 1);
		if (char === "\\" && quote !== "'" && escapable.test(next)) word += text.charAt(++at);
		else if (char === quote && !(char === "'" && /\p{L}/u.test(next))) quote = undefined;
		else if (quote) word += char;
		else if (char === '"' || (char === "'" && /(^|=)$/.test(word))) quote = char;
		else if (!/\s/.test(char)) word += char;
		else {
			words.push(word);
			word = "";
		}
	}
	if (quote) throw new Error(`A ${quote} is opened and never closed.`);
	return [...words, word].filter(Boolean);
}

/** Takes the known flags out of `words`, wherever they stand before a `--`. `known` is as in the commands' usage. */
export function parseArguments(words: readonly string[], known: readonly string[]): Arguments {
	const rest: string[] = [];
	const flags = new Map<string, string>();
	const queue = [...words];
	for (let word = queue.shift(); word !== undefined; word = queue.shift()) {
		if (word === "--") {
			rest.push(...queue);
			break;
		}
		const [, flag = "", given] = /^([^=]*)(?:=(.*))?$/s.exec(SHORT_FLAGS[word] ?? word) ?? [];
		const values = known
			.filter((option) => option.startsWith(`${flag}=`))
			.map((option) => option.slice(flag.length + 1));
		if (known.includes(flag) && given === undefined) flags.set(flag.slice(2), "");
		else if (values.length === 0) rest.push(word);
		else {
			const value = given ?? queue.shift();
			const isFree = values.includes("");
			if (!value || !(isFree || values.includes(value))) {
				throw new Error(`${flag} takes ${isFree ? "a value" : `one of: ${values.join(", ")}`}.`);
			}
			flags.set(flag.slice(2), value);
		}
	}
	return { words: rest, flags, grants: GRANTS.filter((grant) => flags.has(grant)) };
}

/**
 * Splits free text from the flags before and after it. The text stays exactly as typed, and a flag that it merely
 * mentions, as in "add a --yes option to the CLI", grants nothing.
 */
export function parseRequest(text: string, known: readonly string[]): Arguments & { readonly request: string } {
	const forms = known.map((flag) => flag.replace(/=.*/, String.raw`=(?:"[^"]*"|'[^']*'|\S*)`));
	const flag = new RegExp(String.raw`(?<=^|\s)(?:${[...new Set(forms)].join("|")})(?=\s|$)`, "g");
	const found = Array.from(text.matchAll(flag), (match) => ({ from: match.index, to: match.index + match[0].length }));
	let start = 0;
	let end = text.length;
	for (const { from, to } of found) if (!text.slice(start, from).trim()) start = to;
	for (const { from, to } of found.reverse()) if (from >= start && !text.slice(to, end).trim()) end = from;
	const flags = splitWords(`${text.slice(0, start)} ${text.slice(end)}`);
	return { ...parseArguments(flags, known), request: text.slice(start, end).trim() };
}
