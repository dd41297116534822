import { CONFIG_DIR_NAME } from "@earendil-works/pi-coding-agent";

/** A rebranded pi keeps its project settings under another name. The DML library is in `.pi` all the same. */
export const PI_FOLDERS: readonly string[] = [...new Set([".pi", CONFIG_DIR_NAME])];

/** For a path with forward slashes. */
export function isInPiFolder(path: string): boolean {
	return PI_FOLDERS.some((name) => `/${path}`.includes(`/${name}/`));
}
