import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { holdsTaskPlan } from "../../machines/decide-planning.ts";
import type { PlanningInput } from "../../machines/inputs.ts";
import type { Host } from "../host/host.ts";
import type { Services } from "../host/services.ts";

export type Reply =
	/** The plan is on its way, and reports for itself. */
	| { readonly kind: "started" }
	| { readonly kind: "text"; readonly text: string }
	/** A UI has been told already. */
	| { readonly kind: "announced"; readonly text: string };

/** Throws to refuse. */
export type Handler = (services: Services, args: string, command: ExtensionCommandContext) => Promise<Reply> | Reply;

export const STARTED: Reply = { kind: "started" };

export function refuseIf(reason: string | false | undefined): void {
	if (reason) throw new Error(reason);
}

/** A planner needs a turn of its own. A Task Plan's turn is not in the way, since the user's plan ends it. */
export function whyPiIsBusy(host: Host): string | false {
	const isTaskPlansTurn = holdsTaskPlan(host.state) && host.isLive;
	return (
		!host.ctx.isIdle() && !isTaskPlansTurn && "pi is still working. Let it finish, or interrupt it, and then plan."
	);
}

/** Starts the plan that the user's command asks for, in place of any Task Plan. */
export function startForUser({ host, delivery }: Services, command: string, input: PlanningInput): void {
	const stopsTaskPlan = holdsTaskPlan(host.state) && host.isLive;
	if (stopsTaskPlan) {
		host.dispatch({ type: "escape" });
		delivery.abortTurn();
	}
	host.journal.ensureOnDisk(command.trim());
	host.demand(input);
}

export function taskNumber(word: string | undefined, verb: string): number {
	const number = Number(word?.replace(/^#/, ""));
	refuseIf(!(Number.isInteger(number) && number > 0) && `Give the task's number, as in /waymark ${verb} 2.`);
	return number;
}
