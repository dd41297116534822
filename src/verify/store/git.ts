import { spawn } from "node:child_process";

export interface GitCall {
	cwd: string;
	signal: AbortSignal;
	env?: Record<string, string>;
	/** Sent to stdin, each ended by NUL. */
	paths?: readonly string[];
	/** Sent to stdin in place of `paths`, one a line. */
	ids?: readonly string[];
	/** Takes the output as it comes, and none is kept. If it throws, git is stopped and the call rejects. */
	consume?: (chunk: Buffer) => void;
	/** Past this much output git is stopped, and what came so far is returned. */
	bytesMax?: number;
	secondsMax?: number;
}

export class GitTimeout extends Error {}

/** Names stay in latin1, one character a byte, so that those which are not UTF-8 survive. */
export const toRaw = (text: string): string => Buffer.from(text).toString("latin1");
export const fromRaw = (raw: string): string => Buffer.from(raw, "latin1").toString();
export const splitPaths = (output: Buffer): string[] => output.toString("latin1").split("\0").slice(0, -1);

/** Runs git without the caller's GIT_* variables or a file system monitor. Rejects with git's complaint. */
export function git(args: readonly string[], call: GitCall): Promise<Buffer> {
	const { cwd, signal, paths = [], bytesMax = Number.POSITIVE_INFINITY, secondsMax = 300 } = call;
	const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^GIT_/i.test(name)));
	const env = { ...inherited, LC_ALL: "C", GIT_OPTIONAL_LOCKS: "0", ...call.env };
	return new Promise((resolve, reject) => {
		signal.throwIfAborted();
		const child = spawn("git", ["-c", "core.fsmonitor=", ...args], { cwd, env, signal, windowsHide: true });
		const timer = setTimeout(() => {
			child.kill();
			reject(new GitTimeout(`git took more than ${secondsMax} s`));
		}, secondsMax * 1000).unref();
		child.on("error", (error: NodeJS.ErrnoException) => {
			clearTimeout(timer);
			reject(error.code === "ENOENT" ? new Error(`git is not on PATH, or ${cwd} is gone`) : error);
		});
		const chunks: Buffer[] = [];
		const { consume = (chunk: Buffer) => void chunks.push(chunk) } = call;
		let bytes = 0;
		let complaint = "";
		child.stdout.on("data", (chunk: Buffer) => {
			try {
				if (!child.killed) consume(chunk);
			} catch (error) {
				child.kill();
				reject(error);
			}
			bytes += chunk.length;
			if (bytes > bytesMax) child.kill();
		});
		child.stderr.on("data", (chunk: Buffer) => {
			complaint = (complaint + chunk.toString()).slice(-2000);
		});
		child.on("close", (code) => {
			clearTimeout(timer);
			// check-ignore exits with 1 when nothing matches.
			const succeeded = code === 0 || (code === 1 && args[0] === "check-ignore");
			if (succeeded || bytes > bytesMax) resolve(Buffer.concat(chunks));
			else reject(new Error(`git failed: ${/^fatal: (.*)/m.exec(complaint)?.[1] ?? (complaint.trim() || code)}`));
		});
		// An early exit breaks the pipe, and the exit code says why.
		child.stdin.on("error", () => {});
		const input = call.ids?.map((id) => `${id}\n`) ?? paths.map((path) => `${path}\0`);
		child.stdin.end(Buffer.from(input.join(""), "latin1"));
	});
}

/** Those of the paths that match an ignore rule, tracked or not. */
export async function checkIgnore(paths: Iterable<string>, call: GitCall): Promise<string[]> {
	// "./" keeps a leading colon from being read as pathspec magic.
	const asked = { ...call, paths: Array.from(paths, (path) => `./${path}`) };
	return splitPaths(await git(["check-ignore", "--no-index", "-z", "--stdin"], asked)).map((path) => path.slice(2));
}
