import { nearName } from "../near-name.ts";
import { lines } from "../text.ts";
import { COMMANDS, type CommandName, usageOf, type Verb, verbsOf } from "./usage.ts";

export function listCommands(): string {
	return lines(...(Object.keys(COMMANDS) as CommandName[]).map((name) => entry(usageOf(name), COMMANDS[name])));
}

export function listVerbs(name: CommandName): string {
	return lines(...Array.from(verbsOf(name), ([word, verb]) => entry(verbUsage(name, word, verb), verb)));
}

export function verbUsage(name: CommandName, word: string, { object, flags = [] }: Verb): string {
	return [`/${name}`, word, object, ...flags.map((flag) => `[${flag}]`)].filter(Boolean).join(" ");
}

export function unknownVerb(name: CommandName, word: string): string {
	const known = [...verbsOf(name).keys()];
	const meant = nearName(word, known);
	return `/${name} does not know "${word}". ${meant ? `Did you mean /${name} ${meant}?` : `It takes: ${known.join(", ")}.`}`;
}

/** The known flag that `word` is likely a slip for. */
export function intendedFlag(word: string, flags: readonly string[]): string | undefined {
	const nameOf = (flag: string): string => flag.replace(/=.*/s, "");
	return word.startsWith("--") ? nearName(nameOf(word), flags.map(nameOf)) : undefined;
}

function entry(usage: string, { description }: { readonly description: string }): string {
	return `${usage}\n    ${description}`;
}
