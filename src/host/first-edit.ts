import type { ToolResultMessage } from "@earendil-works/pi-ai";
import type { TurnEndEvent } from "@earendil-works/pi-coding-agent";
import { awaitsFirstEdit } from "../../machines/decide-handoff.ts";
import { isEditTool } from "../tools/declarations.ts";
import { listTool } from "./facts.ts";
import type { Site } from "./services.ts";

const SHELLS = ["bash", "powershell"];
/** What installing or running leaves behind. */
const BY_PRODUCT =
	/(\.lockb?|[.-]lock\.(json|ya?ml|hcl)|\.log|\.tmp|\.pyc|\.tsbuildinfo|(^|\/)(go\.sum|npm-shrinkwrap\.json|Package\.resolved))$|(^|\/)node_modules\//;

/** While prewalk is armed, tells the handoff what each turn did. Returns what to call at a turn's end. */
export function watchForFirstEdit({ host, workspace }: Site): (turn: TurnEndEvent) => Promise<void> {
	let beforeShell: Promise<string | undefined> | undefined;
	host.pi.on("tool_call", async ({ toolName }) => {
		if (!SHELLS.includes(toolName) || !awaitsFirstEdit(host.state)) return;
		beforeShell ??= workspace.checkpoint();
		await beforeShell;
	});

	return async ({ toolResults, outcome }) => {
		const tree = await beforeShell;
		beforeShell = undefined;
		if (!awaitsFirstEdit(host.state) || outcome !== "completed" || host.ctx.signal?.aborted) return;
		const calls = toolResults.flatMap(callsIn);
		const edited =
			calls.some(({ name }) => isEditTool(name)) ||
			((await workspace.changedSince(tree)) ?? []).some((path) => !BY_PRODUCT.test(path));
		const listedTodos = calls.some(({ name, succeeded }) => name === "todo" && succeeded);
		host.dispatch({
			type: "endTurn",
			usedTools: calls.length > 0,
			listedTodos,
			edited,
			canList: listTool(host) !== undefined,
		});
	};
}

function callsIn({ toolName, isError, nestedCalls }: ToolResultMessage): { name: string; succeeded: boolean }[] {
	const nested = nestedCalls?.calls.map(({ name, status }) => ({ name, succeeded: status === "ok" })) ?? [];
	return [...nested, { name: toolName, succeeded: !isError }];
}
