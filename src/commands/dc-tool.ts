import { applyModelTool, modelToolState, setModelTool } from "../dml/model-tool.ts";
import type { Services } from "../host/services.ts";
import { type Reply, refuseIf } from "./handler.ts";
import { unknownVerb } from "./help.ts";
import { verbsOf } from "./usage.ts";

const STATES = {
	enabled: "dc_run is enabled: the model can run this project's DML skills. Commands and writes still ask you.",
	unconfirmed: "dc_run is disabled. This project's config.json asks for it; confirm with /dc-tool enable.",
	disabled: "dc_run is disabled. Turn it on with /dc-tool enable.",
};

export function dcTool({ host }: Services, args: string): Reply {
	const verb = args.trim().toLowerCase() || "status";
	refuseIf(!verbsOf("dc-tool").has(verb) && unknownVerb("dc-tool", verb));
	if (verb !== "status") {
		setModelTool(host.ctx, verb === "enable");
		applyModelTool(host.pi, host.ctx);
	}
	return { kind: "text", text: STATES[modelToolState(host.ctx)] };
}
