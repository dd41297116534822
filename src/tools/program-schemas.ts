import { type Static, Type } from "typebox";
import { OUTPUT_TYPES } from "../../machines/outputs.ts";
import { COMMIT_FIELDS as about, REPORT_OUTPUTS, REPORT_SUMMARY } from "../prompts/tools.ts";
import { Checks, Criteria, closed, Protect } from "./graph-schemas.ts";

const Output = closed({ name: Type.String(), type: Type.Enum(OUTPUT_TYPES, { type: "string" }) });
const Condition = Type.Object(
	{
		output: Type.String(),
		op: Type.Enum(["eq", "ne", "lt", "le", "gt", "ge", "contains"], { type: "string" }),
		value: Type.Union([Type.String(), Type.Number(), Type.Boolean()]),
	},
	{ additionalProperties: false, description: about.continueWhen },
);
export type Condition = Static<typeof Condition>;

const StepSpec = closed({
	id: Type.String(),
	title: Type.String(),
	instruction: Type.String({ description: about.instruction }),
	executor: Type.Enum(["pi", "dml"], { type: "string" }),
	requiredTools: Type.Array(Type.String(), { description: about.requiredTools }),
	relevantSkills: Type.Optional(Type.Array(Type.String())),
	expectedResult: Type.String({ description: about.expectedResult }),
	checks: Checks,
	outputs: Type.Optional(Type.Array(Output, { description: about.outputs })),
	continueWhen: Type.Optional(Condition),
	alternatives: Type.Optional(Type.Array(Type.String(), { description: about.alternatives })),
	rollback: Type.Optional(Type.Boolean({ description: about.rollback })),
});
export type StepSpec = Static<typeof StepSpec>;

export const PlanSpec = closed({
	slug: Type.String({ description: about.slug }),
	title: Type.String(),
	objective: Type.String(),
	assumptions: Type.Optional(Type.Array(Type.String())),
	steps: Type.Array(StepSpec),
	finalSynthesis: Type.Optional(Type.String({ description: about.finalSynthesis })),
	failureMessage: Type.String({ description: about.failureMessage }),
	protect: Protect,
	acceptanceCriteria: Type.Optional(Type.Array(Criteria.items, { description: about.acceptanceCriteria })),
});
export type PlanSpec = Static<typeof PlanSpec>;

export const StepReport = Type.Object({
	status: Type.Enum(["done", "blocked"], { type: "string" }),
	summary: Type.String({ description: REPORT_SUMMARY }),
	outputs: Type.Optional(Type.Object({}, { additionalProperties: true, description: REPORT_OUTPUTS })),
});
export type StepReport = Static<typeof StepReport>;

export const DcRun = Type.Object({
	skill: Type.String(),
	args: Type.Optional(Type.Array(Type.String())),
	context: Type.Optional(Type.Enum(["turn", "branch", "isolated"], { type: "string" })),
});
