import type { Static, TObject } from "typebox";
import { COMMIT_DESCRIPTION, REPORT_DESCRIPTION } from "../prompts/tools.ts";
import { PlanSpec, StepReport } from "./program-schemas.ts";

interface Declaration<Schema extends TObject> {
	readonly label: string;
	readonly description: string;
	readonly parameters: Schema;
	/** The row's text in the transcript. Arguments may still be streaming in. */
	summarize(this: void, args: Partial<Static<Schema>>): string;
}

function declare<Schema extends TObject>(declaration: Declaration<Schema>): Declaration<Schema> {
	return declaration;
}

/** What pi needs to know of each tool. What the tools do loads on first use. */
export const TOOLS = {
	dc_plan_commit: declare({
		label: "Draft",
		description: COMMIT_DESCRIPTION,
		parameters: PlanSpec,
		summarize: ({ title = "" }) => title,
	}),
	dc_step_report: declare({
		label: "Step",
		description: REPORT_DESCRIPTION,
		parameters: StepReport,
		summarize: ({ status = "", summary = "" }) => `${status}: ${summary}`,
	}),
};

export type ToolName = keyof typeof TOOLS;
export type ArgumentsOf<Name extends ToolName> = Static<(typeof TOOLS)[Name]["parameters"]>;
export const OWN_TOOLS: readonly string[] = Object.keys(TOOLS);
