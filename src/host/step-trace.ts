import { contentText } from "@earendil-works/pi-ai";
import { currentTask } from "../../machines/plan.ts";
import type { StepTrace } from "../../machines/schemas.ts";
import { headline } from "../text.ts";
import { OWN_TOOLS } from "../tools/declarations.ts";
import type { Host } from "./host.ts";
import { eventsOf } from "./journal.ts";

const MAX_ERRORS = 20;
const MAX_ERROR_LENGTH = 300;

/** What the current step's turns did, if its program asks. */
export function traceStep({ state, ctx }: Host): StepTrace | undefined {
	if (!currentTask(state.execution.context.plan)?.step?.wantsDict) return undefined;
	const branch = ctx.sessionManager.getBranch();
	const start = branch.findLastIndex((entry) => eventsOf(entry).some(({ type }) => type === "task.added"));
	const turns = branch
		.slice(start)
		.filter((entry) => entry.type === "message")
		.filter(({ message }) => message.role !== "system");
	const results = turns.flatMap(({ message }) => (message.role === "toolResult" ? [message] : []));
	return {
		toolsUsed: [...new Set(results.map(({ toolName }) => toolName))].filter((name) => !OWN_TOOLS.includes(name)),
		errors: results
			.filter(({ isError }) => isError)
			.slice(-MAX_ERRORS)
			.map(({ toolName, content }) => headline(`${toolName}: ${contentText(content)}`, MAX_ERROR_LENGTH)),
		turnEntryIds: turns.map(({ id }) => id),
	};
}
