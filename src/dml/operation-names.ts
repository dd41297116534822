import { nearName } from "../near-name.ts";
import type { ExecRequest, Json } from "./engine/types.ts";

export const STEP_OPERATION = "pi_agent_step";

/** Each host operation's parameters, in order. */
const PARAMETERS = {
	pi_workspace_list: ["path"],
	pi_bash: ["command", "args"],
	ask_user: ["prompt"],
	pi_check: ["command"],
	pi_audit: ["criteria"],
	pi_reject: ["reason"],
	[STEP_OPERATION]: ["instruction", "tools", "expected", "skills"],
};
export type OperationName = keyof typeof PARAMETERS;

export function isOperation(name: string): name is OperationName {
	return Object.hasOwn(PARAMETERS, name);
}

export function nameArguments(operation: OperationName, args: ExecRequest["args"]): Record<string, Json> {
	if (!Array.isArray(args)) return args;
	return Object.fromEntries(args.map((value, at) => [PARAMETERS[operation][at] ?? `#${at + 1}`, value]));
}

/** An argument that was ignored could be a check that never runs, so none is. */
export function refuseUnknownArguments(
	operation: OperationName,
	args: object,
	known: readonly string[] = PARAMETERS[operation],
): void {
	const unknown = Object.keys(args).find((name) => !known.includes(name));
	if (unknown) throw new Error(`${operation} has no argument ${unknown}. It takes ${known.join(", ")}.`);
}

export function readCommand(command: Json | undefined): string {
	if (typeof command !== "string" || !command.trim()) throw new Error("command must be a text that is not blank.");
	return command;
}

export function intendedOperation(name: string): string | undefined {
	return nearName(name, Object.keys(PARAMETERS));
}

export function unknownOperation(name: string): string {
	const intended = intendedOperation(name);
	const advice = intended ? `Did you mean ${intended}?` : `exec/2 offers ${Object.keys(PARAMETERS).join(", ")}.`;
	return `There is no host operation ${name}. ${advice}`;
}
