import assert from "node:assert/strict";
import { done, planFile, SKILLS } from "../support/plans.ts";
import { call } from "../support/script.ts";
import { asDml, solvePlainly } from "./plain-prolog.ts";
import { inScene, untilNotice } from "./scene.ts";
import { timesBaseline } from "./targets.ts";
import { idsUpTo } from "./task-plan.ts";
import { interleave, median, timed } from "./timing.ts";

const EFFECTS = 10_000;
const TRIVIAL = "solve(Answer) :- Answer is 6 * 7.";
const FILES = {
	[`${SKILLS}/trivial.dml`]: asDml(TRIVIAL),
	[`${SKILLS}/long.dml`]: `agent_main :-
		findall(T, (between(1, ${EFFECTS}, _), get_time(T)), Times), length(Times, Count),
		task("Name a colour and store it in Colour.", Colour), answer("{Count} {Colour}").`,
};

const stepRow = (count, rounds) => ({
	name: `DML plan of ${count}, a step / a prompt in bare pi`,
	unit: "ms",
	measure: () =>
		interleave(
			rounds,
			() => timeSteps(count),
			() => timePrompts(count),
		),
});

export const programs = [
	{
		name: "/dc-run of a trivial skill / a bare engine",
		unit: "ms",
		target: timesBaseline(1.15),
		measure: () =>
			inScene(FILES, async ({ rpc }) => {
				const pi = rpc();
				await pi.send({ type: "get_state" });
				return interleave(
					7,
					() => runTrivial(pi),
					async () => (await solvePlainly(TRIVIAL, 42)).totalMs,
				);
			}),
	},
	{
		name: "The same, as a process's first command / a bare engine",
		unit: "ms",
		measure: () =>
			inScene(FILES, ({ rpc }) => {
				const first = async () => {
					const pi = rpc();
					await pi.send({ type: "get_state" });
					return runTrivial(pi).finally(() => pi.close());
				};
				return interleave(5, first, async () => (await solvePlainly(TRIVIAL, 42)).totalMs);
			}),
	},
	{
		name: "Resuming after 10,000 effects / the trivial skill",
		unit: "ms",
		target: timesBaseline(4),
		measure: () => inScene(FILES, timeResuming),
	},
	stepRow(20, 3),
	stepRow(200, 1),
];

function runTrivial(pi) {
	return timed(() => untilNotice(pi, "/dc-run trivial", /^42\n/));
}

/** A refused key pauses the program and ends its engine, so the task is asked for again only after a whole replay. */
async function timeResuming({ model, arrivals, rpc }) {
	const [long, trivial] = [rpc(), rpc()];
	model.otherwise = { status: 401, error: "Bad key" };
	await untilNotice(long, "/dc-run long", /Bad key/);
	const resume = async () => {
		const request = arrivals.length;
		const start = performance.now();
		await untilNotice(long, "/waymark resume", /Bad key/);
		assert.equal(arrivals.length, request + 1);
		return arrivals[request] - start;
	};
	const medians = await interleave(5, resume, () => runTrivial(trivial));
	model.reply(call("finish", { success: true, outputs: { Colour: "blue" } }));
	await untilNotice(long, "/waymark resume", new RegExp(`^${EFFECTS} blue\n`));
	return medians;
}

function timeSteps(count) {
	const summaries = idsUpTo(count).map((id) => `r${id}`);
	return inScene(planFile(...summaries.map(() => ["read"])), async ({ play, arrivals }) => {
		assert.equal(
			await play(
				["/dc-run job --yes"],
				summaries.map((summary) => done(summary)),
			),
			summaries.join(" "),
		);
		return medianGap(arrivals);
	});
}

function timePrompts(count) {
	const prompts = idsUpTo(count).map((id) => `Do part ${id}.`);
	return inScene({}, async ({ play, arrivals }) => {
		await play(prompts, Array(count).fill("Done."), { bare: true });
		return medianGap(arrivals);
	});
}

function medianGap(times) {
	return median(times.slice(1).map((time, at) => time - times[at]));
}
