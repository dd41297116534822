import type { Services } from "../host/services.ts";
import type { ArgumentsOf, ToolName } from "./declarations.ts";
import { commitPlan, reportStep } from "./program-tools.ts";

/** Returns the text for the model, or throws a refusal. */
type Handler<Name extends ToolName> = (services: Services, args: ArgumentsOf<Name>) => Promise<string> | string;

const HANDLERS: { [Name in ToolName]: Handler<Name> } = {
	dc_plan_commit: commitPlan,
	dc_step_report: reportStep,
};

/** pi has checked `args` against the tool's schema. */
export function runTool<Name extends ToolName>(
	services: Services,
	name: Name,
	args: unknown,
): Promise<string> | string {
	return HANDLERS[name](services, args as ArgumentsOf<Name>);
}
