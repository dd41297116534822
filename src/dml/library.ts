import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { isAbsolute, join, posix, sep } from "node:path";
import { isInside, readText } from "../files.ts";
import { MAX_SOURCE_BYTES } from "./engine/source.ts";

export const LIBRARY = ".pi/deepclause";
const SHELVES = ["skills", "plans"] as const;
const MAX_SLUG_LENGTH = 64;

/** A program's text, and its path from the library root with forward slashes. */
export interface ProgramFile {
	readonly path: string;
	readonly source: string;
}

export function libraryRoot(cwd: string): string {
	return join(cwd, LIBRARY);
}

/** Creates the library's folders, and refuses if a link would put one outside the project. */
export function ensureLibrary(cwd: string): void {
	for (const folder of [".pi", LIBRARY, ...SHELVES.map((shelf) => `${LIBRARY}/${shelf}`)]) {
		const path = join(cwd, folder);
		const found = lstatSync(path, { throwIfNoEntry: false });
		const parent = folder.startsWith(`${LIBRARY}/`) ? libraryRoot(cwd) : cwd;
		if (!found) mkdirSync(path);
		else if (!existsSync(path) || !isInside(parent, path)) {
			throw new Error(`${folder} is a link that leads elsewhere. Replace it with a folder.`);
		} else if (!statSync(path).isDirectory()) throw new Error(`${folder} is a file. Replace it with a folder.`);
	}
}

/** Writes a file that is not there yet. False if the name is taken, by a link too. */
export function createFile(file: string, text: string): boolean {
	try {
		writeFileSync(file, text, { flag: "wx", flush: true });
		return true;
	} catch (error) {
		if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
		throw error;
	}
}

/** Skills, then plans. */
export function listPrograms(cwd: string): string[] {
	return SHELVES.flatMap((shelf) => {
		const folder = join(libraryRoot(cwd), shelf);
		if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
		return readdirSync(folder, { recursive: true, encoding: "utf8" })
			.filter((name) => name.endsWith(".dml"))
			.map((name) => `${shelf}/${name.replaceAll(sep, "/")}`)
			.sort();
	});
}

/** `target` is a name, looked up in skills and then in plans, or a path from the library root or the project. */
export function readProgram(cwd: string, target: string): ProgramFile {
	const typed = posix.normalize(target.replaceAll("\\", "/").replace(/^@/, ""));
	if (isAbsolute(typed) || /^([a-z]:|\.\.(\/|$))/i.test(typed)) {
		throw new Error(`${target} is outside ${LIBRARY}/. Give a path from there, such as plans/name.dml.`);
	}
	const name = (typed.startsWith(`${LIBRARY}/`) ? typed.slice(LIBRARY.length + 1) : typed).replace(
		/(\.dml)?$/i,
		(ending) => ending || ".dml",
	);
	const wanted = name.includes("/") ? [name] : SHELVES.map((shelf) => `${shelf}/${name}`);
	const root = libraryRoot(cwd);
	const path =
		wanted.find((candidate) => statSync(join(root, candidate), { throwIfNoEntry: false })?.isFile()) ??
		listPrograms(cwd).find((known) => wanted.some((candidate) => isSameName(known, candidate)));
	if (!path || !existsSync(join(root, path))) {
		throw new Error(`There is no ${wanted.join(" or ")} in ${LIBRARY}/. /dc-list shows what is there.`);
	}
	const file = join(root, path);
	if (!isInside(root, file) || !isInside(cwd, file))
		throw new Error(`${path} is a link that leads outside ${LIBRARY}/.`);
	if (statSync(file).size > MAX_SOURCE_BYTES) throw new Error(`${path} is over the limit of 1 MB of DML source.`);
	return { path, source: readText(file) };
}

/** A file name for a plan, from what a user or a model typed. */
export function toSlug(name: string): string {
	if (/[/\\]|\.\./.test(name))
		throw new Error(`The plan name "${name}" is a path. Give a plain name such as add_login.`);
	const words = name
		.normalize()
		.toLowerCase()
		.replace(/\.dml$/, "")
		.match(/[\p{L}\p{M}\p{N}]+/gu);
	if (!words) throw new Error(`The plan name "${name}" has no letters or digits. Give a name such as add_login.`);
	return Array.from(words.join("_")).slice(0, MAX_SLUG_LENGTH).join("");
}

/** Saves under the first free name. Finding the same text there means that a save was cut short, and is done. */
export function savePlan(cwd: string, slug: string, source: string): string {
	ensureLibrary(cwd);
	const existing = listPrograms(cwd);
	for (let copy = 1; ; copy++) {
		const path = `plans/${toSlug(slug)}${copy === 1 ? "" : `_${copy}`}.dml`;
		const file = join(libraryRoot(cwd), path);
		if (lstatSync(file, { throwIfNoEntry: false })?.isFile() && readFileSync(file, "utf8") === source) return path;
		if (!existing.some((known) => isSameName(known, path)) && createFile(file, source)) return path;
	}
}

function isSameName(left: string, right: string): boolean {
	return left.normalize().replaceAll("-", "_") === right.normalize().replaceAll("-", "_");
}
