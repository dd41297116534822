import { type ExtensionAPI, type ExtensionContext, VERSION } from "@earendil-works/pi-coding-agent";
import type { Selection } from "../machines/schemas.ts";
import { registerCommands } from "./commands/catalog.ts";
import type { Core } from "./core.ts";
import { isTooOld, standDown } from "./pi-version.ts";
import { registerTools } from "./tools/register.ts";
import { registerTranscriptRenderers } from "./ui/transcript.ts";
import { hasJournal, hasSettingsFile, needsCoreToOpen, registerFlags } from "./wake.ts";

/** For `/new`, whose session has a journal of its own and may follow one with no file. pi keeps this module. */
let plannerLeft: Selection | undefined;

export default function waymark(pi: ExtensionAPI): void {
	if (isTooOld(VERSION)) return standDown(pi, VERSION);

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
		const planner = event.reason === "new" ? plannerLeft : undefined;
		if (planner || needsCoreToOpen(pi, ctx)) await (await loadCore(ctx)).open(event, planner);
	});
	const wakeForJournal = async (_event: unknown, ctx: ExtensionContext): Promise<undefined> => {
		if (!core && hasJournal(ctx)) await loadCore(ctx);
	};
	pi.on("session_before_tree", wakeForJournal);
	pi.on("session_before_compact", wakeForJournal);
	pi.on("session_shutdown", async () => {
		plannerLeft = (await core)?.plannerLeft();
	});
	pi.on("input", async (event, ctx) => {
		const isOurs = core || /dgoal/i.test(event.text) || hasSettingsFile(ctx, "prewalk.json");
		return !isOurs || (await (await loadCore(ctx)).noteInput(event)) ? undefined : { action: "handled" };
	});
}
