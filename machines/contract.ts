import { type Static, Type } from "typebox";
import { Id, Names, TaskSpec } from "./schemas.ts";

export const Criterion = Type.Object({
	criterion: Type.String(),
	/** How to tell that it holds. */
	evidence: Type.String(),
	check: Type.Optional(Type.String()),
});
export type Criterion = Static<typeof Criterion>;

/** What an audited plan promises. The user's confirmation freezes it. */
export const Contract = Type.Object({
	verification: Type.String(),
	acceptanceCriteria: Type.Array(Criterion),
	/** For a person to look at. They never block. */
	userReviewItems: Names,
	nonGoals: Names,
	guardrails: Names,
	protect: Type.Optional(Names),
});
export type Contract = Static<typeof Contract>;

export const PhaseSpec = Type.Object({
	subject: Type.String(),
	description: Type.String(),
	/** Empty in a Phase Plan. */
	acceptanceCriteria: Type.Array(Criterion),
});
export type PhaseSpec = Static<typeof PhaseSpec>;

/** An audited plan, as the planner proposes it. Each task names its phase. */
export const GoalProposal = Type.Object({
	kind: Type.Enum(["phase", "goal"]),
	objective: Type.String(),
	description: Type.String(),
	contract: Contract,
	phases: Type.Array(PhaseSpec),
	tasks: Type.Array(TaskSpec),
});
export type GoalProposal = Static<typeof GoalProposal>;

/** The auditor's view of one criterion. `met` is null if it cannot be judged. */
export const Finding = Type.Object({ id: Id, met: Type.Union([Type.Null(), Type.Boolean()]), evidence: Type.String() });
export type Finding = Static<typeof Finding>;

export const Claim = Type.Object({ summary: Type.String(), verification: Type.String() });
export type Claim = Static<typeof Claim>;

/** A program's audit has criteria and nothing else. */
export function contractOf(acceptanceCriteria: Criterion[]): Contract {
	return { verification: "By its criteria.", acceptanceCriteria, userReviewItems: [], nonGoals: [], guardrails: [] };
}
