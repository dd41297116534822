import type {
	ExtensionAPI,
	ExtensionCommandContext,
	ExtensionContext,
	ExtensionToolContext,
	InputEvent,
	SessionStartEvent,
} from "@earendil-works/pi-coding-agent";
import type { Selection } from "../machines/schemas.ts";
import { runCommand } from "./commands/run.ts";
import type { CommandName } from "./commands/usage.ts";
import { ProgramRunner } from "./dml/runner.ts";
import { performAction } from "./host/actions.ts";
import { watchBatches } from "./host/batch.ts";
import { shapeContext } from "./host/context.ts";
import { Delivery } from "./host/delivery.ts";
import { Headless } from "./host/headless.ts";
import { Host } from "./host/host.ts";
import { openBranch, watchLifecycle } from "./host/lifecycle.ts";
import { Models } from "./host/models.ts";
import type { Services } from "./host/services.ts";
import { Startup } from "./host/startup.ts";
import { watchStops } from "./host/stops.ts";
import { watchTurns } from "./host/turns.ts";
import { watchVoices } from "./host/voices.ts";
import type { ToolName, ToolResult } from "./tools/declarations.ts";
import { showWidget } from "./ui/widget.ts";
import { Workspace } from "./verify/workspace.ts";

export interface Core {
	open(event: SessionStartEvent, planner: Selection | undefined): Promise<void>;
	/** The planner, while a handoff is in force. */
	plannerLeft(): Selection | undefined;
	/** False if the input must not reach the model. */
	noteInput(event: InputEvent): Promise<boolean>;
	runCommand(name: CommandName, args: string, command: ExtensionCommandContext): Promise<void>;
	runTool(name: ToolName, args: unknown, tool: ExtensionToolContext): Promise<ToolResult>;
}

/** Wires up everything that a session with a plan needs. */
export function createCore(pi: ExtensionAPI, ctx: ExtensionContext): Core {
	const host = new Host(pi, ctx, (action) => performAction(services, action));
	const delivery = new Delivery(host);
	const workspace = new Workspace(host);
	const models = new Models(host);
	const startup = new Startup({ host, models });
	const services: Services = {
		host,
		delivery,
		workspace,
		models,
		startup,
		batch: watchBatches(host, workspace),
		runner: new ProgramRunner({ host, workspace }),
		headless: new Headless(host, delivery),
	};
	watchStops(host, delivery);
	watchLifecycle(services);
	services.headless.followUserTurns();
	shapeContext(host);
	showWidget(host);
	const noteInput = watchVoices(services);
	// After the voices, which can start or resume a plan in the user's own turn.
	watchTurns(services);
	return {
		plannerLeft: () =>
			host.state.handoff.matches("handedOver") ? host.state.handoff.context.terms?.planner : undefined,
		async open(event, planner) {
			await startup.begin(event, planner);
			openBranch(services, event.reason);
		},
		async noteInput(event) {
			noteInput(event);
			if (event.source !== "extension") await startup.readSettings();
			return startup.fault === undefined;
		},
		runCommand: (name, args, command) => runCommand(services, name, args, command),
		runTool: async (name, args, tool) => (await import("./tools/run.ts")).runTool(services, name, args, tool),
	};
}
