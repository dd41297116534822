import { commandsOf } from "./checks.ts";
import type { GoalProposal } from "./contract.ts";
import type { Event } from "./events.ts";
import type { Facts, Launch, PlanningInput, Proposal } from "./inputs.ts";
import { inToolCall } from "./outage.ts";
import { proposalProblems, whyMalformed } from "./plan-structure.ts";
import { isInFlight, isOpen, type State } from "./state.ts";

/** The starts of the plans that only the user can start, and their drafts. */
export function proposeForPlanning(state: State, input: PlanningInput, facts: Facts): Proposal {
	const { id, goal, savedAs, proposal, wantedKind, grants } = state.planning.context;
	const isDrafting = state.planning.hasTag("open");
	const attempt = facts.freshId;
	switch (input.type) {
		case "startPlanning":
			return displacing(state, { type: "planning.started", id: facts.freshId, ...input.request });
		case "startProgram":
			if (input.program.byModel && isOpen(state)) return "A plan is open, and only one runs at a time.";
			// A plan that runs straight after its planning shares the id, and so the bill.
			return displacing(state, programStarted(input, savedAs === input.program.path ? id : facts.freshId, attempt));
		case "submitDraft":
			if (!isDrafting || goal) return "No DML plan is being drafted. Only the user can start one, with /dc-plan.";
			return [{ type: "planning.drafted", draft: input.draft }];
		case "reviseDraft":
			return [{ type: "planning.revised", feedback: input.feedback, ...(input.kind && { kind: input.kind }) }];
		case "saveDraft": {
			const saved = { type: "planning.saved" as const, path: input.path };
			return input.run ? [saved, programStarted(input.run, id, attempt)] : [saved];
		}
		case "proposeGoal":
			if (!isDrafting || !goal) return "Only the user can start an audited plan. You may recommend /dgoal.";
			if (wantedKind && wantedKind !== input.proposal.kind)
				return `The user chose the other type. Use ${wantedKind}_plan.`;
			return (
				whyMalformed(proposalProblems(input.proposal)) ?? [{ type: "planning.proposed", proposal: input.proposal }]
			);
		case "reviewProposal":
		case "failReview":
			if (input.planning !== id) return "That planning is over.";
			return [
				input.type === "reviewProposal"
					? { type: "planning.reviewed", ...input.review }
					: { type: "planning.failed", failure: inToolCall(input.failure) },
			];
		case "confirmGoal": {
			if (!proposal) return "No goal waits for confirmation.";
			const { checksShown, tree } = input;
			const terms = {
				approvedChecks: checksShown ? proposedChecks(proposal) : [],
				protect: proposal.contract.protect ?? [],
			};
			return [
				{ type: "planning.confirmed" },
				{ type: "plan.started", id, attempt, grants, ...proposal, ...terms, ...(tree && { tree }) },
			];
		}
	}
}

/** Why the user cannot start a plan now. A Task Plan is never in the way. */
export function whyBusy(state: State): string | undefined {
	if (!isOpen(state) || holdsTaskPlan(state)) return undefined;
	const { planning, execution } = state;
	const subject = planning.hasTag("open")
		? "A plan is being drafted"
		: `"${execution.context.plan.objective}" is open`;
	const wayOn = isInFlight(state) ? "Let it finish" : "Continue it with /waymark resume";
	return `${subject}, and only one plan runs at a time. ${wayOn}, or end it with /waymark cancel.`;
}

export function holdsTaskPlan({ execution }: State): boolean {
	return execution.hasTag("open") && execution.context.plan.kind === "task";
}

function displacing(state: State, start: Event): Proposal {
	return whyBusy(state) ?? (holdsTaskPlan(state) ? [{ type: "plan.superseded" }, start] : [start]);
}

export function proposedChecks({ tasks, contract, phases }: GoalProposal): string[] {
	return commandsOf(
		tasks,
		[contract, ...phases].flatMap(({ acceptanceCriteria }) => acceptanceCriteria),
	);
}

function programStarted(launch: Launch, id: string, attempt: string): Event {
	return { ...launch, type: "plan.started", id, attempt, kind: "program" };
}
