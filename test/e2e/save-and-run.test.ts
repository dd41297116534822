import { join } from "node:path";
import { expect, test } from "vitest";
import { criterion } from "../support/goals.ts";
import { startPi } from "../support/in-process.ts";
import { commit, step } from "../support/plans.ts";

test.each([
	[
		"an audit and no auditor",
		["pi-dgoal.json", '{"goalAuditorModels": ["nobody/nothing"]}'],
		{ acceptanceCriteria: [criterion("It works")] },
		"No goal auditor",
	],
	[
		"a rollback and no checkpoints",
		["waymark.json", '{"checkpoints": false}'],
		{ steps: [step("a"), step("b", { rollback: true })] },
		"needs checkpoints",
	],
])("Save and run refuses a draft with %s before any step, and keeps it", async (_name, [file, text], spec, reason) => {
	const pi = await startPi();
	pi.project.write(join(pi.project.agentDir, file), text);
	pi.model.reply(commit(spec));
	pi.ui.answer("Save and run");
	await pi.send("/dc-plan go");
	await expect.poll(() => pi.ui.dialogs).toHaveLength(2);
	expect(pi.ui.notices.at(-1)).toContain(reason);
	expect([(await pi.status()).state, pi.model.requests.length]).toEqual(["planning", 1]);
});
