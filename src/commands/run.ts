import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Services } from "../host/services.ts";
import { errorMessage } from "../text.ts";
import type { Handler } from "./handler.ts";
import type { CommandName } from "./usage.ts";

const HANDLERS: Record<CommandName, () => Promise<Handler>> = {
	dc: async () => (await import("./library.ts")).dcSetup,
	"dc-plan": async () => (await import("./dc-plan.ts")).dcPlan,
	"dc-run": async () => (await import("./dc-run.ts")).dcRun,
	"dc-list": async () => (await import("./library.ts")).dcList,
	"dc-tool": async () => (await import("./dc-tool.ts")).dcTool,
	"dc-cancel": async () => (await import("./waymark.ts")).cancel,
	dgoal: async () => (await import("./dgoal.ts")).dgoal,
	prewalk: async () => (await import("./prewalk.ts")).prewalk,
	waymark: async () => (await import("./waymark.ts")).waymark,
};

/** Commands begin in the order typed, or a cancel could overtake a run that is slower to load. */
let loading: Promise<unknown> = Promise.resolve();

/** With a UI a command returns as soon as its run starts, so that the user can cancel. Without one it must wait. */
export async function runCommand(
	services: Services,
	name: CommandName,
	args: string,
	command: ExtensionCommandContext,
): Promise<void> {
	const { host, headless, startup } = services;
	const { hasUI } = host.ctx;
	try {
		if (startup.fault) return headless.refuse("Nothing was run.");
		const loaded = loading.then(async () => {
			if (["dc-plan", "dc-run", "dgoal"].includes(name)) await startup.readSettings();
			return HANDLERS[name]();
		});
		loading = loaded.catch(() => {});
		const reply = await (await loaded)(services, args, command);
		if (host.isClosed) return;
		if (reply.kind === "started") {
			if (!hasUI) await headless.follow();
		} else if (!hasUI) await headless.answer(reply.text);
		else if (reply.kind === "text") host.tell(reply.text);
	} catch (error) {
		if (host.isClosed) return;
		if (hasUI) host.tell(errorMessage(error), "error");
		else headless.refuse(errorMessage(error));
	}
}
