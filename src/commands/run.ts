import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Services } from "../host/services.ts";
import { errorMessage } from "../text.ts";
import { cancel, waymark } from "./control.ts";
import { dcPlan } from "./dc-plan.ts";
import { dcRun } from "./dc-run.ts";
import { dcTool } from "./dc-tool.ts";
import { dgoal } from "./dgoal.ts";
import type { Handler } from "./handler.ts";
import { dcList, dcSetup } from "./library.ts";
import type { CommandName } from "./usage.ts";

const HANDLERS: Record<CommandName, Handler> = {
	dc: dcSetup,
	"dc-plan": dcPlan,
	"dc-run": dcRun,
	"dc-list": dcList,
	"dc-tool": dcTool,
	"dc-cancel": cancel,
	dgoal,
	prewalk: async (services, args) => (await import("./prewalk.ts")).prewalk(services, args),
	waymark,
};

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
		if (["dc-plan", "dc-run", "dgoal"].includes(name)) await startup.readSettings();
		const reply = await HANDLERS[name](services, args, command);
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
