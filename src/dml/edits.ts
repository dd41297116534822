import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { generateDiffString } from "@earendil-works/pi-coding-agent";
import type { Edit } from "../../machines/inputs.ts";
import type { ProgramSpec } from "../../machines/schemas.ts";
import type { Host } from "../host/host.ts";
import { errorMessage, lines, visible } from "../text.ts";
import { formatOutline, formatTerms } from "../ui/format.ts";
import { libraryRoot, readProgram } from "./library.ts";
import { preflight, recordOf } from "./preflight.ts";
import { readWorkspaceFile } from "./workspace-files.ts";

const DIFF_CONTEXT_LINES = 2;
const KEPT_WORK_STAYS = "A step that is kept from after the first change can no longer be rolled back.";

/** The running program as its files now read, if that differs. A file that is gone is no edit. */
export async function findEdit(
	host: Host,
	running: ProgramSpec,
	signal: AbortSignal,
): Promise<{ edit: Edit; shown: string[] } | undefined> {
	const { cwd } = host.ctx;
	const { path, source, consulted = [] } = running;
	if (!existsSync(join(libraryRoot(cwd), path))) return undefined;
	const file = readProgram(cwd, path);
	const differences = [
		...difference(source, file.source),
		...consulted
			.filter((each) => existsSync(resolve(cwd, each.path)))
			.flatMap((each) => difference(each.source, readWorkspaceFile(cwd, each.path))),
	];
	if (differences.length === 0) return undefined;
	const checked = await preflight(host, file, signal).catch((error: unknown) => {
		throw new Error(lines(errorMessage(error), `No work is lost. Mend ${path}, or move it away to go on as before.`));
	});
	checked.engine.close();
	const { title, description, outline, terms } = checked;
	const program = recordOf(checked);
	return {
		edit: { objective: title, description, program, approvedChecks: terms.checks, protect: terms.protect },
		shown: [
			...formatOutline(outline),
			...formatTerms(outline, terms),
			...(terms.mayRollBack ? [KEPT_WORK_STAYS] : []),
			"",
			...differences,
		],
	};
}

/** An editor that only changes line endings has changed nothing. */
function difference(before: string, after: string): string[] {
	const [was = "", now = ""] = [before, after].map((text) => `${text.replace(/\r\n?/g, "\n").trimEnd()}\n`);
	if (was === now) return [];
	return generateDiffString(was, now, DIFF_CONTEXT_LINES).diff.replaceAll("\t", "  ").split("\n").map(visible);
}
