import { parseArgs, type SessionStartEvent } from "@earendil-works/pi-coding-agent";
import type { Selection } from "../../machines/schemas.ts";
import { setBudget } from "../commands/budget.ts";
import { errorMessage } from "../text.ts";
import { arm, followSettings } from "./arming.ts";
import type { Host } from "./host.ts";
import { activeSelection } from "./models.ts";
import type { Services } from "./services.ts";

/** What the command line, the settings and the previous session mean for this one. */
export class Startup {
	/** A mistake on the command line. With no one to see it, nothing may run. */
	fault: string | undefined;
	readonly #services: Pick<Services, "host" | "models">;
	#mayArm = true;
	#hasAsked = false;
	#lastWarning: string | undefined;

	constructor(services: Pick<Services, "host" | "models">) {
		this.#services = services;
	}

	/** `planner` is that of a handoff which was in force when `/new` left its session. */
	async begin({ reason }: SessionStartEvent, planner: Selection | undefined): Promise<void> {
		const { host, models } = this.#services;
		// The flags are for the first session alone, and a reload does not end that.
		if (reason === "startup" || reason === "reload") this.#mayArm = !host.pi.getFlag("no-prewalk");
		if (reason === "startup") {
			try {
				this.#applyFlags();
			} catch (error) {
				this.#mayArm = false;
				host.tell(errorMessage(error), "error");
				if (!host.ctx.hasUI) {
					this.fault = errorMessage(error);
					process.exitCode = 1;
				}
			}
		}
		await models.reconcile(planner);
	}

	/** Call before each prompt, and each command that can start a plan. */
	async readSettings(): Promise<void> {
		const { host } = this.#services;
		const warning = await followSettings(host, this.#mayArm, !this.#hasAsked);
		this.#hasAsked = true;
		if (warning && warning !== this.#lastWarning) host.tell(warning, "warning");
		this.#lastWarning = warning;
	}

	/** The user has had their say, so the settings no longer arm this session. */
	stayOff(): void {
		this.#mayArm = false;
	}

	#applyFlags(): void {
		const { host, models } = this.#services;
		const { pi } = host;
		const given = parseArgs(process.argv.slice(2));
		for (const name of ["prewalk", "no-prewalk"]) {
			const swallowed = given.unknownFlags.get(name);
			if (typeof swallowed !== "string" || swallowed === "true") continue;
			throw new Error(
				`pi took the prompt "${swallowed}" for the value of --${name}, which takes none. Put --${name} after the prompt, or before another flag.`,
			);
		}
		const [into, budget] = [pi.getFlag("prewalk-into"), pi.getFlag("waymark-budget")];
		const isAsked = pi.getFlag("prewalk") === true || into !== undefined;
		if (isAsked && !this.#mayArm) throw new Error("--no-prewalk cannot go with --prewalk or --prewalk-into.");
		if (typeof budget === "string") setBudget(host, budget);
		// A script that repeats its flags with -c goes on with the handoff that it has.
		const isRepeated = isAsked && activeSelection(host)?.model === host.state.handoff.context.terms?.planner.model;
		if ((given.model ?? given.thinking) && !isRepeated) models.noteUsersChoice();
		if (!this.#mayArm) host.dispatch({ type: "disarm", why: "" });
		if (isAsked && host.state.handoff.matches("off")) armOrWarn(host, typeof into === "string" ? into : undefined);
	}
}

/** A target that cannot be used is no reason to stop the work. */
function armOrWarn(host: Host, into: string | undefined): void {
	try {
		arm(host, { by: "flag", into });
	} catch (error) {
		host.tell(errorMessage(error), "warning");
	}
}
