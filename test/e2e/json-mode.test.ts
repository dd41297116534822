import { expect, test } from "vitest";
import { childScene } from "../support/child-scene.ts";
import { approveProposal, goalCheck, goalDone, phaseDone, proposal, taskDone, verdict } from "../support/goals.ts";

test("in JSON mode a goal exits with 2 and names the approval that it needs, and with 0 once that is given", async () => {
	const { model, start } = await childScene();
	async function run(prompt) {
		const { code, stdout, stderr } = await start(["-c", "--mode", "json", prompt]).done;
		const events = stdout
			.trimEnd()
			.split("\n")
			.map((line) => JSON.parse(line));
		const { message } = events.findLast(({ type }) => type === "message_end");
		expect(message.customType).toBe("waymark-status");
		return { code, stderr, status: message.details };
	}
	model.reply(proposal("phase"), approveProposal());
	expect(await run("/dgoal ship it")).toMatchObject({
		code: 2,
		stderr: expect.stringContaining("resume --yes"),
		status: { state: "planning" },
	});
	model.reply([taskDone(1), phaseDone(1), goalCheck()], verdict(true), goalDone(), "Shipped.");
	expect(await run("/waymark resume --yes")).toMatchObject({
		code: 0,
		status: { state: "done", answer: "All done." },
	});
});
