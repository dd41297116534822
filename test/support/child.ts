import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { PROVIDER, scratchEnv, scriptedModels, writeSettings } from "./pi-config.ts";
import { connectRpc } from "./rpc-client.ts";

export const PI_PACKAGE = fileURLToPath(new URL("../../node_modules/@earendil-works/pi-coding-agent", import.meta.url));
export const PI_BIN = join(PI_PACKAGE, JSON.parse(readFileSync(join(PI_PACKAGE, "package.json"), "utf8")).bin.pi);
export const WAYMARK = fileURLToPath(new URL("../../src/index.ts", import.meta.url));

/** Pass in `extensions`, with `KILL_AFTER_ENTRY` in `env`. */
export const KILL_AFTER = fileURLToPath(new URL("kill-after.ts", import.meta.url));

/**
 * Configures the project's agent directory for the server at `url`, and says how to start pi on it.
 * Options: `args`, `extensions` (paths, loaded before Waymark), `env`, `bare` (no Waymark), `settings`,
 * `contextWindow` and `compat`.
 */
function piCommand(project, url, options = {}) {
	const { args = [], extensions = [], env, bare, settings } = options;
	const provider = { baseUrl: url, api: "openai-completions", apiKey: "unused", models: scriptedModels(options) };
	project.write(join(project.agentDir, "models.json"), JSON.stringify({ providers: { [PROVIDER]: provider } }));
	writeSettings(project, settings);
	const loaded = bare ? extensions : [...extensions, WAYMARK];
	return {
		command: process.execPath,
		args: [PI_BIN, ...loaded.flatMap((path) => ["-e", path]), ...args],
		// jiti caches compiled extensions under TMPDIR, so sharing it keeps every start warm.
		env: { PATH: process.env.PATH, TMPDIR: tmpdir(), ...scratchEnv(project), ...env },
		cwd: project.cwd,
	};
}

export function runPi(project, url, args, options = {}) {
	const running = spawnPi(project, url, { ...options, args });
	// pi -p waits for as long as stdin is open.
	running.child.stdin.end();
	return running;
}

export function startRpc(project, url, args = [], options = {}) {
	return connectRpc(spawnPi(project, url, { ...options, args: ["--mode", "rpc", ...args] }));
}

function spawnPi(project, url, options) {
	const { command, args, env, cwd } = piCommand(project, url, options);
	const child = spawn(command, args, { env, cwd });
	const output = { stdout: "", stderr: "" };
	for (const name of ["stdout", "stderr"]) {
		child[name].setEncoding("utf8").on("data", (text) => {
			output[name] += text;
		});
	}
	if (options.onStderr) child.stderr.on("data", options.onStderr);
	// A write can race with the child's death, which `done` reports.
	child.stdin.on("error", () => {});
	return { child, done: once(child, "close").then(([code, signal]) => ({ code, signal, ...output })) };
}
