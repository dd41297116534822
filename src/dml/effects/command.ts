import { type ChildProcess, spawn } from "node:child_process";
import type { Readable } from "node:stream";

const TIME_LIMIT_MS = 60_000;
const MAX_STREAM_BYTES = 1024 * 1024;
/** How long output may still arrive after the command has exited, from a child that it left running. */
const DRAIN_MS = 200;
const NOT_STARTED = 127;
const KILLED = 137;

type CommandResult = { stdout: string; stderr: string; exitCode: number; killed: boolean };

/** pi's own `exec` neither bounds the output nor ends a command's children, and `pi_bash` needs both. */
export async function runCommand(
	program: string,
	args: readonly string[],
	cwd: string,
	signal: AbortSignal,
): Promise<CommandResult> {
	const child = spawn(program, args, {
		cwd,
		detached: process.platform !== "win32",
		stdio: ["ignore", "pipe", "pipe"],
		windowsHide: true,
	});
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
	child.stdout.destroy();
	child.stderr.destroy();
	if (failure) return { stdout: "", stderr: failure.message, exitCode: NOT_STARTED, killed };
	return { stdout: stdout(), stderr: stderr(), exitCode: child.exitCode ?? KILLED, killed };
}

function collect(stream: Readable): () => string {
	const chunks: Buffer[] = [];
	let bytes = 0;
	stream.on("data", (chunk: Buffer) => {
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
			spawn("taskkill", ["/F", "/T", "/PID", `${pid}`], { stdio: "ignore" }).on("error", () => {});
		else process.kill(-pid, "SIGKILL");
	} catch {
		// It has ended by itself.
	}
}
