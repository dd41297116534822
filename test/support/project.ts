import {
	existsSync,
	globSync,
	mkdirSync,
	mkdtempSync,
	readFileSync,
	realpathSync,
	rmSync,
	writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

/** A scratch project with a home and an agent directory of its own. Relative paths start at `cwd`. */
export function createProject(files = {}) {
	const root = realpathSync(mkdtempSync(join(tmpdir(), "waymark-")));
	const cwd = join(root, "project");
	const home = join(root, "home");
	const agentDir = join(root, "agent");
	for (const directory of [cwd, home, agentDir]) mkdirSync(directory);

	const write = (path, text) => {
		mkdirSync(dirname(resolve(cwd, path)), { recursive: true });
		writeFileSync(resolve(cwd, path), text);
	};
	for (const [path, text] of Object.entries(files)) write(path, text);

	return {
		cwd,
		home,
		agentDir,
		write,
		read: (path) => readFileSync(resolve(cwd, path), "utf8"),
		exists: (path) => existsSync(resolve(cwd, path)),
		/** Absolute paths, oldest first: pi starts each name with a timestamp. */
		sessionFiles: () =>
			globSync("sessions/**/*.jsonl", { cwd: agentDir })
				.map((path) => join(agentDir, path))
				.sort(),
		remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 3 }),
	};
}
