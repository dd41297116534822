import type { ThemeColor } from "@earendil-works/pi-coding-agent";
import { commandsOf, isApproved, knownCheck } from "../../machines/checks.ts";
import type { Criterion } from "../../machines/contract.ts";
import { listIds, rootBlockers, unlockedBy, unmetDependencies } from "../../machines/graph.ts";
import { type Auditable, currentPhase, type Plan, type Task, taskById } from "../../machines/plan.ts";
import { currentPause, type State } from "../../machines/state.ts";
import { describeFrontier } from "./browser-overview.ts";
import { itemLine, TONES } from "./paint.ts";
import { brief, describeMove, describeVerdict, type Item, type PhaseItem, type StepItem, tally } from "./plan-text.ts";

/** Raw text of any length. It is made safe and wrapped only as far as the user scrolls. */
export interface Paragraph {
	readonly text: string;
	readonly tone: ThemeColor;
	readonly indent?: number;
}

type Part = Paragraph | string | false | undefined;

const STATUS_WORDS = {
	pending: "pending",
	in_progress: "in progress",
	done: "done",
	blocked: "blocked",
	failed: "failed",
	skipped: "skipped by you",
};

/** With no item, those of the plan as a whole. */
export function detailsOf(state: State, item: Item | undefined): Paragraph[] {
	if (!item) return planDetails(state);
	return item.kind === "phase" ? phaseDetails(state, item) : stepDetails(state.execution.context.plan, item);
}

function section(title: string, parts: readonly Part[]): Paragraph[] {
	const body = parts.flatMap((part): Paragraph[] => {
		if (!part) return [];
		return [typeof part === "string" ? { text: part, tone: "text" } : part];
	});
	return body.length > 0 ? [{ text: "", tone: "text" }, { text: title, tone: "accent" }, ...body] : [];
}

function aside(text: string, tone: ThemeColor = "muted"): Paragraph {
	return { text, tone, indent: 2 };
}

function bullets(items: readonly string[] = []): string[] {
	return items.map((item) => `• ${item}`);
}

function planDetails(state: State): Paragraph[] {
	const { plan, result } = state.execution.context;
	const { contract, claim } = plan;
	return [
		{ text: plan.objective, tone: "text" },
		...section("Description", [plan.description]),
		...section("Why it stopped", [currentPause(state)?.detail]),
		...section("Result", [result !== claim?.summary && result]),
		...nextSection(state),
		...section("Verification", [contract?.verification]),
		...auditSections(plan, contract?.acceptanceCriteria ?? []),
		...section("The model's claim", [claim?.summary, claim && aside(claim.verification)]),
		...section("For you to review", bullets(contract?.userReviewItems)),
		...section("Changed tests", bullets(plan.changedTests)),
		...section("Protected", bullets(plan.protect)),
		...section("Not goals", bullets(contract?.nonGoals)),
		...section("Guardrails", bullets(contract?.guardrails)),
		...section("Your guidance", bullets(plan.guidance)),
	];
}

function phaseDetails(state: State, { phase, status, steps }: PhaseItem): Paragraph[] {
	const isCurrent = phase === currentPhase(state.execution.context.plan);
	const standing = status === "done" ? "closed" : STATUS_WORDS[status];
	return [
		{ text: phase.subject, tone: "text" },
		{ text: `Status: ${standing}, with ${tally(steps)} tasks done`, tone: TONES[status] },
		...section("Description", [phase.description]),
		...section("Why it is blocked", [status === "blocked" && phase.summary]),
		...(isCurrent ? nextSection(state) : []),
		...auditSections(phase, phase.acceptanceCriteria),
		...section("Tasks", steps.map(itemLine)),
	];
}

function nextSection(state: State): Paragraph[] {
	return section("Next", [describeMove(state), ...describeFrontier(state).map(({ text }) => text)]);
}

function auditSections(scope: Auditable, criteria: readonly Criterion[]): Paragraph[] {
	const { audit } = scope;
	const findings = new Map(audit?.findings.map((finding) => [finding.id, finding]));
	const judged = criteria.flatMap(({ criterion, evidence, check }, at): Part[] => {
		const finding = findings.get(at + 1);
		const [word, tone]: [string, ThemeColor] =
			finding?.met === null ? ["Not judged", "warning"] : finding?.met ? ["Met", "success"] : ["Not met", "error"];
		return [
			`${at + 1}. ${criterion}`,
			aside(`How to tell: ${evidence}`),
			check && aside(`Check: ${check}`),
			finding && aside(`${word}: ${finding.evidence}`, tone),
		];
	});
	const verdict = audit?.detail ? `no verdict: ${audit.detail}` : describeVerdict(scope);
	return [
		...section("Last audit", [
			verdict?.replace(/^./, (first) => first.toUpperCase()),
			audit?.model && aside(`Auditor: ${audit.model}`),
		]),
		...section("Criteria", judged),
	];
}

function stepDetails(plan: Plan, { title, status, task, result, assurance }: StepItem): Paragraph[] {
	const isWaiting = task && status === "pending" && unmetDependencies(plan, task).length > 0;
	const standing = isWaiting
		? "waiting"
		: task?.status === "pending" && status !== "pending"
			? "up next"
			: STATUS_WORDS[status];
	return [
		{ text: title, tone: "text" },
		{ text: `Status: ${standing}${assurance && `, ${assurance}`}`, tone: TONES[status] },
		...(task ? taskSections(plan, task) : []),
		...section("Why it failed", [result && !result.ok && result.reason]),
	];
}

function taskSections(plan: Plan, task: Task): Paragraph[] {
	const labels = (tasks: readonly Task[]): Paragraph[] =>
		tasks.map(({ id, subject, status }) => ({
			text: `#${id} (${STATUS_WORDS[status]}) ${brief(subject)}`,
			tone: TONES[status],
		}));
	const dependencies = (task.blockedBy ?? []).flatMap((id) => taskById(plan, id) ?? []);
	const roots = rootBlockers(plan, task).map((root) => {
		const reason = root.status === "blocked" ? `: ${brief(root.summary ?? "")}` : "";
		return `${listIds([root])} ${brief(root.subject)}${reason}`;
	});
	const proofs = new Map(task.deliverableEvidence?.map(({ target, evidence }) => [target.trim(), evidence]));
	const deliverables = (task.deliverables ?? []).flatMap(({ target, description }): Part[] => {
		const proof = proofs.get(target.trim());
		return [`• ${target}: ${description}`, aside(proof ? `Claimed: ${proof}` : "No evidence yet")];
	});
	const reportTitle =
		task.status === "done" ? "Evidence claimed" : task.status === "blocked" ? "Why it is blocked" : "Last report";
	return [
		...section("Description", [task.description]),
		...section(reportTitle, [task.summary]),
		...section("Expected result", [task.step?.expected]),
		...section("Outputs", [task.outputs && JSON.stringify(task.outputs)]),
		...section(
			"Checks",
			commandsOf([task]).flatMap((command) => checkParts(plan, command)),
		),
		...section("Deliverables", deliverables),
		...section("Depends on", labels(dependencies)),
		...section("Root blockers", roots),
		...section("Unlocks", labels(unlockedBy(plan, task))),
	];
}

function checkParts(plan: Plan, command: string): Part[] {
	const result = knownCheck(plan, command);
	const origin = isApproved(plan, command) ? "approved by you" : "the model's own";
	return [
		`$ ${command}`,
		aside(`${result?.outcome.replaceAll("_", " ") ?? "not run yet"}; ${origin}`),
		result?.output && aside(result.output, result.outcome === "pass" ? "dim" : "error"),
	];
}
