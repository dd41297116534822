import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Store, writeWhole } from "./store.ts";

/** What a restore must know of the moment a tree was last taken, but which must not change the tree's id. */
export interface Note {
	/** The text of each .gitignore that was in force and was itself ignored. */
	hiddenRules: Record<string, string>;
	nested: string[];
	/** Tracked but not on disk: absent from the tree for another reason than being ignored. */
	missing: string[];
}

/** Permission bits by path, for files that a restore took away. A tree holds only the executable bit. */
export type Modes = Map<string, number>;

export function writeNote(store: Store, tree: string, note: Note): void {
	const isEmpty = Object.keys(note.hiddenRules).length + note.nested.length + note.missing.length === 0;
	if (isEmpty) rmSync(join(store.dir, "notes", tree), { force: true });
	else writeWhole(store.dir, `notes/${tree}`, JSON.stringify(note));
}

export function readNote(store: Store, tree: string): Note {
	return read<Note>(join(store.dir, "notes", tree)) ?? { hiddenRules: {}, nested: [], missing: [] };
}

export function addModes(store: Store, tree: string, modes: Modes): void {
	writeWhole(store.dir, `modes/${tree}`, JSON.stringify([...new Map([...readModes(store, tree), ...modes])]));
}

export function readModes(store: Store, tree: string): Modes {
	return new Map(read<[string, number][]>(join(store.dir, "modes", tree)));
}

function read<T>(file: string): T | undefined {
	// A power cut can leave a renamed file empty.
	const text = existsSync(file) ? readFileSync(file, "utf8") : "";
	return text ? (JSON.parse(text) as T) : undefined;
}
