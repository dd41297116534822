import { commandsOf } from "../../../machines/checks.ts";
import type { Criterion, GoalProposal } from "../../../machines/contract.ts";
import { proposedChecks } from "../../../machines/decide-planning.ts";
import type { Services } from "../../host/services.ts";
import { lines, oneLine } from "../../text.ts";
import { CHECKS_NOTE, formatCheck, formatProtect } from "../format.ts";
import { fitDialog } from "../preview.ts";
import type { Approval } from "./approval-flow.ts";

const KIND_NAMES = { phase: "Phase Plan", goal: "Goal Plan" };

/** The user's say on a proposed contract. */
export function goalApproval({ host, workspace }: Services, proposal: GoalProposal, signal: AbortSignal): Approval {
	const other = proposal.kind === "phase" ? "goal" : "phase";
	const revise = async (feedback: string, kind?: GoalProposal["kind"]): Promise<void> => {
		if (await host.untilIdle(signal)) host.demand({ type: "reviseDraft", feedback, ...(kind && { kind }) });
	};
	const start = async (checksShown: boolean): Promise<void> => {
		const tree = await workspace.tree();
		if (!signal.aborted) host.demand({ type: "confirmGoal", checksShown, tree });
	};
	return {
		preview: () =>
			fitDialog(host, `${KIND_NAMES[proposal.kind]}: ${oneLine(proposal.objective)}`, contractLines(proposal)),
		approveUnseen: () => start(false),
		choices: {
			Start: () => start(true),
			"Give feedback": async () => {
				const feedback = (
					await host.ctx.ui.input("What should change? Blank rejects the plan.", undefined, { signal })
				)?.trim();
				if (feedback) await revise(feedback);
				else if (feedback === "" && !signal.aborted) host.demand({ type: "cancel" });
			},
			[`Switch to a ${KIND_NAMES[other]}`]: () => revise(`Make it a ${KIND_NAMES[other]}.`, other),
			"View tasks": () => host.tell(taskLines(proposal)),
			Reject: () => host.demand({ type: "cancel" }),
		},
	};
}

function contractLines(proposal: GoalProposal): string[] {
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
			...tasks.flatMap((task, index) => {
				const checks = task.phase === at + 1 ? commandsOf([task]) : [];
				return checks.length > 0
					? [`  Task ${index + 1}: ${oneLine(task.subject)}`, ...checks.map(formatCheck)]
					: [];
			}),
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

function taskLines({ phases, tasks }: GoalProposal): string {
	return lines(
		...tasks.flatMap(({ phase = 1, subject, description, blockedBy = [] }, at) => [
			tasks[at - 1]?.phase !== phase && `Phase ${phase}: ${oneLine(phases[phase - 1]?.subject ?? "")}`,
			`  ${at + 1}. ${oneLine(subject)}: ${oneLine(description)}${blockedBy.length > 0 ? ` (after ${blockedBy.join(", ")})` : ""}`,
		]),
	);
}
