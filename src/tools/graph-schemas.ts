import { type Static, type TObject, type TProperties, Type } from "typebox";
import { GRAPH_FIELDS as about } from "../prompts/tools.ts";

// Four of these go out with every request, so each byte counts.

/** An argument that was ignored could be a check that never runs, so none is. */
export function closed<Fields extends TProperties>(fields: Fields): TObject<Fields> {
	return Type.Object(fields, { additionalProperties: false });
}

const text = Type.String();
const optionalText = Type.Optional(text);
const optionalTexts = Type.Optional(Type.Array(text));
const optionalIds = Type.Optional(Type.Array(Type.Integer()));

export const Checks = Type.Optional(Type.Array(closed({ command: text, once: Type.Optional(Type.Boolean()) })));
export const Protect = Type.Optional(Type.Array(text, { description: about.protect }));

const taskFields = {
	subject: text,
	description: text,
	blockedBy: optionalIds,
	deliverables: Type.Optional(Type.Array(closed({ target: text, description: text }))),
	checks: Checks,
};
const Tasks = Type.Array(closed(taskFields));

export const TaskPlan = closed({ objective: text, description: text, tasks: Tasks });
export const PlanCreate = closed({ ...taskFields, phaseId: Type.Optional(Type.Integer()) });
export const PlanRead = closed({
	target: Type.Enum(["plan", "goal", "phase", "task", "output"], { type: "string" }),
	id: Type.Optional(Type.Integer()),
});
export const PlanUpdate = closed({
	target: Type.Enum(["task", "phase", "goal"], { type: "string" }),
	id: Type.Optional(Type.Integer()),
	status: Type.Optional(Type.Enum(["pending", "in_progress", "done", "blocked", "paused"], { type: "string" })),
	subject: optionalText,
	description: optionalText,
	addBlockedBy: optionalIds,
	removeBlockedBy: optionalIds,
	evidence: optionalText,
	deliverableEvidence: Type.Optional(Type.Array(closed({ target: text, evidence: text }))),
	reason: optionalText,
	summary: optionalText,
	verification: optionalText,
});

export const Criteria = Type.Array(
	closed({
		criterion: text,
		evidence: Type.String({ description: about.evidence }),
		check: Type.Optional(Type.String({ description: about.check })),
	}),
);
const contractFields = {
	objective: text,
	description: text,
	verification: Type.String({ description: about.verification }),
	acceptanceCriteria: Criteria,
	userReviewItems: Type.Optional(Type.Array(text, { description: about.userReviewItems })),
	nonGoals: optionalTexts,
	guardrails: optionalTexts,
	protect: Protect,
};
const phaseFields = { subject: text, description: text, tasks: Tasks };

export const PhasePlan = closed({ ...contractFields, phases: Type.Array(closed(phaseFields)) });
export const GoalPlan = closed({
	...contractFields,
	phases: Type.Array(closed({ ...phaseFields, acceptanceCriteria: Criteria })),
});
export type AuditedPlan = Static<typeof PhasePlan> | Static<typeof GoalPlan>;

export const PhaseCheck = closed({ phaseId: Type.Integer() });
export const GoalCheck = closed({ summary: text, verification: text });
