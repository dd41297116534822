import assert from "node:assert/strict";
import { Checkpoints } from "../../src/verify/checkpoints.ts";
import {
	approveProposal,
	goalCheck,
	goalDone,
	isAudit,
	phaseDone,
	proposal,
	taskDone,
	verdict,
	write,
} from "../support/goals.ts";
import { inScene } from "./scene.ts";
import { doSmallTasks } from "./small-tasks.ts";
import { atMost, overBaseline } from "./targets.ts";
import { median, timed } from "./timing.ts";

export const latency = [
	{
		name: "Model stops, to the next request / one checkpoint",
		unit: "ms",
		target: overBaseline(25),
		measure: () => inScene({}, timeStops),
	},
	{
		name: "Audit asked for, to its request / an ordinary turn",
		unit: "ms",
		target: atMost(80),
		measure: async () => {
			const runs = [];
			// Each pi audits once, so the figure includes whatever a first audit loads.
			for (let run = 0; run < 3; run++) runs.push(await inScene({}, timeAudit));
			return [median(runs.map(({ audit }) => audit)), median(runs.map(({ turn }) => turn))];
		},
	},
];

async function timeStops(scene) {
	const checkpoints = new Checkpoints(scene.project.cwd, scene.project.home);
	const takes = [];
	const stops = [];
	const stop = async () => {
		// Waymark saw the task's file at the claim, so the baseline too is a checkpoint that finds nothing new.
		await checkpoints.take();
		takes.push(await timed(async () => assert.ok("tree" in (await checkpoints.take()))));
		stops.push({ at: performance.now(), nextRequest: scene.model.requests.length });
		return "That one is done.";
	};
	try {
		await doSmallTasks(scene, 21, { stop });
	} finally {
		checkpoints.close();
	}
	return [median(stops.map(({ at, nextRequest }) => scene.arrivals[nextRequest] - at)), median(takes)];
}

async function timeAudit({ model, play, arrivals }) {
	const work = [write("a.txt"), [taskDone(1), phaseDone(1)]];
	const closed = ({ last }) => (/closed/.test(last) ? "Shipped." : assert.fail(last));
	const replies = [proposal("phase"), approveProposal(), ...work, goalCheck(), verdict(true), goalDone(), closed];
	await play(["/dgoal ship it --yes"], replies);
	const audit = model.requests.findIndex(isAudit);
	assert.equal(replies[audit - 1].name, "goal_check");
	const waitAfter = (reply) => arrivals[reply + 1] - arrivals[reply];
	return { audit: waitAfter(audit - 1), turn: waitAfter(replies.indexOf(work[0])) };
}
