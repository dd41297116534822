import type { ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import { knownCheck } from "../../machines/checks.ts";
import { currentPhase, isSettled, type Plan, type Task, tasksOf } from "../../machines/plan.ts";
import { latestAudit } from "../../machines/plan-edits.ts";
import type { Files } from "../../machines/schemas.ts";
import type { Site } from "../host/services.ts";
import { sideCallHost } from "../host/side-call.ts";
import { errorMessage } from "../text.ts";
import type { AuditBrief, AuditedTask, AuditOutcome, AuditSetup, Candidate } from "./audit-types.ts";
import { runAudit } from "./auditor.ts";
import { auditors } from "./candidates.ts";
import { modelName } from "./side-agent.ts";

const MINUTE = 60_000;
const LIMITS_MS = {
	phase: { idle: 3 * MINUTE, toolIdle: 30 * MINUTE, total: 15 * MINUTE },
	goal: { idle: 3 * MINUTE, toolIdle: 30 * MINUTE, total: 30 * MINUTE },
};

/** Runs the audit that the journal says has started, and records its outcome unless the plan has moved on. */
export async function conductAudit(site: Site, tool: ExtensionToolContext, files: Files): Promise<void> {
	const { host } = site;
	const { plan, attempt } = host.state.execution.context;
	const signal = AbortSignal.any([host.runSignal, ...(tool.signal ? [tool.signal] : [])]);
	const outcome = await askAuditor(site, plan, files, signal);
	if (signal.aborted) throw new Error("The audit was stopped.");
	const { revision } = plan;
	const failure = "failure" in outcome && outcome.fault;
	if (failure) host.demand({ type: "failModelCall", attempt, failure });
	else if ("failure" in outcome) host.demand({ type: "failAudit", attempt, revision, detail: outcome.failure });
	else host.demand({ type: "reportAudit", attempt, revision, report: { ...outcome, fingerprint: files.fingerprint } });
}

/** Judges the open phase, or else the contract. Its checks have just run, and `plan` has their results. */
export async function askAuditor(
	{ host, workspace }: Site,
	plan: Plan,
	files: Files,
	signal: AbortSignal,
): Promise<AuditOutcome> {
	const scope = currentPhase(plan) ? "phase" : "goal";
	try {
		const setup: AuditSetup = {
			...sideCallHost(host),
			cwd: host.ctx.cwd,
			candidates: provenFirst(auditors(host, scope).usable, latestAudit(plan)?.model),
			limitsMs: LIMITS_MS[scope],
			images: host.pi.getSettings().images,
			onActivity: (text) => host.showActivity(text),
			resultOf: (command) => knownCheck(plan, command),
		};
		const { context } = host.state.execution;
		const [diff, editedElsewhere, changedTests] = await Promise.all([
			workspace.diff(context.trees.atStart, files.tree),
			workspace.editedElsewhere(),
			workspace.changedTests(),
		]);
		const brief = { ...briefOf(plan), ...(diff !== undefined && { diff }), editedElsewhere, changedTests };
		return await runAudit(setup, brief, signal);
	} catch (error) {
		return { failure: errorMessage(error) };
	} finally {
		host.showActivity(undefined);
	}
}

/** A fallback that worked last time is not made to wait behind the model that failed. */
function provenFirst(candidates: readonly Candidate[], proven: string | undefined): Candidate[] {
	const isProven = (candidate: Candidate): number => Number(modelName(candidate) === proven);
	return candidates.toSorted((left, right) => isProven(right) - isProven(left));
}

function briefOf(plan: Plan): Omit<AuditBrief, "diff" | "editedElsewhere" | "changedTests"> {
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
		tasks: tasksOf(plan, phase).filter(isSettled).map(auditedTask),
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
