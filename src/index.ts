import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { registerCommands } from "./commands/catalog.ts";
import type { Core } from "./core.ts";
import { isJournalEntry } from "./host/entry-types.ts";
import { registerTools } from "./tools/register.ts";
import { registerTranscriptRenderers } from "./ui/transcript.ts";

export default function waymark(pi: ExtensionAPI): void {
	// Most sessions never hold a plan, so they load only what pi must know at start-up.
	let core: Promise<Core> | undefined;
	const loadCore = (ctx: ExtensionContext): Promise<Core> => {
		core ??= import("./core.ts").then(({ createCore }) => createCore(pi, ctx));
		return core;
	};

	registerCommands(pi, loadCore);
	registerTools(pi, loadCore);
	registerTranscriptRenderers(pi);
	pi.on("session_start", async (event, ctx) => {
		if (ctx.sessionManager.getEntries().some(isJournalEntry)) (await loadCore(ctx)).open(event.reason);
	});
	pi.on("input", async (event, ctx) => {
		if (core || /dgoal/i.test(event.text)) (await loadCore(ctx)).noteInput(event);
	});
}
