import type { ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import type { Services } from "../host/services.ts";
import type { ArgumentsOf, ToolName, ToolResult } from "./declarations.ts";
import { auditWork, planCreate, planUpdate, taskPlan } from "./graph-tools.ts";
import { planRead } from "./plan-read.ts";

/** Throws to refuse. */
type Handler<Name extends ToolName> = (
	services: Services,
	args: ArgumentsOf<Name>,
	tool: ExtensionToolContext,
) => Promise<ToolResult> | ToolResult;

const HANDLERS: { [Name in ToolName]: Handler<Name> } = {
	task_plan: taskPlan,
	plan_create: planCreate,
	plan_read: planRead,
	plan_update: planUpdate,
	phase_plan: async (services, args, { signal }) =>
		(await import("./goal-proposal.ts")).proposeGoal(services, "phase", args, signal),
	goal_plan: async (services, args, { signal }) =>
		(await import("./goal-proposal.ts")).proposeGoal(services, "goal", args, signal),
	phase_check: (services, { phaseId }, tool) => auditWork(services, { phase: phaseId }, tool),
	goal_check: (services, claim, tool) => auditWork(services, { claim }, tool),
	dc_plan_commit: async (services, args) => (await import("./program-tools.ts")).commitPlan(services, args),
	dc_run: async (services, args, tool) => (await import("./dc-run.ts")).dcRunTool(services, args, tool),
	dc_step_report: async (services, args, tool) =>
		(await import("./program-tools.ts")).reportStep(services, args, tool),
};

/** pi has checked `args` against the tool's schema. */
export function runTool<Name extends ToolName>(
	services: Services,
	name: Name,
	args: unknown,
	tool: ExtensionToolContext,
): Promise<ToolResult> | ToolResult {
	return HANDLERS[name](services, args as ArgumentsOf<Name>, tool);
}
