import type { Host } from "../host/host.ts";
import { findModel } from "../host/models.ts";
import { AUDIT_SETTINGS, setting } from "../host/settings.ts";
import type { Candidate } from "./audit-types.ts";

/** The session's model, or the planner once prewalk has handed over: the cheap model does not judge its own work. */
export function sessionCandidate({ ctx, pi, state: { handoff } }: Host): Candidate {
	const planner = handoff.matches("handedOver") ? handoff.context.terms?.planner : undefined;
	const found = planner && findModel(ctx, planner.model, planner.thinking);
	if (found) return found;
	if (!ctx.model) throw new Error("No model is selected.");
	return { model: ctx.model, thinking: pi.getThinkingLevel() };
}

/** The models that can audit a phase or the goal, and the configured ones that cannot. Throws if none can. */
export function auditors(host: Host, scope: "phase" | "goal"): { usable: Candidate[]; unusable: string[] } {
	const keys = [`${scope}AuditorModels`, `${scope}AuditorModel`, "auditorModel"] as const;
	const configured = keys.map((key) => setting(host.ctx, AUDIT_SETTINGS, key)).find((value) => value !== undefined);
	if (!configured) return { usable: [sessionCandidate(host)], unusable: [] };
	const names = [...new Set([configured].flat())];
	const found = names.map((name) => findModel(host.ctx, name, host.pi.getThinkingLevel()));
	const usable = found.filter((candidate) => candidate !== undefined);
	const unusable = names.filter((_, at) => !found[at]);
	if (usable.length > 0) return { usable, unusable };
	throw new Error(
		`No ${scope} auditor in ${AUDIT_SETTINGS.name} is a known model with credentials: ${unusable.join(", ")}.`,
	);
}
