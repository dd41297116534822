import { join } from "node:path";
import { DEFAULT_DML_CONFIG } from "../dml/config.ts";
import { createFile, ensureLibrary, LIBRARY, libraryRoot, listPrograms } from "../dml/library.ts";
import { modelLabel } from "../host/facts.ts";
import type { Services } from "../host/services.ts";
import { lines, oneLine } from "../text.ts";
import { describeStanding } from "../ui/standing.ts";
import type { Reply } from "./handler.ts";
import { COMMANDS, type CommandName, usageOf } from "./usage.ts";

export function dcSetup({ host }: Services): Reply {
	const { cwd } = host.ctx;
	ensureLibrary(cwd);
	createFile(
		join(libraryRoot(cwd), "config.json"),
		`${JSON.stringify({ version: 1, ...DEFAULT_DML_CONFIG }, null, 2)}\n`,
	);
	const help = (Object.keys(COMMANDS) as CommandName[]).map(
		(name) => `${usageOf(name)}\n    ${COMMANDS[name].description}`,
	);
	const text = lines(
		`Model: ${modelLabel(host)}`,
		`Plans: ${LIBRARY}/plans`,
		`Skills: ${LIBRARY}/skills`,
		`Settings: ${LIBRARY}/config.json`,
		describeStanding(host),
		"",
		...help,
	);
	return { kind: "text", text };
}

export function dcList({ host }: Services): Reply {
	const programs = listPrograms(host.ctx.cwd);
	const shelf = (heading: string, folder: string): string => {
		const found = programs.filter((path) => path.startsWith(folder)).map((path) => `  ${oneLine(path)}`);
		return lines(heading, ...(found.length > 0 ? found : ["  none"]));
	};
	return { kind: "text", text: lines(shelf("Skills", "skills/"), shelf("Plans", "plans/")) };
}
