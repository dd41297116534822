import type { ExtensionAPI, ExtensionContext, SessionStartEvent } from "@earendil-works/pi-coding-agent";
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
import type { Services } from "./host/services.ts";
import { watchStops } from "./host/stops.ts";
import { watchTurns } from "./host/turns.ts";
import type { ToolName } from "./tools/declarations.ts";
import { runTool } from "./tools/run.ts";
import { showWidget } from "./ui/widget.ts";

export interface Core {
	open(reason: SessionStartEvent["reason"]): void;
	runCommand(name: CommandName, args: string): Promise<void>;
	runTool(name: ToolName, args: unknown): Promise<string> | string;
}

/** Wires up everything that a session with a plan needs. */
export function createCore(pi: ExtensionAPI, ctx: ExtensionContext): Core {
	const host = new Host(pi, ctx, (action) => performAction(services, action));
	const delivery = new Delivery(host);
	const services: Services = {
		host,
		batch: watchBatches(host),
		delivery,
		runner: new ProgramRunner(host),
		headless: new Headless(host, delivery),
	};
	watchTurns(host, delivery);
	watchStops(host, delivery);
	watchLifecycle(services);
	services.headless.followUserTurns();
	shapeContext(host);
	showWidget(host);
	return {
		open: (reason) => openBranch(services, reason),
		runCommand: (name, args) => runCommand(services, name, args),
		runTool: (name, args) => runTool(services, name, args),
	};
}
