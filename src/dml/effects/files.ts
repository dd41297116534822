import { appendFileSync, mkdirSync, readdirSync, rmdirSync, statSync, unlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { errorMessage } from "../../text.ts";
import type { FileRequest, FileValue, Json } from "../engine/types.ts";
import { AccessDenied, readRegularFile, resolveInWorkspace } from "../workspace-files.ts";
import type { EffectCall } from "./effect-call.ts";

type Operation = FileRequest["operation"];

const READS: Partial<Record<Operation, (path: string) => Json>> = {
	read: readRegularFile,
	exists_file: (path) => kindOf(path) === "file",
	exists_directory: (path) => kindOf(path) === "directory",
	directory_files: (path) => readdirSync(path).sort(),
};

const WRITES: Partial<Record<Operation, (path: string, text: string) => unknown>> = {
	write: (path, text) => writeFileSync(writable(path), text),
	append: (path, text) => appendFileSync(writable(path), text),
	make_directory: (path) => mkdirSync(path),
	make_directory_path: (path) => mkdirSync(path, { recursive: true }),
	delete_file: (path) => unlinkSync(path),
	delete_directory: (path) => rmdirSync(path),
};

export async function performFileEffect(call: EffectCall, { operation, path, text = "" }: FileRequest): Promise<void> {
	const { cwd } = call.host.ctx;
	const description = `${operation.replaceAll("_", " ")} ${path}`;
	const settle = (value: FileValue): void => call.settle("file", description, { ok: true, value });
	try {
		const read = Object.hasOwn(READS, operation) && READS[operation];
		if (read) return settle({ value: read(resolveInWorkspace(cwd, path, "read")) });
		// Once before asking, so that no one is asked about what is refused anyway, and once after, when it counts.
		resolveInWorkspace(cwd, path, "write");
		const consent = await call.begin(description, "allow-writes");
		if (consent === "declined") throw new AccessDenied(`The user declined to ${description}.`);
		if (consent === "stopped") return;
		WRITES[operation]?.(resolveInWorkspace(cwd, path, "write"), text);
		await call.settleWork("file", description, { ok: true, value: { value: true } });
	} catch (error) {
		const isMissing = (error as NodeJS.ErrnoException).code === "ENOENT";
		const message = isMissing ? `${path} does not exist.` : errorMessage(error);
		settle({ error: isMissing ? "missing" : error instanceof AccessDenied ? "denied" : "failed", message });
	}
}

function kindOf(path: string): "file" | "directory" | "other" | undefined {
	try {
		const stats = statSync(path);
		return stats.isFile() ? "file" : stats.isDirectory() ? "directory" : "other";
	} catch {
		return undefined;
	}
}

function writable(path: string): string {
	if (kindOf(path) === "other") throw new Error(`${path} is not a regular file.`);
	mkdirSync(dirname(path), { recursive: true });
	return path;
}
