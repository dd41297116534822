import { Type } from "typebox";
import { REPORT_TOOL } from "../../machines/scope.ts";
import type { Batch } from "../host/batch.ts";
import type { Host } from "../host/host.ts";
import { REPORT_ACCEPTED, REPORT_DESCRIPTION, REPORT_SUMMARY } from "../prompts/tools.ts";
import { definePlanTool } from "./define.ts";

export function registerStepReport(host: Host, batch: Batch): void {
	host.pi.registerTool(
		definePlanTool({
			name: REPORT_TOOL,
			label: "Step",
			description: REPORT_DESCRIPTION,
			parameters: Type.Object({
				status: Type.Enum(["done", "blocked"], { type: "string" }),
				summary: Type.String({ description: REPORT_SUMMARY }),
			}),
			summarize: ({ status = "", summary = "" }) => `${status}: ${summary}`,
			run: ({ status, summary }) => {
				host.demand({ type: "reportStep", status, summary, failedSibling: batch.failedTool });
				batch.close();
				return REPORT_ACCEPTED;
			},
		}),
	);
}
