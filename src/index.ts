import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { registerCommands } from "./commands/catalog.ts";
import type { Core } from "./core.ts";
import { hasFlags, hasSettingsFile, registerFlags } from "./flags.ts";
import { isJournalEntry } from "./host/entry-types.ts";
import { registerTools } from "./tools/register.ts";
import { registerTranscriptRenderers } from "./ui/transcript.ts";

/** The session before this one had a journal, which `/new` must then read. pi keeps this module across sessions. */
let leftJournal = false;

export default function waymark(pi: ExtensionAPI): void {
	// Most sessions never hold a plan, so they load only what pi must know at start-up.
	let core: Promise<Core> | undefined;
	const loadCore = (ctx: ExtensionContext): Promise<Core> => {
		core ??= import("./core.ts").then(({ createCore }) => createCore(pi, ctx));
		return core;
	};

	registerCommands(pi, loadCore);
	registerFlags(pi);
	registerTools(pi, loadCore);
	registerTranscriptRenderers(pi);
	pi.on("session_start", async (event, ctx) => {
		const followsPlans = event.reason === "new" && leftJournal;
		if (followsPlans || hasFlags(pi) || ctx.sessionManager.getEntries().some(isJournalEntry))
			await (await loadCore(ctx)).open(event);
	});
	pi.on("session_shutdown", () => {
		leftJournal = core !== undefined;
	});
	pi.on("input", async (event, ctx) => {
		const isOurs = core || /dgoal/i.test(event.text) || hasSettingsFile(ctx, "prewalk.json");
		return !isOurs || (await (await loadCore(ctx)).noteInput(event)) ? undefined : { action: "handled" };
	});
}
