import { createHash } from "node:crypto";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";

/** The user has confirmed this value of a project's setting. It is kept where no project can write. */
export function hasConsent(cwd: string, key: string, value: unknown): boolean {
	return existsSync(marker(cwd, key, value));
}

export function setConsent(cwd: string, key: string, value: unknown, isGiven: boolean): void {
	const file = marker(cwd, key, value);
	if (!isGiven) return rmSync(file, { force: true });
	mkdirSync(dirname(file), { recursive: true });
	writeFileSync(file, `${cwd}\n${key}: ${JSON.stringify(value)}\n`);
}

function marker(cwd: string, key: string, value: unknown): string {
	const id = createHash("sha256")
		.update(JSON.stringify([cwd, key, value]))
		.digest("hex");
	return join(getAgentDir(), "waymark", "consent", id);
}
