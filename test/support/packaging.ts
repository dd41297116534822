import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { PI_BIN } from "./child.ts";

export const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));

/** npm keeps its configuration and cache. git loses any variable that would point it at this checkout's repository. */
const ENV = {
	...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"))),
	npm_config_prefer_offline: "true",
};

async function run(command, args, cwd, env = {}) {
	return (await promisify(execFile)(command, args, { cwd, env: { ...ENV, ...env } })).stdout;
}

/** `npm pack`, into `folder`. */
export async function pack(folder) {
	const [{ filename, files }] = JSON.parse(await run("npm", ["pack", "--json", CHECKOUT], folder));
	return { tarball: join(folder, filename), files: files.map(({ path }) => path) };
}

/** Commits the working tree to a new repository in `folder`, and serves it until the test ends. Returns its URL. */
export async function serveWorkingTree(folder) {
	const repository = join(folder, "owner", "pi-waymark");
	const git = (...args) =>
		run("git", [`--git-dir=${repository}`, `--work-tree=${CHECKOUT}`, ...args], CHECKOUT, { HOME: folder });
	await run("git", ["init", "--bare", "--template=", repository], folder);
	await git("add", ".");
	await git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--message=Working tree");

	const server = createServer({ pauseOnConnect: true }, (socket) => {
		const args = ["daemon", "--inetd", "--export-all", "--log-destination=none", `--base-path=${folder}`];
		spawn("git", args, { env: ENV, stdio: [socket, socket, "ignore"] }).on("close", () => socket.destroy());
	});
	await once(server.listen(0, "127.0.0.1"), "listening");
	onTestFinished(() => void server.close());
	return `git://127.0.0.1:${server.address().port}/owner/pi-waymark`;
}

/** `pi install`, into the project's agent directory. Returns the settings that it wrote. */
export async function install(project, source) {
	const env = { PI_CODING_AGENT_DIR: project.agentDir, PI_OFFLINE: "1" };
	await run(process.execPath, [PI_BIN, "install", source], project.cwd, env);
	return JSON.parse(project.read(join(project.agentDir, "settings.json")));
}
