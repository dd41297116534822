import { hasPassed } from "./checks.ts";
import { proposeForProgram } from "./decide-program.ts";
import type { Event, WorkClaim } from "./events.ts";
import type { Execution } from "./execution-context.ts";
import type { Facts, LateInput, Proposal } from "./inputs.ts";
import { inToolCall } from "./outage.ts";
import type { Plan } from "./plan.ts";
import { whyIllegal } from "./plan-rules.ts";
import type { Files, Round } from "./schemas.ts";
import type { State } from "./state.ts";

export function proposeForLateResult(state: State, input: LateInput, facts: Facts): Proposal {
	const { context } = state.execution;
	if (!state.execution.matches("active") || input.attempt !== context.attempt) return "That run is over.";
	switch (input.type) {
		case "reportChecks":
			return reportChecks(context, input.round, input.maxAttempts);
		case "failModelCall": {
			const isAudit = state.execution.matches({ active: "auditing" });
			return [{ type: "provider.failed", failure: isAudit ? inToolCall(input.failure) : input.failure }];
		}
		case "retryProvider":
			return [{ type: "provider.retried" }];
		case "markWorkspace":
			return input.tree === context.trees.atTask ? [] : [{ type: "workspace.marked", tree: input.tree }];
		case "endRun":
			return [{ type: "run.ended", ...input.run }];
		case "reportAudit":
		case "failAudit":
			if (input.revision !== context.plan.revision) return "The plan changed during the audit.";
			return [
				input.type === "reportAudit"
					? { type: "audit.reported", ...input.report }
					: { type: "audit.failed", detail: input.detail },
			];
		default:
			return proposeForProgram(context, input, facts);
	}
}

/** A claim that has passed is recorded with its round, unless the checks themselves changed what an audit approved. */
function reportChecks({ plan, claim }: Execution, round: Round, maxAttempts: number): Event[] {
	const reported: Event = { type: "checks.reported", round, maxAttempts };
	return claim && hasPassed(round) ? [reported, ...recordedClaim(plan, claim, round.files)] : [reported];
}

/** The claim as it stands on these files, if it does. */
export function recordedClaim(plan: Plan, claim: WorkClaim, { tree, fingerprint }: Files): Event[] {
	if ("task" in claim) return [{ ...claim, ...(tree && { tree }) }];
	if (claim.type !== "plan.completed") return [claim];
	const bound = { ...claim, fingerprint };
	return whyIllegal(plan, bound) ? [] : [bound];
}
