import { type ExtensionAPI, type ExtensionContext, VERSION } from "@earendil-works/pi-coding-agent";
import type { Selection } from "../machines/schemas.ts";
import { registerCommands } from "./commands/catalog.ts";
import type { Core } from "./core.ts";
import type { View } from "./host/view.ts";
import { isTooOld, standDown } from "./pi-version.ts";
import { registerTools } from "./tools/register.ts";
import { registerTranscriptRenderers } from "./ui/transcript.ts";
import { hasFlags, hasJournal, hasSettingsFile, isJournalInForce, registerFlags } from "./wake.ts";

/** For `/new`, whose session has a journal of its own and may follow one with no file. pi keeps this module. */
let plannerLeft: Selection | undefined;

export default function waymark(pi: ExtensionAPI): void {
	if (isTooOld(VERSION)) return standDown(pi, VERSION);

	// Every module adds to pi's start. So the view loads once there is a plan to show, and the core once one may change.
	let view: Promise<View> | undefined;
	let core: Promise<Core> | undefined;
	const loadView = (ctx: ExtensionContext): Promise<View> => {
		view ??= import("./host/view.ts").then(({ createView }) => createView(pi, ctx));
		return view;
	};
	const loadCore = (ctx: ExtensionContext): Promise<Core> => {
		core ??= loadView(ctx).then(async ({ host }) => (await import("./core.ts")).createCore(host));
		return core;
	};

	registerCommands(pi, loadCore);
	registerFlags(pi);
	registerTools(pi, loadCore);
	registerTranscriptRenderers(pi);

	pi.on("session_start", async (event, ctx) => {
		const planner = event.reason === "new" ? plannerLeft : undefined;
		const hasOrders = planner !== undefined || hasFlags(pi);
		if (!hasOrders && !isJournalInForce(pi, ctx)) return;
		const { needsCoreToOpen, show } = await loadView(ctx);
		if (hasOrders || needsCoreToOpen(event.reason)) await (await loadCore(ctx)).open(event, planner);
		else show(event.reason);
	});
	pi.on("input", async (event, ctx) => {
		const isOurs = view || /dgoal/i.test(event.text) || hasSettingsFile(ctx, "prewalk.json");
		return !isOurs || (await (await loadCore(ctx)).noteInput(event)) ? undefined : { action: "handled" };
	});
	// Another extension can start a run with no input. A handler that the core adds now would miss this event.
	pi.on("before_agent_start", async (_event, ctx) => {
		if (view && !core) (await loadCore(ctx)).noteRun();
	});
	const wakeForJournal = async (_event: unknown, ctx: ExtensionContext): Promise<undefined> => {
		if (!core && hasJournal(ctx)) await loadCore(ctx);
	};
	pi.on("session_before_tree", wakeForJournal);
	pi.on("session_before_compact", wakeForJournal);
	// Here for the same reason: the core may still be loading.
	pi.on("session_shutdown", async (event) => {
		try {
			plannerLeft = await (await core)?.leave(event);
		} finally {
			(await view)?.host.close();
		}
	});
}
