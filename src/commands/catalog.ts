import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import { COMMANDS, type CommandName } from "./usage.ts";

export function registerCommands(pi: ExtensionAPI, loadCore: (ctx: ExtensionContext) => Promise<Core>): void {
	// Completions are given no context of their own.
	let cwd = process.cwd();
	pi.on("session_start", (_event, ctx) => {
		cwd = ctx.cwd;
	});
	for (const name of Object.keys(COMMANDS) as CommandName[]) {
		pi.registerCommand(name, {
			description: COMMANDS[name].description,
			getArgumentCompletions: async (typed) => (await import("./completions.ts")).complete(name, typed, cwd),
			handler: async (args, ctx) => (await loadCore(ctx)).runCommand(name, args, ctx),
		});
	}
}
