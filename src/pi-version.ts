import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { COMMANDS } from "./commands/usage.ts";
import { tell } from "./ui/tell.ts";
import { registerFlags } from "./wake.ts";

const OLDEST_PI = "1.9.1";

/** pi checks no peer versions. A version that it could not read, and gives as 0.0.0, gets the benefit of the doubt. */
export function isTooOld(version: string): boolean {
	const rank = rankOf(version);
	return rank > 0 && rank < rankOf(OLDEST_PI);
}

function rankOf(version: string): number {
	const [major = 0, minor = 0, patch = 0] = version.split(".").map((part) => Number.parseInt(part, 10));
	return (major * 10_000 + minor) * 10_000 + patch;
}

/** Keeps the names, since pi would send an unknown command to the model, and not start with an unknown flag. */
export function standDown(pi: ExtensionAPI, version: string): void {
	const reason = `Waymark is off: it needs pi ${OLDEST_PI} or later, and this is ${version}. Update pi to use it.`;
	registerFlags(pi);
	pi.on("session_start", (_event, ctx) => tell(ctx, reason, "warning"));
	for (const name of Object.keys(COMMANDS)) {
		pi.registerCommand(name, {
			description: `Needs pi ${OLDEST_PI} or later`,
			handler: async (_args, ctx) => {
				// With no UI, the line from start-up is still the last one shown.
				if (ctx.hasUI) tell(ctx, reason, "error");
				else process.exitCode = 1;
			},
		});
	}
}
