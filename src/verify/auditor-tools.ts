import type { AgentTool, AgentToolResult } from "@earendil-works/pi-agent-core";
import { createReadOnlyTools } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import type { Criterion, Finding } from "../../machines/contract.ts";
import { AUDIT_TOOLS, auditErrors, briefPage, briefPart } from "../prompts/audit.ts";
import { checkReport } from "../prompts/checks.ts";
import { clip } from "../text.ts";
import { repairArguments } from "../tools/repair.ts";
import type { AuditBrief, AuditSetup } from "./audit-types.ts";
import { fieldsOf, seconds, type VerdictTool } from "./side-agent.ts";

const EVIDENCE_LENGTH = 2000;
const CLOSED = { additionalProperties: false };
const MET_WORDS = new Map([
	["true", true],
	["false", false],
	["null", null],
]);

const CheckCall = Type.Object({ criterion: Type.Integer() }, CLOSED);
const PageCall = Type.Object({ part: Type.String(), page: Type.Optional(Type.Integer()) }, CLOSED);
const Entry = Type.Object(
	{ id: Type.Integer(), met: Type.Union([Type.Null(), Type.Boolean()]), evidence: Type.String() },
	CLOSED,
);
const VerdictCall = Type.Object({ criteria: Type.Array(Entry) }, CLOSED);

export function inspectionTools(setup: AuditSetup, brief: AuditBrief, room: number): AgentTool[] {
	const { autoResize = true, blockImages = false } = setup.images ?? {};
	const fileTools = createReadOnlyTools(setup.cwd, { read: { autoResizeImages: autoResize } }).map(
		(tool): AgentTool => ({
			...tool,
			execute: async (id, args, signal) => {
				const result = await within(setup.limitsMs.toolIdle, signal, (limited) => tool.execute(id, args, limited));
				if (blockImages && result.content.some(({ type }) => type === "image"))
					throw new Error(auditErrors.noImages);
				return result;
			},
		}),
	);
	const hasChecks = brief.criteria.some(({ check }) => check);
	return [...fileTools, ...(hasChecks ? [checkTool(brief.criteria, setup)] : []), pageTool(brief, room)];
}

function checkTool(criteria: readonly Criterion[], setup: AuditSetup): AgentTool {
	return {
		...AUDIT_TOOLS.check,
		parameters: CheckCall,
		execute: async (_id, args) => {
			const command = criteria[Number(fieldsOf(args).criterion) - 1]?.check;
			const result = command && setup.resultOf(command);
			if (!result) throw new Error(auditErrors.noCheck(criteria));
			return textResult(checkReport(result));
		},
	};
}

function pageTool(brief: AuditBrief, room: number): AgentTool {
	return {
		...AUDIT_TOOLS.page,
		parameters: PageCall,
		prepareArguments: (sent) => fieldsOf(repairArguments(PageCall, sent)),
		execute: async (_id, args) => {
			const { part, page = 1 } = fieldsOf(args);
			const text = briefPart(brief, String(part));
			if (text === undefined) throw new Error(auditErrors.noPart(brief));
			const length = Math.ceil(room / 3);
			const pages = Math.max(1, Math.ceil(text.length / length));
			const number = Number(page);
			if (number < 1 || number > pages) throw new Error(auditErrors.noPage(pages));
			return textResult(briefPage(text.slice((number - 1) * length, number * length).toWellFormed(), number, pages));
		},
	};
}

export function verdictTool(count: number): VerdictTool<{ criteria: Finding[] }> {
	return {
		...AUDIT_TOOLS.verdict,
		parameters: VerdictCall,
		read: (sent) => ({ criteria: readFindings(sent, count) }),
	};
}

function readFindings(sent: unknown, count: number): Finding[] {
	const { criteria = [] } = fieldsOf(repairArguments(VerdictCall, sent));
	const entries = [criteria].flat().map(fieldsOf);
	const findings: Finding[] = [];
	const faults: string[] = [];
	for (let id = 1; id <= count; id++) {
		const [entry, ...repeats] = entries.filter((other) => wordOf(other.id) === String(id));
		const met = MET_WORDS.get(wordOf(entry?.met));
		const evidence = typeof entry?.evidence === "string" ? entry.evidence.trim() : "";
		if (!entry) faults.push(auditErrors.missing(id));
		else if (repeats.length > 0) faults.push(auditErrors.repeated(id));
		else if (met === undefined) faults.push(auditErrors.badMet(id));
		else if (!evidence) faults.push(auditErrors.noEvidence(id));
		else findings.push({ id, met, evidence: clip(evidence, EVIDENCE_LENGTH) });
	}
	if (faults.length > 0 || entries.length !== count) throw new Error(auditErrors.badVerdict(count, faults));
	return findings;
}

/** The same word for a scalar whether or not the model quoted it. */
function wordOf(value: unknown): string {
	return typeof value === "string" ? value.trim().toLowerCase() : (JSON.stringify(value) ?? "");
}

function textResult(text: string): AgentToolResult {
	return { content: [{ type: "text", text }], details: undefined };
}

/** Rejects on time or on abort, even if the work ignores its signal. */
async function within<Result>(
	ms: number,
	signal: AbortSignal | undefined,
	work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
	signal?.throwIfAborted();
	const timeout = new AbortController();
	const limited = signal ? AbortSignal.any([signal, timeout.signal]) : timeout.signal;
	const { promise: stopped, reject } = Promise.withResolvers<never>();
	const stop = () => reject(limited.reason);
	const timer = setTimeout(() => timeout.abort(new Error(auditErrors.tooSlow(seconds(ms)))), ms);
	limited.addEventListener("abort", stop);
	try {
		return await Promise.race([stopped, work(limited)]);
	} finally {
		clearTimeout(timer);
		limited.removeEventListener("abort", stop);
	}
}
