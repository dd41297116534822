import { contentText } from "@earendil-works/pi-ai";
import { createLocalBashOperations, type ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import type { Host } from "../host/host.ts";
import { setting, WAYMARK_SETTINGS } from "../host/settings.ts";
import { errorMessage } from "../text.ts";
import type { CheckResult } from "./audit-types.ts";

const DEFAULT_TIMEOUT_SECONDS = 600;
const TAIL_BYTES = 8192;

/**
 * Runs a check. One that the user approved runs directly. Any other goes through pi's bash tool and every extension's
 * gates, so that writing a command as a check gains the model nothing.
 */
export async function runCheck(
	host: Host,
	tool: ExtensionToolContext,
	command: string,
	signal: AbortSignal,
): Promise<CheckResult> {
	const { checksShown, grants } = host.state.execution.context.plan;
	try {
		const timeout = setting(host.ctx, WAYMARK_SETTINGS, "checkTimeoutSeconds") ?? DEFAULT_TIMEOUT_SECONDS;
		const isApproved = checksShown || grants.includes("allow-bash");
		return await (isApproved
			? runDirectly(host, command, timeout, signal)
			: runAsModel(tool, command, timeout, signal));
	} catch (error) {
		return {
			outcome: "could_not_run",
			output: errorMessage(error).replace(/^timeout:(.*)/, "It took more than $1 s."),
		};
	}
}

async function runDirectly(
	{ pi, ctx }: Host,
	command: string,
	timeout: number,
	signal: AbortSignal,
): Promise<CheckResult> {
	const { shellPath } = pi.getSettings();
	let tail = Buffer.alloc(0);
	const onData = (data: Buffer): void => {
		tail = Buffer.concat([tail, data]).subarray(-TAIL_BYTES);
	};
	const shell = createLocalBashOperations(shellPath ? { shellPath } : {});
	const { exitCode } = await shell.exec(command, ctx.cwd, { onData, signal, timeout });
	return { outcome: exitCode === 0 ? "pass" : "fail", output: `${tail.toString()}\nExit code ${exitCode}`.trim() };
}

async function runAsModel(
	tool: ExtensionToolContext,
	command: string,
	timeout: number,
	signal: AbortSignal,
): Promise<CheckResult> {
	const { result } = await tool.executeTool("bash", { command, timeout }, { signal });
	const output = contentText(result.content).slice(-TAIL_BYTES);
	const exitCode = (result.structuredContent as { exit_code?: number } | undefined)?.exit_code;
	if (exitCode !== undefined) return { outcome: exitCode === 0 ? "pass" : "fail", output };
	return {
		outcome: "could_not_run",
		output: `${output}\nThe user can approve checks with /waymark resume --allow-bash.`,
	};
}
