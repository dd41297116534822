import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inScene, untilNotice } from "./scene.ts";
import { doSmallTasks } from "./small-tasks.ts";
import { timesBaseline } from "./targets.ts";
import { interleave } from "./timing.ts";

const TASKS = 200;

export const startup = [
	{
		name: "Warm start / bare pi",
		unit: "ms",
		target: timesBaseline(1.08),
		measure: () =>
			inScene({}, async (scene) => {
				await start(scene, {});
				return interleave(9, ...[false, true].map((bare) => () => start(scene, { bare })));
			}),
	},
	{
		name: "First-ever start / bare pi",
		unit: "ms",
		target: timesBaseline(2.5),
		measure: () =>
			inScene({}, (scene) => {
				const emptyCache = () => ({ TMPDIR: mkdtempSync(join(scene.project.home, "tmp-")) });
				return interleave(3, ...[false, true].map((bare) => () => start(scene, { bare, env: emptyCache() })));
			}),
	},
	opening("a finished plan", "done", () => {}),
	opening("an interrupted plan", "paused", dropEnding),
];

function opening(what, state, prepare) {
	return {
		name: `Opening ${what} of ${TASKS} tasks / bare pi`,
		unit: "ms",
		target: timesBaseline(1.2),
		measure: () =>
			inScene({}, (planned) =>
				inScene({}, async (plain) => {
					await Promise.all([doSmallTasks(planned, TASKS), doSmallTasks(plain, TASKS, { bare: true })]);
					prepare(planned.project.sessionFiles()[0]);
					return interleave(
						7,
						() => reopen(planned, { bare: false }, state),
						() => reopen(plain, { bare: true }),
					);
				}),
			),
	};
}

/** As if pi had been killed just before the plan closed. */
function dropEnding(file) {
	const text = readFileSync(file, "utf8");
	writeFileSync(file, text.slice(0, text.lastIndexOf("\n", text.indexOf('"plan.completed"')) + 1));
}

function start(scene, options) {
	return timeUntilReady(scene, [], options, async (pi) => {
		const { commands } = (await pi.send({ type: "get_commands" })).data;
		const isLoaded = commands.some(({ name }) => name === "waymark");
		assert.equal(isLoaded, !options.bare);
	});
}

function reopen(scene, options, state) {
	return timeUntilReady(scene, ["-c"], options, async (pi, { messageCount }) => {
		assert.ok(messageCount > 2 * TASKS, "pi did not open the session");
		if (!options.bare) await untilNotice(pi, "/waymark status --json", new RegExp(`"state":"${state}"`));
	});
}

/** pi answers its first RPC command only once the extensions have handled the session's start. */
async function timeUntilReady({ rpc }, args, options, check) {
	const began = performance.now();
	const pi = rpc(args, options);
	const { data } = await pi.send({ type: "get_state" });
	const elapsed = performance.now() - began;
	await check(pi, data);
	await pi.close();
	return elapsed;
}
