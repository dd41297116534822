import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import type { Host } from "../host/host.ts";
import { AUDIT_SETTINGS, setting } from "../host/settings.ts";
import type { Candidate } from "./audit-types.ts";

const THINKING_SUFFIX = /^(.*):(off|minimal|low|medium|high|xhigh|max)$/;

export function sessionCandidate({ ctx, pi }: Host): Candidate {
	if (!ctx.model) throw new Error("No model is selected.");
	return { model: ctx.model, thinking: pi.getThinkingLevel() };
}

/** The models that can audit a phase or the goal, and the configured ones that cannot. Throws if none can. */
export function auditors(host: Host, scope: "phase" | "goal"): { usable: Candidate[]; unusable: string[] } {
	const keys = [`${scope}AuditorModels`, `${scope}AuditorModel`, "auditorModel"] as const;
	const configured = keys.map((key) => setting(host.ctx, AUDIT_SETTINGS, key)).find((value) => value !== undefined);
	if (!configured) return { usable: [sessionCandidate(host)], unusable: [] };
	const names = [...new Set([configured].flat())];
	const found = names.map((name) => resolve(host, name));
	const usable = found.filter((candidate) => candidate !== undefined);
	const unusable = names.filter((_, at) => !found[at]);
	if (usable.length > 0) return { usable, unusable };
	throw new Error(
		`No ${scope} auditor in ${AUDIT_SETTINGS.name} is a known model with credentials: ${unusable.join(", ")}.`,
	);
}

function resolve({ ctx: { modelRegistry }, pi }: Host, name: string): Candidate | undefined {
	const [provider = "", ...rest] = name.split("/");
	const id = rest.join("/");
	// A model's own id can end in what looks like a thinking level.
	const exact = modelRegistry.find(provider, id);
	const [, bareId = id, level] = (!exact && THINKING_SUFFIX.exec(id)) || [];
	const model = exact ?? modelRegistry.find(provider, bareId);
	if (!model || !modelRegistry.hasConfiguredAuth(model)) return undefined;
	return { model, thinking: (level as ThinkingLevel | undefined) ?? pi.getThinkingLevel() };
}
