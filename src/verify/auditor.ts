import type { ProviderFailure } from "../../machines/schemas.ts";
import { AUDIT_TOOLS, AUDITOR_ROLE, auditPrompt } from "../prompts/audit.ts";
import { promptRoom } from "../prompts/excerpts.ts";
import { errorMessage } from "../text.ts";
import type { AuditBrief, AuditOutcome, AuditSetup } from "./audit-types.ts";
import { inspectionTools, verdictTool } from "./auditor-tools.ts";
import { modelName, runSideAgent, seconds } from "./side-agent.ts";

const MAX_TURNS = 60;
const USEFUL_MS = 30_000;
const NOTES_LENGTH = 4000;
const CANCELLED = { failure: "The audit was cancelled." };

/** Never rejects. A failure is technical: work that falls short comes back as findings. */
export async function runAudit(setup: AuditSetup, brief: AuditBrief, signal: AbortSignal): Promise<AuditOutcome> {
	const { total } = setup.limitsMs;
	const deadline = new AbortController();
	const timer = setTimeout(() => deadline.abort(new Error(`the audit's ${seconds(total)} ran out`)), total);
	try {
		const outcome = await tryCandidates(setup, brief, AbortSignal.any([signal, deadline.signal]));
		return signal.aborted ? CANCELLED : outcome;
	} catch (error) {
		return { failure: errorMessage(error) };
	} finally {
		clearTimeout(timer);
	}
}

async function tryCandidates(setup: AuditSetup, brief: AuditBrief, signal: AbortSignal): Promise<AuditOutcome> {
	const { idle, total } = setup.limitsMs;
	const lastStart = performance.now() + total - Math.min(USEFUL_MS, total / 4);
	const failures: string[] = [];
	let notes = "";
	let outage: ProviderFailure | undefined;
	let isCostly = false;
	for (const candidate of setup.candidates) {
		const model = modelName(candidate);
		if (signal.aborted || performance.now() > lastStart) {
			failures.push(`${model}: not tried, too little time was left`);
			continue;
		}
		setup.onActivity(`asking ${model}`);
		const room = promptRoom(candidate.model.contextWindow);
		const job = {
			systemPrompt: AUDITOR_ROLE,
			prompt: auditPrompt(brief, notes, room),
			tools: inspectionTools(setup, brief, room),
			verdictTool: verdictTool(brief.criteria.length),
			maxTurns: MAX_TURNS,
			idleMs: idle,
			onTool: (name: string) => setup.onActivity(activityOf(name)),
		};
		const attempt = await runSideAgent(setup, candidate, job, signal);
		if ("verdict" in attempt) return { findings: attempt.verdict.criteria, model };
		failures.push(`${model}: ${attempt.failure}`);
		if (attempt.fault?.kind === "busy") outage ??= attempt.fault;
		isCostly ||= attempt.turns > 0;
		notes = `${notes}\n${attempt.notes}`.trim().slice(-NOTES_LENGTH).toWellFormed();
	}
	return {
		failure: failures.join("; ") || "No auditor model is available.",
		fault: outage && { ...outage, ...(isCostly && { isCostly }) },
	};
}

function activityOf(tool: string): string {
	if (tool === AUDIT_TOOLS.verdict.name) return "checking the verdict";
	return tool === AUDIT_TOOLS.check.name ? "reading a check's output" : "reading the work";
}
