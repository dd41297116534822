import { readFileSync, realpathSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";

export function readText(file: string): string {
	const bytes = readFileSync(file);
	try {
		return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
	} catch {
		throw new Error(`${file} is not UTF-8 text. Save it as UTF-8.`);
	}
}

/** Strictly below `folder`, once links are resolved. Both must exist. */
export function isInside(folder: string, path: string): boolean {
	const rest = relative(realpathSync(folder), realpathSync(path));
	return rest !== "" && rest.split(sep)[0] !== ".." && !isAbsolute(rest);
}
