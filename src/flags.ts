import { existsSync } from "node:fs";
import { join } from "node:path";
import { type ExtensionAPI, type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";

const FLAGS = {
	prewalk: { type: "boolean", description: "Hand over to a cheaper model at the first edit" },
	"no-prewalk": { type: "boolean", description: "Do not arm prewalk from prewalk.json" },
	"prewalk-into": { type: "string", description: "Arm prewalk, with this provider/model as its target" },
	"waymark-budget": { type: "string", description: "Cap the plan's spend in dollars (5), tokens (2M) or time (8h)" },
} as const;

export function registerFlags(pi: ExtensionAPI): void {
	for (const [name, flag] of Object.entries(FLAGS)) pi.registerFlag(name, flag);
}

export function hasFlags(pi: ExtensionAPI): boolean {
	return Object.keys(FLAGS).some((name) => pi.getFlag(name) !== undefined);
}

export function hasSettingsFile({ cwd }: ExtensionContext, name: string): boolean {
	return [getAgentDir(), join(cwd, ".pi")].some((folder) => existsSync(join(folder, name)));
}
