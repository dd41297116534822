import { join } from "node:path";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import * as fc from "fast-check";
import { expect } from "vitest";
import { lifecycle } from "../../machines/status.ts";
import { freshFold, repeatedWork } from "../simulation/branch.ts";
import { honestReply, roleOf } from "../simulation/honest-model.ts";
import { filesFor, isSound, jobs, openingOf, PREWALK, partsOf } from "../simulation/jobs.ts";
import { KILL_AFTER } from "../support/child.ts";
import { childScene } from "../support/child-scene.ts";
import { write } from "../support/goals.ts";
import { blocked } from "../support/plans.ts";

const GIVE_UP_MS = 120_000;

/** After that many more journal entries, or that long after a request, when tools, checks and git are at work. */
const kill = fc.oneof(
	fc.record({ entry: fc.integer({ min: 1, max: 6 }) }),
	fc.record({ request: fc.integer({ min: 1, max: 2 }), delayMs: fc.nat(120) }),
);
const trials = fc.record({
	job: jobs.map((job) => ({ ...job, isUnseen: true, hasCheckpoints: true })),
	kills: fc.array(kill, { minLength: 6, maxLength: 6 }),
});

/** Runs plans until `wanted` processes have been killed. Gives the numbers of plans and kills. */
export async function soakKills({ wanted, seed }) {
	const tally = { plans: 0, kills: 0 };
	for (const trial of await fc.sample(trials, { seed, numRuns: wanted, unbiased: true })) {
		if (tally.kills >= wanted) break;
		const cleanUps = [];
		try {
			const scene = await childScene(filesFor(trial.job), { onFinished: (cleanUp) => cleanUps.push(cleanUp) });
			tally.kills += await runToEnd(scene, trial);
			tally.plans++;
		} catch (cause) {
			throw new Error(`Plan ${tally.plans + 1} of seed ${seed}, ${JSON.stringify(trial)}: ${cause.message}`, {
				cause,
			});
		} finally {
			for (const cleanUp of cleanUps) await cleanUp();
		}
	}
	return tally;
}

async function runToEnd(scene, { job, kills }) {
	const { project } = scene;
	project.write(join(project.agentDir, "prewalk.json"), JSON.stringify(PREWALK));
	let killed = 0;
	for (const moment of [...kills, {}]) {
		let ended = await runOnce(scene, job, moment);
		// A write just before a kill cannot be told from the user's, so a rollback asks first.
		if (killed > 0 && ended.code === 2 && ended.stderr.includes("wants to roll the files back"))
			ended = await runOnce(scene, job, moment);
		const { code, signal, stderr } = ended;
		if (signal === "SIGKILL") {
			killed++;
			continue;
		}
		expect(code, stderr).toBe(0);
		break;
	}
	const branch = branchOf(project);
	const { state, damage } = freshFold(branch);
	expect([lifecycle(state), damage]).toEqual(["done", undefined]);
	expect(
		partsOf(job).filter((part) => !isSound(project, part)),
		"parts that are not done",
	).toEqual([]);
	expect(repeatedWork(branch), "finished work that was sent again").toEqual([]);
	expect(branch.filter(({ data }) => data?.events?.some(({ type }) => type === "plan.started"))).toHaveLength(1);
	if (job.hasAlternative && state.execution.context.plan.kind === "program")
		expect(project.exists("junk"), "the first try's junk").toBe(false);
	return killed;
}

async function runOnce({ project, model, start }, job, { entry, request: fatalRequest, delayMs }) {
	const hasBegun = lifecycle(freshFold(branchOf(project)).state) !== "idle";
	const grants = job.kind === "task" ? "" : " --allow-bash";
	const { child, done } = start(["-c", "-p", hasBegun ? "/waymark resume --yes" : `${openingOf(job)}${grants}`], {
		extensions: [KILL_AFTER],
		env: { KILL_AFTER_ENTRY: `${entry ?? 0}` },
	});
	const timers = [setTimeout(() => child.kill("SIGTERM"), GIVE_UP_MS)];
	let requests = 0;
	model.otherwise = (request) => {
		if (++requests === fatalRequest) timers.push(setTimeout(() => child.kill("SIGKILL"), delayMs));
		return replyTo(job, request);
	};
	return done.finally(() => timers.forEach(clearTimeout));
}

/** Honest, but the second part, if it has another way, fails its first, so that kills land in rollbacks too. */
function replyTo(job, request) {
	const isFirstTry = request.text.startsWith("Do part 2.", request.text.lastIndexOf("Do part"));
	if (!job.hasAlternative || !isFirstTry || roleOf(request) !== "stepper") return honestReply(job, request);
	return [write("junk"), blocked("Not this way.")];
}

function branchOf(project) {
	const file = project.sessionFiles().at(-1);
	return file ? SessionManager.open(file).getBranch() : [];
}
