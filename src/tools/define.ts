import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { Static, TObject } from "typebox";
import { compactRow } from "../ui/tool-row.ts";
import { repairArguments } from "./repair.ts";

interface PlanTool<Schema extends TObject> {
	readonly name: string;
	readonly label: string;
	readonly description: string;
	readonly parameters: Schema;
	/** The row's text in the transcript. Arguments may still be streaming in. */
	summarize(args: Partial<Static<Schema>>): string;
	/** Returns the text for the model, or throws a refusal. */
	run(args: Static<Schema>, signal: AbortSignal | undefined): Promise<string> | string;
}

/** A tool that only the model can call, only while Waymark offers it, and never beside its own batch's work. */
export function definePlanTool<Schema extends TObject>(tool: PlanTool<Schema>): ToolDefinition<Schema, undefined> {
	const { name, label, description, parameters } = tool;
	return {
		name,
		label,
		description,
		parameters,
		exposure: "model-only",
		defaultActive: false,
		executionMode: "sequential",
		prepareArguments: (args) => repairArguments(parameters, args) as Static<Schema>,
		execute: async (_id, args, signal) => ({
			content: [{ type: "text", text: await tool.run(args, signal) }],
			details: undefined,
		}),
		...compactRow<Schema>(label, (args) => tool.summarize(args)),
	};
}
