import { contentText } from "@earendil-works/pi-ai";
import { createLocalBashOperations, type ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import type { CheckResult } from "../../machines/schemas.ts";
import type { Host } from "../host/host.ts";
import { shellPathOf } from "../shell.ts";
import { errorMessage, plainText } from "../text.ts";

const TAIL_BYTES = 8192;
/** What the journal keeps. */
const KEPT_LENGTH = { pass: 1000, fail: 4000, could_not_run: 4000 };
const FRAME_MS = 80;

export interface CheckCall {
	readonly command: string;
	readonly approved: boolean;
	readonly timeout: number;
	readonly signal: AbortSignal;
	/** The tool call inside which it runs, if any. */
	readonly tool: ExtensionToolContext | undefined;
}

type Outcome = Pick<CheckResult, "outcome" | "output">;

/**
 * Runs a check. One that the user approved runs directly. Any other goes through pi's bash tool and every extension's
 * gates, so that writing a command as a check gains the model nothing.
 */
export async function runCheck(host: Host, call: CheckCall): Promise<CheckResult> {
	const { command, approved } = call;
	let shownAt = 0;
	const show = (output: string): void => {
		if (output && Date.now() - shownAt < FRAME_MS) return;
		if (output) shownAt = Date.now();
		host.showActivity(`$ ${command}\n${output}`);
	};
	show("");
	const { outcome, output } = await (approved ? runDirectly(host, call, show) : runAsModel(call, show));
	host.showActivity(undefined);
	const tail = plainText(output).trim().slice(-KEPT_LENGTH[outcome]).toWellFormed();
	return { command, approved, outcome, output: tail };
}

async function runDirectly({ pi, ctx }: Host, call: CheckCall, show: (output: string) => void): Promise<Outcome> {
	const { command, signal, timeout } = call;
	const { shellCommandPrefix } = pi.getSettings();
	const shellPath = shellPathOf(pi);
	let tail = Buffer.alloc(0);
	const onData = (data: Buffer): void => {
		tail = Buffer.concat([tail, data]).subarray(-TAIL_BYTES);
		show(tail.toString());
	};
	try {
		const shell = createLocalBashOperations(shellPath ? { shellPath } : {});
		const script = shellCommandPrefix ? `${shellCommandPrefix}\n${command}` : command;
		const { exitCode } = await shell.exec(script, ctx.cwd, { onData, signal, timeout });
		return {
			outcome: exitCode === 0 ? "pass" : "fail",
			output: `${tail.toString().trimEnd()}\nExit code ${exitCode}`,
		};
	} catch (error) {
		const reason = errorMessage(error).replace(/^timeout:.*/, timeLimit(timeout));
		return { outcome: "could_not_run", output: `${tail.toString().trimEnd()}\n${reason}` };
	}
}

async function runAsModel(
	{ tool, command, timeout, signal }: CheckCall,
	show: (output: string) => void,
): Promise<Outcome> {
	const ran = await tool?.executeTool(
		"bash",
		{ command, timeout },
		{ signal, onUpdate: ({ content }) => show(contentText(content).slice(-TAIL_BYTES)) },
	);
	const output = contentText(ran?.result.content ?? []).slice(-TAIL_BYTES);
	const exitCode = (ran?.result.structuredContent as { exit_code?: number } | undefined)?.exit_code;
	if (exitCode !== undefined) return { outcome: exitCode === 0 ? "pass" : "fail", output };
	// pi drops the exit code when another extension rewrites the result.
	if (ran && !ran.isError) return { outcome: "pass", output };
	if (/Command exited with code \d+$/.test(output)) return { outcome: "fail", output };
	const advice = output.includes("Command timed out after")
		? timeLimit(timeout)
		: "The user can approve checks with /waymark resume --allow-bash.";
	return { outcome: "could_not_run", output: `${output}\n${advice}` };
}

function timeLimit(seconds: number): string {
	return `Stopped at the limit of ${seconds} s (checkTimeoutSeconds).`;
}
