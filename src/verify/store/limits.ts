export interface Limits {
	files: number;
	bytes: number;
	size: string;
	place: string;
}

export const IN_WORK_TREE: Limits = { files: 200_000, bytes: 2 * 1024 ** 3, size: "2 GB", place: "in" };
export const OUTSIDE_WORK_TREE: Limits = { files: 5_000, bytes: 100 * 1024 ** 2, size: "100 MB", place: "outside" };

export class OverLimit extends Error {
	constructor(limits: Limits, what: "files" | "folders" | "bytes") {
		const limit = what === "bytes" ? limits.size : `${limits.files.toLocaleString("en-US")} ${what}`;
		super(`the workspace holds more than ${limit}, the limit for checkpoints ${limits.place} a git work tree`);
	}
}
