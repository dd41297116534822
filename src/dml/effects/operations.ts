import { readdirSync } from "node:fs";
import { isAbsolute } from "node:path";
import { getShellConfig } from "@earendil-works/pi-coding-agent";
import { toolFacts } from "../../host/facts.ts";
import { shellPathOf } from "../../shell.ts";
import { errorMessage, plainText } from "../../text.ts";
import type { ExecRequest, Json } from "../engine/types.ts";
import {
	isOperation,
	nameArguments,
	type OperationName,
	readCommand,
	refuseUnknownArguments,
	STEP_OPERATION,
	unknownOperation,
} from "../operation-names.ts";
import { readStep } from "../step-request.ts";
import { resolveInWorkspace } from "../workspace-files.ts";
import { inLoginShell, runCommand } from "./command.ts";
import type { EffectCall } from "./effect-call.ts";

/** Programs written for deepclause-pi match on this. */
const HOST = "pi.exec";

type Arguments = Record<string, Json>;

/** Each settles its effect, or throws the reason that the goal fails. */
const OPERATIONS: Record<OperationName, (call: EffectCall, args: Arguments) => Promise<void> | void> = {
	pi_workspace_list: listWorkspace,
	pi_bash: bash,
	ask_user: askUser,
	pi_check: async (call, args) => (await import("./verdicts.ts")).check(call, args),
	pi_audit: async (call, args) => (await import("./verdicts.ts")).audit(call, args),
	pi_reject: (call, { reason }) =>
		call.settle("reject", "The step", {
			ok: false,
			reason: typeof reason === "string" ? reason : JSON.stringify(reason ?? ""),
		}),
	[STEP_OPERATION]: agentStep,
};

export async function performOperation(call: EffectCall, { operation, args }: ExecRequest): Promise<void> {
	try {
		if (!isOperation(operation)) throw new Error(unknownOperation(operation));
		const named = nameArguments(operation, args);
		// A pi step has further arguments, and checks them itself.
		if (operation !== STEP_OPERATION) refuseUnknownArguments(operation, named);
		await OPERATIONS[operation](call, named);
	} catch (error) {
		call.settle("exec", operation, { ok: false, reason: errorMessage(error) });
	}
}

function listWorkspace(call: EffectCall, { path = "." }: Arguments): void {
	if (typeof path !== "string" || isAbsolute(path)) throw new Error("path must be relative to the workspace.");
	const entries = readdirSync(resolveInWorkspace(call.host.ctx.cwd, path, "read")).sort();
	call.settle("exec", `pi_workspace_list ${path}`, { ok: true, value: { path, entries, host: HOST } });
}

async function bash(call: EffectCall, { command: given, args = null }: Arguments): Promise<void> {
	const { host, signal } = call;
	const command = readCommand(given);
	if (args !== null && !(Array.isArray(args) && args.every((arg) => typeof arg !== "object"))) {
		throw new Error("args must be a list of texts and numbers.");
	}
	const words = args?.map((arg) => (typeof arg === "string" ? arg : JSON.stringify(arg)));
	const shown = words ? [command, ...words].map(quoteWord).join(" ") : command;
	const consent = await call.begin(shown, "allow-bash");
	if (consent === "declined") throw new Error(`The user declined: ${shown}`);
	if (consent === "stopped") return;

	const invocation = words
		? { program: command, args: words }
		: inLoginShell(getShellConfig(shellPathOf(host.pi)), command);
	host.showActivity(`$ ${shown}`);
	const result = await runCommand(invocation, host.ctx.cwd, signal).finally(() => host.showActivity(undefined));
	await call.settleWork("exec", `pi_bash ${shown}`, {
		ok: true,
		value: { command, args: words ?? null, ...result, host: HOST },
	});
}

/** For display only: it shows where each argument ends. */
function quoteWord(word: string): string {
	return /^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word);
}

async function askUser(call: EffectCall, { prompt }: Arguments): Promise<void> {
	const { host, signal } = call;
	const reply = async (): Promise<Json> => {
		if (typeof prompt !== "string" || !prompt.trim()) return { error: "The prompt is empty." };
		if (!host.ctx.hasUI) return { error: "No one is there to answer." };
		const answer = await host.ctx.ui.input(plainText(prompt), undefined, { signal });
		return answer === undefined ? { error: "The user cancelled the question." } : { user_response: answer };
	};
	call.settle("exec", "ask_user", { ok: true, value: await reply() });
}

async function agentStep(call: EffectCall, given: Arguments): Promise<void> {
	const { host, workspace, attempt } = call;
	const { byModel, outputs, effects } = host.state.execution.context.program;
	// A checkpoint can stand between a step and the line that announces it.
	const lastWork = effects.findLastIndex(({ kind }) => kind !== "checkpoint");
	const task = readStep(given, call.effect, outputs.findLast((line) => line.afterEffects > lastWork)?.text);
	// The machine refuses a step in a run of the model's.
	if (!(await call.untilIdle()) || (!byModel && call.lacksModel())) return;
	const tree = await workspace.checkpoint();
	if (await call.untilIdle()) host.dispatch({ type: "requestStep", attempt, task, tree, ...toolFacts(host) });
}
