import { isOpen } from "../../machines/state.ts";
import { CAP_FORMS, parseCap } from "../host/caps.ts";
import type { Host } from "../host/host.ts";
import { configuredCap, whyNoDollars } from "../host/settings.ts";
import { lines } from "../text.ts";
import { formatCap, formatSpend } from "../ui/format.ts";
import { type Reply, refuseIf } from "./handler.ts";

export function budget(host: Host, given: string): Reply {
	if (given) {
		setBudget(host, given);
		host.journal.ensureOnDisk(`/waymark budget ${given}`);
	}
	const { state, spend, ctx } = host;
	const standing = isOpen(state)
		? `Budget: ${formatCap(spend.cap) || "none"}. Spent: ${formatSpend(spend)}.`
		: `Budget for the next plan: ${formatCap(state.nextCap ?? configuredCap(ctx)) || "none"}.`;
	const isHeld = given && host.status.pauseReason === "budget" && !host.isOverBudget;
	const next = isHeld
		? "Continue with /waymark resume."
		: !given && `Set one with /waymark budget <cap>: ${CAP_FORMS}.`;
	return { kind: "text", text: lines(standing, next) };
}

export function setBudget(host: Host, given: string): void {
	const cap = parseCap(given);
	refuseIf(whyNoDollars(host.ctx, cap));
	host.demand({ type: "setBudget", cap });
}
