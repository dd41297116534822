import { isSpent } from "../../machines/budget.ts";
import type { Facts, Input } from "../../machines/inputs.ts";
import type { Cap } from "../../machines/schemas.ts";
import { isOpen } from "../../machines/state.ts";
import { formatCap } from "../ui/format.ts";
import type { Host } from "./host.ts";
import { standingCap } from "./settings.ts";

const STARTING_INPUTS: readonly Input["type"][] = ["startPlanning", "startProgram", "startTaskPlan"];
const RESUMING_INPUTS: readonly Input["type"][] = ["resume", "retry", "skip", "accept"];

/** The settings are read only for an input that can give a plan its budget. */
export function budgetFacts(host: Host, { type }: Input): Pick<Facts, "overBudget" | "standingCap" | "lateCap"> {
	const { spend } = host;
	const standing = (): Cap | undefined => standingCap(host, host.pi.getFlag("waymark-budget"));
	const lateCap = RESUMING_INPUTS.includes(type) && !spend.cap && isOpen(host.state) ? standing() : undefined;
	const sharesCap = type === "startTaskPlan" && host.isInEpilogue && spend.cap;
	const cap = spend.cap ?? lateCap;
	return {
		overBudget: isSpent(cap, spend) ? `It has spent its budget of ${formatCap(cap)}.` : undefined,
		standingCap: STARTING_INPUTS.includes(type) && !sharesCap ? standing() : undefined,
		lateCap,
	};
}
