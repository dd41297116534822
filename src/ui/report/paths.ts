import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { pathToFileURL } from "node:url";

/** Not in the middle of a word, a relative path or a URL. A short option may come first, as in `-I/usr/include`. */
const PATH_START = String.raw`(?:(?<![\p{L}\p{N}_.~/\\…*-])|(?<=(?:^|\s)-[A-Za-z]))`;
const NAME = String.raw`[\p{L}\p{N}_.@+%~-]+`;
const ABSOLUTE_PATH = new RegExp(
	String.raw`${PATH_START}(?:(?:file://)?(?:/${NAME}){2,}|[A-Za-z]:(?:[\\/]+${NAME})+)`,
	"gu",
);

/** Gives a function that makes paths in the project relative, and cuts other paths on this machine to their last name. */
export function pathConcealer(cwd: string): (text: string) => string {
	const project = folderPattern(cwd);
	const home = folderPattern(homedir());
	return (text) => text.replace(project, ".").replace(home, "~").replace(ABSOLUTE_PATH, shorten);
}

/** A route such as `/api/users` looks like a path, but starts at no folder of this machine. */
function shorten(path: string): string {
	const [, top] = /^(?:file:\/\/)?(\/[^/]+)/.exec(path) ?? [];
	const isMachinePath = top === undefined || (top !== "/dev" && existsSync(top));
	return isMachinePath ? `…/${path.split(/[\\/]/).at(-1)}` : path;
}

/** Every spelling of a folder. The root has none, or all paths would match. */
function folderPattern(folder: string): RegExp {
	const paths = [folder, ...(existsSync(folder) ? [realpathSync(folder)] : [])].filter((path) => path.length > 1);
	const spellings = paths
		.flatMap((path) => [pathToFileURL(path).href, path, path.replaceAll("\\", "/")])
		.sort((left, right) => right.length - left.length)
		.map((path) => path.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
	return new RegExp(String.raw`${PATH_START}(?:${spellings.join("|") || "(?!)"})(?!\.?[\p{L}\p{N}_-])`, "gu");
}
