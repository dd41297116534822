import { commandsOf } from "../../../machines/checks.ts";
import type { Criterion, GoalProposal } from "../../../machines/contract.ts";
import { proposedChecks } from "../../../machines/decide-planning.ts";
import type { Services } from "../../host/services.ts";
import { oneLine } from "../../text.ts";
import { CHECKS_NOTE, formatCheck, formatProtect, KIND_NAMES } from "../format.ts";
import { fitDialog } from "../preview.ts";
import type { Approval } from "./approval-flow.ts";
import { askText } from "./ask.ts";

/** The user's say on a proposed contract. */
export function goalApproval({ host, workspace }: Services, proposal: GoalProposal, signal: AbortSignal): Approval {
	const other = proposal.kind === "phase" ? "goal" : "phase";
	// The tasks join the contract: pi lets a notice replace the one before it, and the contract may be in that one.
	let showsTasks = false;
	const revise = async (feedback: string, kind?: GoalProposal["kind"]): Promise<void> => {
		if (await host.untilIdle(signal)) host.demand({ type: "reviseDraft", feedback, ...(kind && { kind }) });
	};
	const start = async (checksShown: boolean): Promise<void> => {
		const tree = await workspace.tree();
		if (!signal.aborted) host.demand({ type: "confirmGoal", checksShown, tree });
	};
	return {
		preview: () =>
			fitDialog(
				host,
				`${KIND_NAMES[proposal.kind]}: ${oneLine(proposal.objective)}`,
				contractLines(proposal, showsTasks),
			),
		approveUnseen: () => start(false),
		choices: () => ({
			Start: () => start(true),
			"Give feedback": async () => {
				const feedback = await askText(host, "What should change? Blank rejects the plan.", { signal });
				if (feedback) await revise(feedback);
				else if (feedback === "") host.demand({ type: "cancel" });
			},
			[`Switch to a ${KIND_NAMES[other]}`]: () => revise(`Make it a ${KIND_NAMES[other]}.`, other),
			[showsTasks ? "Hide tasks" : "View tasks"]: () => {
				showsTasks = !showsTasks;
			},
			Reject: () => host.demand({ type: "cancel" }),
		}),
	};
}

function contractLines(proposal: GoalProposal, showsTasks: boolean): string[] {
	const { kind, description, contract, phases, tasks } = proposal;
	const labelled = (label: string, texts: readonly string[]): string[] =>
		texts.map((text) => `${label}: ${oneLine(text)}`);
	return [
		oneLine(description),
		`Verification: ${oneLine(contract.verification)}`,
		kind === "goal" ? "Audited after each phase, and at the end for:" : "Audited at the end for:",
		...contract.acceptanceCriteria.flatMap(criterionLines),
		...phases.flatMap((phase, at) => [
			`Phase ${at + 1}: ${oneLine(phase.subject)} (tasks: ${tasks.filter((task) => task.phase === at + 1).length})`,
			...phase.acceptanceCriteria.flatMap(criterionLines),
			...tasks.flatMap((task, index) => (task.phase === at + 1 ? taskLines(task, index + 1, showsTasks) : [])),
		]),
		...formatProtect(contract.protect ?? []),
		...labelled("Guardrail", contract.guardrails),
		...labelled("Not a goal", contract.nonGoals),
		...labelled("For you to review", contract.userReviewItems),
		...(proposedChecks(proposal).length > 0 ? [CHECKS_NOTE] : []),
	];
}

function criterionLines({ criterion, evidence, check }: Criterion): string[] {
	return [`  - ${oneLine(criterion)} (${oneLine(evidence)})`, ...(check ? [formatCheck(check)] : [])];
}

/** A task with checks is always named, since starting approves them. */
function taskLines(task: GoalProposal["tasks"][number], id: number, isInFull: boolean): string[] {
	const { subject, description, blockedBy = [] } = task;
	const checks = commandsOf([task]).map(formatCheck);
	const name = `  Task ${id}: ${oneLine(subject)}`;
	if (!isInFull) return checks.length > 0 ? [name, ...checks] : [];
	const after = blockedBy.length > 0 ? ` (after ${blockedBy.join(", ")})` : "";
	return [name + after, `    ${oneLine(description)}`, ...checks];
}
