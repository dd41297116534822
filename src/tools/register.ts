import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { TSchema } from "typebox";
import type { Core } from "../core.ts";
import { compactRow } from "../ui/tool-row.ts";
import { TOOLS, type ToolName } from "./declarations.ts";
import { repairArguments } from "./repair.ts";

/** Only the model can call these, only while Waymark offers them, and never beside their own batch's work. */
export function registerTools(pi: ExtensionAPI, loadCore: (ctx: ExtensionContext) => Promise<Core>): void {
	for (const name of Object.keys(TOOLS) as ToolName[]) {
		const { label, description, parameters, summarize } = TOOLS[name];
		pi.registerTool<TSchema>({
			name,
			label,
			description,
			parameters,
			exposure: "model-only",
			defaultActive: false,
			executionMode: "sequential",
			prepareArguments: (args) => repairArguments(parameters, args),
			execute: async (_id, args, _signal, _onUpdate, ctx) => ({
				content: [{ type: "text", text: await (await loadCore(ctx)).runTool(name, args) }],
				details: undefined,
			}),
			...compactRow(label, summarize),
		});
	}
}
