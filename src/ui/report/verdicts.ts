import { commandsOf, isApproved, knownCheck } from "../../../machines/checks.ts";
import type { Criterion, Finding } from "../../../machines/contract.ts";
import { needsAudit } from "../../../machines/graph.ts";
import { type Phase, type Plan, union } from "../../../machines/plan.ts";
import { lines } from "../../text.ts";
import { STATUS_MARKS } from "../format.ts";
import { auditOutcome, checkOutcome } from "../grades.ts";
import { blocks, bullets, type Pen, section } from "../markdown.ts";
import { scopeName } from "../plan-text.ts";

const MAX_CHECKS = 50;
const MAX_OUTPUTS = 5;
const OUTPUT_LENGTH = 1500;
const MAX_AUDITS = 20;
const MAX_FINDINGS = 30;
/** With more audits than this, the criteria that a phase met are only counted. */
const MAX_FULL_AUDITS = 6;

/** Failures come first. A check that ran is listed even if its task is gone. */
export function checksSection(plan: Plan, pen: Pen): string {
	const criteria = [...plan.phases, ...(plan.contract ? [plan.contract] : [])].flatMap(
		(each) => each.acceptanceCriteria,
	);
	const ran = Object.values(plan.checks);
	const failed = ran.filter(({ outcome }) => outcome !== "pass");
	const commands = union(
		failed.map(({ command }) => command),
		[...commandsOf(plan.tasks, criteria), ...ran.map(({ command }) => command)],
	);
	const outputs = failed.filter(({ output }) => output.trim()).slice(0, MAX_OUTPUTS);
	return section(
		"Checks",
		bullets(commands, MAX_CHECKS, (command) => describeCheck(plan, command, pen)),
		...outputs.map(({ command, output }) =>
			blocks(`Output of ${pen.code(command)}:`, pen.output(output, OUTPUT_LENGTH)),
		),
	);
}

function describeCheck(plan: Plan, command: string, pen: Pen): string {
	const known = knownCheck(plan, command);
	const { mark, words } = checkOutcome(plan, command);
	const notes = [
		(known?.approved ?? isApproved(plan, command)) ? "approved by the user" : "not approved by the user",
		known?.outcome === "pass" && known.isDoubtful && "tests or protected files had been changed",
		known?.isWaived && "the user accepted the failure",
	];
	return `${mark} **${words}** · ${pen.code(command)} (${notes.filter(Boolean).join("; ")})`;
}

export function auditsSection(plan: Plan, pen: Pen): string {
	const isAudited = (phase: Phase | undefined): boolean =>
		plan.kind === "program" ? plan.audit !== undefined : needsAudit(plan, phase);
	// Phases close in order, so the last audits are the ones that can still be open.
	const phases = plan.phases.filter((phase) => phase.audit);
	const scopes = [...phases.slice(-MAX_AUDITS), ...(isAudited(undefined) ? [undefined] : [])];
	return section(
		"Audits",
		phases.length > MAX_AUDITS && `The audits of ${phases.length - MAX_AUDITS} earlier phases are left out.`,
		...scopes.map((phase) => describeAudit(plan, phase, !phase || scopes.length <= MAX_FULL_AUDITS, pen)),
	);
}

function describeAudit(plan: Plan, phase: Phase | undefined, showsMet: boolean, pen: Pen): string {
	const { audit } = phase ?? plan;
	const criteria = (phase ?? plan.contract)?.acceptanceCriteria ?? [];
	const findings = audit?.findings ?? [];
	const open = findings.filter(({ met }) => met !== true);
	const shown = showsMet && findings.length <= MAX_FINDINGS ? findings : open;
	return blocks(
		`### Audit of ${scopeName(phase)}: ${auditOutcome(phase ?? plan)}`,
		audit?.detail && `The last attempt failed: ${pen.text(audit.detail)}`,
		audit?.model &&
			`${pen.code(audit.model)} found ${findings.length - open.length} of ${findings.length} criteria met.`,
		findings.length > 0
			? bullets(shown, MAX_FINDINGS, (finding) => describeFinding(finding, criteria, pen))
			: bullets(criteria, MAX_FINDINGS, ({ criterion }) => `${STATUS_MARKS.pending} ${pen.text(criterion)}`),
	);
}

function describeFinding({ id, met, evidence }: Finding, criteria: readonly Criterion[], pen: Pen): string {
	const verdict =
		met === null ? "? **not judged**" : met ? `${STATUS_MARKS.done} **met**` : `${STATUS_MARKS.failed} **not met**`;
	return lines(
		`${verdict} · Criterion ${id}: ${pen.text(criteria[id - 1]?.criterion ?? "")}`,
		`- Finding: ${pen.text(evidence)}`,
	);
}
