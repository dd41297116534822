import { approveProposal } from "./goals.ts";
import { startPi } from "./in-process.ts";

/** Runs /dgoal through its review and confirmation, and then the replies. */
export async function startGoal(plan, replies, options = {}) {
	const pi = await startPi(options);
	pi.model.reply(plan, approveProposal(), ...replies);
	pi.ui.answer("Start");
	await pi.send("/dgoal ship it");
	return pi;
}

/** Sends a prompt, and waits for its run. */
export async function chat(replies, options = {}) {
	const pi = await startPi(options);
	pi.model.reply(...replies);
	await pi.session.prompt("Please tidy up.");
	return pi;
}
