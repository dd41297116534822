import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { listPrograms } from "../dml/library.ts";
import { oneLine } from "../text.ts";
import { COMMANDS, type CommandName, verbsOf } from "./usage.ts";

/** pi replaces all of the arguments with the chosen value, so each one repeats what is already typed. */
export function complete(name: CommandName, typed: string, cwd: string): AutocompleteItem[] | null {
	const word = /\S*$/.exec(typed)?.[0] ?? "";
	const before = typed.slice(0, typed.length - word.length);
	const items = candidates(name, before.match(/\S+/g) ?? [], word, cwd);
	// With a list open, Enter would pick from it instead of sending a command that is already whole.
	if (items.length === 0 || items.some(({ label }) => label === word || label.endsWith(`/${word}.dml`))) return null;
	return items.map((item) => ({ ...item, value: before + item.label, label: oneLine(item.label) }));
}

function candidates(
	name: CommandName,
	before: readonly string[],
	word: string,
	cwd: string,
): Omit<AutocompleteItem, "value">[] {
	const verbs = verbsOf(name);
	const [first, ...others] = before.filter((each) => !each.startsWith("-"));
	if (word.startsWith("-")) {
		const verb = verbs.get(first ?? "");
		const flags = verb ? (verb.flags ?? []) : COMMANDS[name].flags;
		return flags.filter((flag) => flag.startsWith(word)).map((label) => ({ label }));
	}
	// A graph needs no plan to be named, so its list waits for a letter.
	const namesGraph = name === "waymark" && first === "graph" && others.length === 0 && word !== "";
	if (namesGraph || (name === "dc-run" && !first)) {
		return listPrograms(cwd)
			.filter((path) => path.includes(word))
			.map((path) => ({ label: /\s/.test(path) ? `"${path}"` : path }));
	}
	// One letter after /dgoal is a verb's own short form, or begins an objective.
	if (before.length > 0 || (name === "dgoal" && word.length === 1)) return [];
	return [...verbs]
		.filter(([label]) => label.startsWith(word))
		.map(([label, { description }]) => ({ label, description }));
}
