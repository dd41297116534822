import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { TSchema } from "typebox";
import type { Core } from "../core.ts";
import { compactRow } from "../ui/tool-row.ts";
import { hasSettingsFile } from "../wake.ts";
import { OWN_TOOLS, TOOLS, type ToolName } from "./declarations.ts";
import { repairArguments } from "./repair.ts";

/** Only the model can call these, and never beside their own batch's work. */
export function registerTools(pi: ExtensionAPI, loadCore: (ctx: ExtensionContext) => Promise<Core>): void {
	for (const name of Object.keys(TOOLS) as ToolName[]) {
		const { label, description, parameters, summarize, everyday = false } = TOOLS[name];
		pi.registerTool<TSchema>({
			name,
			label,
			description,
			parameters,
			exposure: "model-only",
			defaultActive: everyday,
			executionMode: "sequential",
			prepareArguments: (args) => repairArguments(parameters, args),
			execute: async (_id, args, _signal, _onUpdate, ctx) => {
				const result = await (await loadCore(ctx)).runTool(name, args, ctx);
				const { text, note, isError = false } = typeof result === "string" ? { text: result, note: "" } : result;
				return { content: [{ type: "text", text }], details: note ? { note } : undefined, isError };
			},
			...compactRow(label, summarize),
		});
	}
	followToolSettings(pi);
}

/** Each setting's code loads only where its file, or the tool that it turns on, is there. */
function followToolSettings(pi: ExtensionAPI): void {
	const syncModelTool = async (_event: unknown, ctx: ExtensionContext): Promise<void> => {
		const isInQuestion =
			pi.getActiveTools().includes("dc_run") || existsSync(join(ctx.cwd, ".pi/deepclause/config.json"));
		if (isInQuestion) (await import("../dml/model-tool.ts")).applyModelTool(pi, ctx);
	};
	pi.on("session_start", syncModelTool);
	pi.on("session_tree", syncModelTool);
	pi.on("session_start", async (_event, ctx) => {
		if (!hasSettingsFile(ctx, "waymark.json")) return;
		const { isSwitchedOn } = await import("../host/settings.ts");
		if (!isSwitchedOn(ctx, "taskPlans")) {
			pi.setActiveTools(pi.getActiveTools().filter((name) => !OWN_TOOLS.includes(name)));
		}
	});
}
