import { existsSync, lstatSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { readText } from "../files.ts";
import { PI_FOLDERS } from "../pi-folders.ts";
import { LIBRARY } from "./library.ts";

const MAX_READ_BYTES = 4 * 1024 * 1024;

export class AccessDenied extends Error {}

/** For `consult` while a program loads. */
export function readWorkspaceFile(cwd: string, path: string): string {
	return readRegularFile(resolveInWorkspace(cwd, path, "read"));
}

/** A pipe or a device would block pi. */
export function readRegularFile(path: string): string {
	const stats = statSync(path);
	if (!stats.isFile()) throw new Error(`${path} is not a regular file.`);
	if (stats.size > MAX_READ_BYTES) throw new Error(`${path} is over the limit of 4 MB for one result.`);
	return readText(path);
}

/** The absolute path of a file that a program may use. Throws if it, or any link on the way, leaves the workspace. */
export function resolveInWorkspace(cwd: string, written: string, access: "read" | "write"): string {
	// `{workspace_path}/a.txt` mixes both separators on Windows.
	const [given, start] = [partsOf(written), partsOf(cwd)];
	const isFromCwd = isAbsolute(written) && start.every((part, at) => part === given[at]);
	const parts = isFromCwd ? given.slice(start.length) : given;
	if (parts.includes("..") || written.includes("\0")) throw new AccessDenied(`${written} may not contain "..".`);
	// A colon names another drive there, or a stream of a file, as in `config.json::$DATA`.
	if (process.platform === "win32" && parts.some((part) => part.includes(":"))) {
		throw new AccessDenied(`${written} is not a path in the workspace.`);
	}
	const root = realpathSync.native(cwd);
	const path = join(root, ...parts);
	const real = withLinksResolved(path);
	if (!real || !isWithin(root, real)) throw new AccessDenied(`${written} leads outside the workspace.`);
	// Started in the home directory, the workspace holds pi's credentials.
	if (isWithin(withLinksResolved(getAgentDir()) ?? getAgentDir(), real)) {
		throw new AccessDenied(`${written} is one of pi's own files.`);
	}
	if (access === "write" && [path, real].some((each) => isProtected(relative(root, each).split(sep)))) {
		throw new AccessDenied(`${written} is protected: a program changes nothing in .git, nor pi's settings.`);
	}
	return path;
}

function partsOf(path: string): string[] {
	return path.split(/[/\\]/).filter((part) => part !== "" && part !== ".");
}

/** Absent for a link that leads nowhere, since writing to it would create its target. */
function withLinksResolved(path: string): string | undefined {
	// Only the native call expands Windows' short names, such as GIT~1.
	if (existsSync(path)) return realpathSync.native(path);
	const parent = withLinksResolved(dirname(path));
	return parent && !isLink(path) ? join(parent, basename(path)) : undefined;
}

function isLink(path: string): boolean {
	try {
		return lstatSync(path).isSymbolicLink();
	} catch {
		return false;
	}
}

function isWithin(folder: string, path: string): boolean {
	const rest = relative(folder, path);
	return rest.split(sep)[0] !== ".." && !isAbsolute(rest);
}

/** Some file systems ignore case and trailing dots, so the comparison does too. */
function isProtected(parts: readonly string[]): boolean {
	const names = parts.map((part) => part.toLowerCase().replace(/[. ]+$/, ""));
	const path = names.join("/");
	const isInLibrary = path.startsWith(`${LIBRARY}/`) && !`${path}/`.startsWith(`${LIBRARY}/config.json/`);
	return names.includes(".git") || PI_FOLDERS.some((name) => names.includes(name.toLowerCase(), isInLibrary ? 1 : 0));
}
