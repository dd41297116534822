import { type ChildProcess, spawn } from "node:child_process";
import { constants } from "node:os";
import type { Readable } from "node:stream";
import { SHELL_COMMAND_ENV_VAR, type ShellConfig } from "@earendil-works/pi-coding-agent";

const TIME_LIMIT_MS = 60_000;
const MAX_STREAM_BYTES = 1024 * 1024;
/** How long output may still arrive after the command has exited, from a child that it left running. */
const DRAIN_MS = 200;
const NOT_STARTED = 127;
/** A shell reports death by a signal as this plus the signal's number. */
const SIGNALLED = 128;

type CommandResult = { stdout: string; stderr: string; exitCode: number; killed: boolean };

interface Invocation {
	readonly program: string;
	readonly args: readonly string[];
	readonly env?: Record<string, string>;
	readonly input?: string;
}

/** A script travels as pi's own do: on Windows, bash cuts or splits one that is given as an argument. */
export function inLoginShell({ shell, args, commandTransport }: ShellConfig, script: string): Invocation {
	const login = { program: shell, args: ["-l", ...args] };
	if (commandTransport === "env") return { ...login, env: { [SHELL_COMMAND_ENV_VAR]: script } };
	return commandTransport === "stdin" ? { ...login, input: script } : { program: shell, args: ["-lc", script] };
}

/** pi's `exec` leaves a command's children running, and its shell backend mixes the two streams. */
export async function runCommand(
	{ program, args, env, input }: Invocation,
	cwd: string,
	signal: AbortSignal,
): Promise<CommandResult> {
	const child = spawn(program, args, {
		cwd,
		env: { ...process.env, ...env },
		detached: process.platform !== "win32",
		stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
		windowsHide: true,
	});
	child.stdin?.on("error", () => {}).end(input);
	const stdout = collect(child.stdout);
	const stderr = collect(child.stderr);
	const { promise: ended, resolve } = Promise.withResolvers<Error | undefined>();
	let killed = false;
	const kill = (): void => {
		killed = true;
		killTree(child);
	};
	const timer = setTimeout(kill, TIME_LIMIT_MS);
	signal.addEventListener("abort", kill);
	child.on("error", resolve);
	child.on("close", () => resolve(undefined));
	child.on("exit", () => setTimeout(() => resolve(undefined), DRAIN_MS).unref());

	const failure = await ended;
	clearTimeout(timer);
	signal.removeEventListener("abort", kill);
	child.stdout?.destroy();
	child.stderr?.destroy();
	if (failure) return { stdout: "", stderr: failure.message, exitCode: NOT_STARTED, killed };
	const exitCode = child.exitCode ?? SIGNALLED + constants.signals[child.signalCode ?? "SIGKILL"];
	return { stdout: stdout(), stderr: stderr(), exitCode, killed };
}

function collect(stream: Readable | null): () => string {
	const chunks: Buffer[] = [];
	let bytes = 0;
	stream?.on("data", (chunk: Buffer) => {
		if (bytes < MAX_STREAM_BYTES) chunks.push(chunk);
		bytes += chunk.length;
	});
	return () => {
		const text = Buffer.concat(chunks).toString("utf8", 0, MAX_STREAM_BYTES);
		return bytes > MAX_STREAM_BYTES ? `${text}\n[Cut at the limit of 1 MB; there were ${bytes} bytes.]` : text;
	};
}

function killTree({ pid }: ChildProcess): void {
	if (pid === undefined) return;
	try {
		if (process.platform === "win32")
			spawn("taskkill", ["/F", "/T", "/PID", `${pid}`], { stdio: "ignore", windowsHide: true }).on(
				"error",
				() => {},
			);
		else process.kill(-pid, "SIGKILL");
	} catch {
		// It has ended by itself.
	}
}
