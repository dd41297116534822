import { type Static, Type } from "typebox";
import { COMMIT_FIELDS as about, REPORT_SUMMARY } from "../prompts/tools.ts";

const StepSpec = Type.Object(
	{
		id: Type.String(),
		title: Type.String(),
		instruction: Type.String({ description: about.instruction }),
		executor: Type.Enum(["pi", "dml"], { type: "string" }),
		requiredTools: Type.Array(Type.String(), { description: about.requiredTools }),
		relevantSkills: Type.Optional(Type.Array(Type.String())),
		expectedResult: Type.String({ description: about.expectedResult }),
	},
	{ additionalProperties: false },
);
export type StepSpec = Static<typeof StepSpec>;

export const PlanSpec = Type.Object(
	{
		slug: Type.String({ description: about.slug }),
		title: Type.String(),
		objective: Type.String(),
		assumptions: Type.Optional(Type.Array(Type.String())),
		steps: Type.Array(StepSpec),
		finalSynthesis: Type.Optional(Type.String({ description: about.finalSynthesis })),
		failureMessage: Type.String({ description: about.failureMessage }),
	},
	{ additionalProperties: false },
);
export type PlanSpec = Static<typeof PlanSpec>;

export const StepReport = Type.Object({
	status: Type.Enum(["done", "blocked"], { type: "string" }),
	summary: Type.String({ description: REPORT_SUMMARY }),
});
export type StepReport = Static<typeof StepReport>;

export const DcRun = Type.Object({
	skill: Type.String(),
	args: Type.Optional(Type.Array(Type.String())),
	context: Type.Optional(Type.Enum(["turn", "branch", "isolated"], { type: "string" })),
});
