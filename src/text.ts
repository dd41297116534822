import { stripVTControlCharacters } from "node:util";

/** Text that cannot steer a terminal. Line breaks stay. */
export function plainText(text: string): string {
	return stripVTControlCharacters(text)
		.replace(/\r\n?/g, "\n")
		.replaceAll("\t", "  ")
		.replace(/[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/gu, "");
}

export function oneLine(text: string): string {
	return plainText(text).replace(/\s+/g, " ").trim();
}

export function firstLine(text: string): string {
	return text.trimStart().split("\n", 1)[0] ?? "";
}

export function clip(text: string, length: number): string {
	return text.length <= length ? text : `${text.slice(0, length - 1).toWellFormed()}…`;
}

/** One line of at most `length` characters, at a cost that does not grow with the text. */
export function headline(text: string, length: number): string {
	return clip(oneLine(clip(text.trimStart(), 4 * length)), length);
}

export function listOrNone(items: readonly string[]): string {
	return items.join(", ") || "none";
}

/** Joins the lines that are there. */
export function lines(...parts: readonly (string | false | undefined)[]): string {
	return parts.filter((part) => typeof part === "string").join("\n");
}

export function errorMessage(error: unknown): string {
	return error instanceof Error ? error.message : String(error);
}

/** For a command that the user approves: no part of it may be hidden or dropped. */
export function visible(command: string): string {
	return command.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (char) =>
		char === "\n" ? " ⏎ " : `<U+${char.codePointAt(0)?.toString(16)}>`,
	);
}

export function briefPaths(paths: readonly string[]): string {
	return clip(visible(paths.join(", ")), 120);
}
