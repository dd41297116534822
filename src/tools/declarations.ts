import type { Static, TObject } from "typebox";
import {
	GRAPH_DESCRIPTIONS as about,
	COMMIT_DESCRIPTION,
	DC_RUN_DESCRIPTION,
	REPORT_DESCRIPTION,
} from "../prompts/tools.ts";
import {
	GoalCheck,
	GoalPlan,
	PhaseCheck,
	PhasePlan,
	PlanCreate,
	PlanRead,
	PlanUpdate,
	TaskPlan,
} from "./graph-schemas.ts";
import { DcRun, PlanSpec, StepReport } from "./program-schemas.ts";

interface Declaration<Schema extends TObject> {
	readonly label: string;
	/** Declared in ordinary chat, and not only while a plan calls for it. */
	readonly everyday?: true;
	readonly description: string;
	readonly parameters: Schema;
	/** The row's text in the transcript. Arguments may still be streaming in. */
	summarize(this: void, args: Partial<Static<Schema>>): string;
}

function declare<Schema extends TObject>(declaration: Declaration<Schema>): Declaration<Schema> {
	return declaration;
}

function nameItem({ target = "plan", id }: { target?: string; id?: number }): string {
	return id && target !== "plan" && target !== "goal" ? `${target} ${id}` : target;
}

/** What pi needs to know of each tool. What the tools do loads on first use. */
export const TOOLS = {
	task_plan: declare({
		label: "Plan",
		everyday: true,
		description: about.task_plan,
		parameters: TaskPlan,
		summarize: ({ objective = "" }) => objective,
	}),
	plan_create: declare({
		label: "New task",
		everyday: true,
		description: about.plan_create,
		parameters: PlanCreate,
		summarize: ({ subject = "" }) => subject,
	}),
	plan_read: declare({
		label: "Look at",
		everyday: true,
		description: about.plan_read,
		parameters: PlanRead,
		summarize: nameItem,
	}),
	plan_update: declare({
		label: "Update",
		everyday: true,
		description: about.plan_update,
		parameters: PlanUpdate,
		summarize: (update) => {
			const note = update.evidence || update.reason || update.summary;
			return `${nameItem(update)} ${`${update.status ?? "edited"}`.replace("_", " ")}${note ? `: ${note}` : ""}`;
		},
	}),
	phase_plan: declare({
		label: "Phase Plan",
		description: about.phase_plan,
		parameters: PhasePlan,
		summarize: ({ objective = "" }) => objective,
	}),
	goal_plan: declare({
		label: "Goal Plan",
		description: about.goal_plan,
		parameters: GoalPlan,
		summarize: ({ objective = "" }) => objective,
	}),
	phase_check: declare({
		label: "Audit",
		description: about.phase_check,
		parameters: PhaseCheck,
		summarize: ({ phaseId }) => `phase ${phaseId ?? ""}`,
	}),
	goal_check: declare({
		label: "Audit",
		description: about.goal_check,
		parameters: GoalCheck,
		summarize: () => "goal",
	}),
	dc_plan_commit: declare({
		label: "Draft",
		description: COMMIT_DESCRIPTION,
		parameters: PlanSpec,
		summarize: ({ title = "" }) => title,
	}),
	dc_run: declare({
		label: "Skill",
		description: DC_RUN_DESCRIPTION,
		parameters: DcRun,
		summarize: ({ skill = "" }) => skill,
	}),
	dc_step_report: declare({
		label: "Step",
		description: REPORT_DESCRIPTION,
		parameters: StepReport,
		summarize: ({ status = "", summary = "" }) => `${status}: ${summary}`,
	}),
};

/** `text` is for the model, and `note` for the row that the user sees. */
export type ToolResult = string | { readonly text: string; readonly note: string; readonly isError?: true };
export type ToolName = keyof typeof TOOLS;
export type ArgumentsOf<Name extends ToolName> = Static<(typeof TOOLS)[Name]["parameters"]>;
/** The tools that keep a plan. `dc_run` is work like any other, and `/dc-tool` alone turns it on and off. */
export const OWN_TOOLS: readonly string[] = Object.keys(TOOLS).filter((name) => name !== "dc_run");
export const OCCASIONAL_TOOLS = OWN_TOOLS.filter((name) => !TOOLS[name as ToolName].everyday);

/** pi's own tools that surely change a file when they succeed. */
export function isEditTool(tool: string): boolean {
	return tool === "edit" || tool === "write";
}

export function mayChangeFiles(tool: string): boolean {
	return !["read", "grep", "find", "ls", ...OWN_TOOLS].includes(tool);
}
