import { readFileSync } from "node:fs";
import { join } from "node:path";
import { configFile, DEFAULT_DML_CONFIG } from "../dml/config.ts";
import { createFile, ensureLibrary, LIBRARY, libraryRoot, listPrograms } from "../dml/library.ts";
import { modelLabel } from "../host/facts.ts";
import type { Services } from "../host/services.ts";
import { lines, oneLine } from "../text.ts";
import { describeStanding } from "../ui/standing.ts";
import type { Reply } from "./handler.ts";
import { listCommands } from "./help.ts";

const BUNDLED = {
	"AGENTS.md": "../dml/bundled/AGENTS.md",
	"DML_REFERENCE.md": "../../docs/dml.md",
	"skills/example.dml": "../dml/bundled/skills/example.dml",
	"skills/deep_research.dml": "../dml/bundled/skills/deep_research.dml",
	"skills/size_workers.dml": "../dml/bundled/skills/size_workers.dml",
};

export function dcSetup({ host }: Services): Reply {
	const { cwd } = host.ctx;
	ensureLibrary(cwd);
	createFile(
		configFile(cwd),
		`${JSON.stringify({ version: 1, ...DEFAULT_DML_CONFIG, modelToolEnabled: false }, null, 2)}\n`,
	);
	for (const [name, origin] of Object.entries(BUNDLED)) {
		createFile(join(libraryRoot(cwd), name), readFileSync(new URL(origin, import.meta.url), "utf8"));
	}
	const text = lines(
		`Model: ${modelLabel(host)}`,
		`Plans: ${LIBRARY}/plans`,
		`Skills: ${LIBRARY}/skills`,
		`Settings: ${LIBRARY}/config.json`,
		describeStanding(host),
		"",
		listCommands(),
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
