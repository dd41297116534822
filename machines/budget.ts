import type { Event } from "./events.ts";
import type { Facts } from "./inputs.ts";
import type { Cap } from "./schemas.ts";
import { beginsPlan, currentPlanId, type State } from "./state.ts";

const UNITS = ["dollars", "tokens", "milliseconds"] as const;

export function isSpent(cap: Cap | undefined, spend: Required<Cap>): boolean {
	return UNITS.some((unit) => spend[unit] >= (cap?.[unit] ?? Number.POSITIVE_INFINITY));
}

export function lowerCap(left: Cap, right: Cap): Cap {
	const lowest = UNITS.map((unit) => [unit, Math.min(left[unit] ?? Infinity, right[unit] ?? Infinity)] as const);
	return Object.fromEntries(lowest.filter(([, amount]) => Number.isFinite(amount)));
}

/** A plan takes its budget when it begins, or when its planning does. One that has none takes it when it goes on. */
export function firstBudget(
	state: State,
	events: readonly Event[],
	{ standingCap: standing, lateCap }: Facts,
): Event[] {
	if (lateCap) return [{ type: "budget.set", cap: lateCap, plan: currentPlanId(state) }];
	const { planning, nextCap } = state;
	const begun = events.find(beginsPlan);
	const plan = begun && "id" in begun ? begun.id : undefined;
	const cap = nextCap ?? (plan === planning.context.id ? undefined : standing);
	return plan && cap ? [{ type: "budget.set", cap, plan }] : [];
}
