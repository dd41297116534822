import { spawnSync } from "node:child_process";
import { PI_BIN, WAYMARK } from "../support/child.ts";

// npm runs scripts in the package's folder, and says in INIT_CWD where it was called from.
const { status } = spawnSync(process.execPath, [PI_BIN, "-e", WAYMARK, ...process.argv.slice(2)], {
	cwd: process.env.INIT_CWD,
	stdio: "inherit",
});
process.exitCode = status ?? 1;
