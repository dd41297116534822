import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getShellConfig } from "@earendil-works/pi-coding-agent";
import { afterAll, expect, test, vi } from "vitest";
import { inLoginShell, runCommand } from "../../src/dml/effects/command.ts";
import { AccessDenied, resolveInWorkspace } from "../../src/dml/workspace-files.ts";

const cwd = realpathSync(mkdtempSync(join(tmpdir(), "windows-")));
afterAll(() => rmSync(cwd, { recursive: true }));

function onWindows<Result>(work: () => Result): Result {
	const platform = vi.spyOn(process, "platform", "get").mockReturnValue("win32");
	try {
		return work();
	} finally {
		platform.mockRestore();
	}
}

test.for([
	["Git Bash", () => onWindows(() => getShellConfig("/bin/bash"))],
	["WSL", () => ({ shell: "/bin/bash", args: ["-s"], commandTransport: "stdin" as const })],
] as const)("a script reaches %s whole, and not as an argument", async ([, config]) => {
	const invocation = inLoginShell(config(), 'shopt -q login_shell && echo "a  b"\nkill -TERM $$');
	expect(invocation.args.join(" ")).not.toContain("echo");
	const result = await runCommand({ ...invocation, env: { ...invocation.env, HOME: cwd } }, cwd, AbortSignal.any([]));
	expect(result).toMatchObject({ stdout: expect.stringMatching(/a {2}b\n$/), exitCode: 143, killed: false });
});

test("a path that starts with the workspace's may go on with either separator", () => {
	expect(resolveInWorkspace(cwd, `${cwd}\\out/a.txt`, "write")).toBe(join(cwd, "out", "a.txt"));
});

test.for([".pi/deepclause/config.json::$DATA", "D:\\notes.txt"])("%s is refused", (path) => {
	expect(() => onWindows(() => resolveInWorkspace(cwd, path, "write"))).toThrow(AccessDenied);
});
