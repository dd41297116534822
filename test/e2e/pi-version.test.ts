import { expect, test, vi } from "vitest";
import { isTooOld } from "../../src/pi-version.ts";
import { startPi } from "../support/in-process.ts";
import { planFile } from "../support/plans.ts";

vi.mock("@earendil-works/pi-coding-agent", async (original) => ({ ...(await original()), VERSION: "1.6.0" }));

const REASON = expect.stringContaining("needs pi 1.9.1 or later, and this is 1.6.0");

test("versions compare by number, and one that pi could not read passes", () => {
	const older = ["0.99.1", "1.6.0", "1.8.12", "1.9.0", "1.9.0-beta.2"];
	const others = ["1.9.1", "1.9.1+fork", "1.9.10", "1.10.0", "1.12.0-rc.1", "2.0.0", "0.0.0", "dev"];
	expect([...older, ...others].filter(isTooOld)).toEqual(older);
});

test("an older pi is told what Waymark needs, and chats on without it", async () => {
	const pi = await startPi({ files: planFile([]) });
	expect(pi.ui.notices).toEqual([REASON]);
	await pi.send("/dc-run job --yes");
	expect(pi.ui.notices).toEqual([REASON, REASON]);

	pi.model.reply("Hello.");
	await pi.session.prompt("Use dgoal.");
	expect(pi.model.requests).toMatchObject([{ tools: ["read", "bash", "edit", "write"], text: "Use dgoal." }]);
	expect(pi.journal()).toEqual([]);
});

test("on an older pi, a script's command fails", async () => {
	const pi = await startPi({ files: planFile([]), noUI: true });
	await pi.send("/dc-run job --yes");
	expect(process.exitCode).toBe(1);
});
