import type {
	ExtensionCommandContext,
	ExtensionToolContext,
	InputEvent,
	SessionShutdownEvent,
	SessionStartEvent,
} from "@earendil-works/pi-coding-agent";
import type { Selection } from "../machines/schemas.ts";
import { runCommand } from "./commands/run.ts";
import type { CommandName } from "./commands/usage.ts";
import { ProgramRunner } from "./dml/runner.ts";
import { performAction } from "./host/actions.ts";
import { watchBatches } from "./host/batch.ts";
import { openBranch, watchTree } from "./host/branches.ts";
import { shapeContext } from "./host/context.ts";
import { Delivery } from "./host/delivery.ts";
import { Headless } from "./host/headless.ts";
import type { Host } from "./host/host.ts";
import { Models } from "./host/models.ts";
import type { Services } from "./host/services.ts";
import { Startup } from "./host/startup.ts";
import { watchStops } from "./host/stops.ts";
import { watchTurns } from "./host/turns.ts";
import { watchVoices } from "./host/voices.ts";
import type { ToolName, ToolResult } from "./tools/declarations.ts";
import { Workspace } from "./verify/workspace.ts";

export interface Core {
	open(event: SessionStartEvent, planner: Selection | undefined): Promise<void>;
	/** Stops all work as the session ends. Gives the planner, if a handoff is in force. */
	leave(event: SessionShutdownEvent): Promise<Selection | undefined>;
	/** For a run that began before the core was there to see it. */
	noteRun(): void;
	/** False if the input must not reach the model. */
	noteInput(event: InputEvent): Promise<boolean>;
	runCommand(name: CommandName, args: string, command: ExtensionCommandContext): Promise<void>;
	runTool(name: ToolName, args: unknown, tool: ExtensionToolContext): Promise<ToolResult>;
}

/** Wires up everything that can change a plan. */
export function createCore(host: Host): Core {
	const delivery = new Delivery(host);
	const workspace = new Workspace(host);
	const models = new Models(host);
	const startup = new Startup({ host, models });
	const headless = new Headless(host, delivery);
	const services: Services = {
		host,
		delivery,
		workspace,
		models,
		startup,
		batch: watchBatches(host, workspace, headless),
		runner: new ProgramRunner({ host, workspace }),
		headless,
	};
	host.performWith((action) => performAction(services, action));
	const noteShutdown = watchStops(host, delivery);
	watchTree(services);
	headless.followUserTurns();
	shapeContext(host);
	const noteInput = watchVoices(services);
	// After the voices, which can start or resume a plan in the user's own turn.
	watchTurns(services);
	return {
		async open(event, planner) {
			await startup.begin(event, planner);
			openBranch(services, event.reason);
		},
		async leave(event) {
			noteShutdown(event);
			host.interrupt();
			await delivery.recall();
			const { handoff } = host.state;
			return handoff.matches("handedOver") ? handoff.context.terms?.planner : undefined;
		},
		// This puts an interruption on record, so that the run is not billed to the plan.
		noteRun: () => host.dispatch({ type: "beginRun" }),
		async noteInput(event) {
			noteInput(event);
			if (event.source !== "extension") {
				if (!startup.fault) delivery.noteUsersPrompt(event);
				await startup.readSettings();
			}
			return startup.fault === undefined;
		},
		runCommand: (name, args, command) => runCommand(services, name, args, command),
		runTool: async (name, args, tool) => (await import("./tools/run.ts")).runTool(services, name, args, tool),
	};
}
