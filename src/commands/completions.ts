import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { listPrograms } from "../dml/library.ts";
import { oneLine } from "../text.ts";
import { COMMANDS, type CommandName } from "./usage.ts";

/** pi replaces all of the arguments with the chosen value, so each one repeats what is already typed. */
export function complete(name: CommandName, typed: string, cwd: string): AutocompleteItem[] | null {
	const word = /\S*$/.exec(typed)?.[0] ?? "";
	const before = typed.slice(0, typed.length - word.length);
	const words = candidates(name, before.trim(), word, cwd);
	// With a list open, Enter would pick from it instead of sending a command that is already whole.
	if (words.length === 0 || words.some((each) => each === word || each.endsWith(`/${word}.dml`))) return null;
	return words.map((label) => ({ value: before + label, label: oneLine(label) }));
}

function candidates(name: CommandName, before: string, word: string, cwd: string): string[] {
	const { flags, verbs } = COMMANDS[name];
	const starting = (options: readonly string[]): string[] => options.filter((option) => option.startsWith(word));
	if (word.startsWith("-")) return starting(verbs?.[before.split(/\s/)[0] ?? ""] ?? flags);
	if (before) return [];
	// These are the verbs' own short forms, or the first word of an objective.
	if (name === "dgoal" && word.length === 1) return [];
	if (name !== "dc-run") return starting(Object.keys(verbs ?? {}));
	return listPrograms(cwd)
		.filter((path) => path.includes(word))
		.map((path) => (/\s/.test(path) ? `"${path}"` : path));
}
