import type { ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import { currentPhase, type Plan, type Task, tasksOf } from "../../machines/plan.ts";
import { latestAudit } from "../../machines/plan-edits.ts";
import type { Services } from "../host/services.ts";
import { sideCallHost } from "../host/side-call.ts";
import { errorMessage } from "../text.ts";
import type { AuditBrief, AuditedTask, AuditOutcome, Candidate } from "./audit-types.ts";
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
	let fingerprint = before.value;

	const audit = async (): Promise<AuditOutcome> => {
		const [diff, editedElsewhere] = await Promise.all([
			workspace.diff(trees.atStart, before.tree),
			workspace.editedElsewhere(),
		]);
		const setup = {
			...sideCallHost(host),
			cwd: host.ctx.cwd,
			candidates: provenFirst(auditors(host, scope).usable, latestAudit(plan)?.model),
			limitsMs: LIMITS_MS[scope],
			onActivity: (text: string) => host.showActivity(text),
			// What a check writes must not void the verdict. What anyone else writes meanwhile must.
			runCheck: async (command: string, checkSignal: AbortSignal) => {
				const isUntouched = (await workspace.fingerprint()).value === fingerprint;
				const result = await runCheck(host, tool, command, checkSignal);
				if (isUntouched && !signal.aborted) fingerprint = (await workspace.fingerprint()).value;
				return result;
			},
		};
		return runAudit(setup, { ...briefOf(plan), ...(diff !== undefined && { diff }), editedElsewhere }, signal);
	};
	const outcome = await audit().catch((error: unknown) => ({ failure: errorMessage(error) }));
	host.showActivity(undefined);
	if (signal.aborted) throw new Error("The audit was stopped.");
	const { revision } = plan;
	if ("failure" in outcome) host.demand({ type: "failAudit", attempt, revision, detail: outcome.failure });
	else host.demand({ type: "reportAudit", attempt, revision, report: { ...outcome, fingerprint } });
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
