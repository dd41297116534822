import { startPi } from "./in-process.ts";

/** Runs plans/job.dml, with the replies queued. */
export async function runJob(files, replies, options = {}) {
	const pi = await startPi({ ...options, files });
	pi.model.reply(...replies);
	await pi.send(`/dc-run job --yes ${options.flags ?? ""}`);
	return pi;
}

/** Plans with /dc-plan, and runs the draft after seeing it. */
export async function planAndRun(commit, replies, options = {}) {
	const pi = await startPi(options);
	pi.model.reply(commit, ...replies);
	pi.ui.answer("Save and run");
	await pi.send("/dc-plan do it");
	return pi;
}
