import type { ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import { currentPhase, type Plan, type Task, tasksOf } from "../../machines/plan.ts";
import { latestAudit } from "../../machines/plan-edits.ts";
import { rateLimitIn } from "../host/provider-failure.ts";
import type { Services } from "../host/services.ts";
import { sideCallHost } from "../host/side-call.ts";
import { errorMessage } from "../text.ts";
import type { AuditBrief, AuditedTask, AuditOutcome, AuditSetup, Candidate, CheckResult } from "./audit-types.ts";
import { runAudit } from "./auditor.ts";
import { auditors } from "./candidates.ts";
import { runCheck } from "./checks.ts";
import type { Fingerprint } from "./workspace.ts";

const MINUTE = 60_000;
const LIMITS_MS = {
	phase: { idle: 3 * MINUTE, toolIdle: 30 * MINUTE, total: 15 * MINUTE },
	goal: { idle: 3 * MINUTE, toolIdle: 30 * MINUTE, total: 30 * MINUTE },
};

/** Runs the audit that the journal says has started, and records its outcome unless the plan has moved on. */
export async function conductAudit(services: Services, tool: ExtensionToolContext, before: Fingerprint): Promise<void> {
	const { host, workspace } = services;
	const { plan, attempt, trees } = host.state.execution.context;
	const signal = AbortSignal.any([host.runSignal, ...(tool.signal ? [tool.signal] : [])]);
	const scope = currentPhase(plan) ? "phase" : "goal";
	const brief = briefOf(plan);
	let fingerprint = before;

	const audit = async (): Promise<AuditOutcome> => {
		const candidates = provenFirst(auditors(host, scope).usable, latestAudit(plan)?.model);
		// Checks can write files. They run first, so that the verdict is bound to just what the auditor sees.
		const results = new Map<string, CheckResult>();
		for (const { check } of brief.criteria) {
			if (!check || results.has(check) || signal.aborted) continue;
			host.showActivity(`running ${check}`);
			results.set(check, await runCheck(host, tool, check, signal));
		}
		signal.throwIfAborted();
		if (results.size > 0) fingerprint = await workspace.fingerprint();
		const [diff, editedElsewhere] = await Promise.all([
			workspace.diff(trees.atStart, fingerprint.tree),
			workspace.editedElsewhere(),
		]);
		const setup: AuditSetup = {
			...sideCallHost(host),
			cwd: host.ctx.cwd,
			candidates,
			limitsMs: LIMITS_MS[scope],
			onActivity: (text) => host.showActivity(text),
			runCheck: async (command) =>
				results.get(command) ?? { outcome: "could_not_run", output: "It is not in the contract." },
		};
		return runAudit(setup, { ...brief, ...(diff !== undefined && { diff }), editedElsewhere }, signal);
	};
	const outcome = await audit().catch((error: unknown) => ({ failure: errorMessage(error) }));
	host.showActivity(undefined);
	if (signal.aborted) throw new Error("The audit was stopped.");
	const { revision } = plan;
	const failure = "failure" in outcome && rateLimitIn(outcome.failure);
	if (failure) host.demand({ type: "failModelCall", attempt, failure });
	else if ("failure" in outcome) host.demand({ type: "failAudit", attempt, revision, detail: outcome.failure });
	else host.demand({ type: "reportAudit", attempt, revision, report: { ...outcome, fingerprint: fingerprint.value } });
}

/** A fallback that worked last time is not made to wait behind the model that failed. */
function provenFirst(candidates: readonly Candidate[], proven: string | undefined): Candidate[] {
	const isProven = ({ model }: Candidate): number => Number(`${model.provider}/${model.id}` === proven);
	return candidates.toSorted((left, right) => isProven(right) - isProven(left));
}

function briefOf(plan: Plan): Omit<AuditBrief, "diff" | "editedElsewhere"> {
	const { objective, description, contract, claim } = plan;
	if (!contract) throw new Error("The plan has no contract to audit.");
	const phase = currentPhase(plan);
	const lastReport = latestAudit(plan)?.findings;
	return {
		objective,
		description,
		verification: contract.verification,
		nonGoals: contract.nonGoals,
		guardrails: contract.guardrails,
		criteria: (phase ?? contract).acceptanceCriteria,
		tasks: tasksOf(plan, phase).map(auditedTask),
		...(phase ? { phase } : claim && { claim }),
		...(lastReport?.length ? { lastReport } : {}),
	};
}

function auditedTask({
	id,
	subject,
	description,
	summary = "",
	deliverables = [],
	deliverableEvidence,
}: Task): AuditedTask {
	const proofs = new Map(deliverableEvidence?.map(({ target, evidence }) => [target.trim(), evidence]));
	const proven = deliverables.map((each) => ({ ...each, evidence: proofs.get(each.target.trim()) ?? "" }));
	return { id, subject, description, evidence: summary, deliverables: proven };
}
