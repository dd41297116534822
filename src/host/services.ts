import type { ProgramRunner } from "../dml/runner.ts";
import type { Workspace } from "../verify/workspace.ts";
import type { Batch } from "./batch.ts";
import type { Delivery } from "./delivery.ts";
import type { Headless } from "./headless.ts";
import type { Host } from "./host.ts";
import type { Models } from "./models.ts";
import type { Startup } from "./startup.ts";

/** The live parts of one session. */
export interface Services {
	readonly host: Host;
	readonly batch: Batch;
	readonly delivery: Delivery;
	readonly runner: ProgramRunner;
	readonly workspace: Workspace;
	readonly headless: Headless;
	readonly models: Models;
	readonly startup: Startup;
}

/** The parts that work on files needs. */
export type Site = Pick<Services, "host" | "workspace">;
