import { and, assign, not } from "xstate";
import { failedAttempts } from "./check-records.ts";
import { describeFaults } from "./checks.ts";
import type { Execution } from "./execution-context.ts";
import { machine } from "./execution-setup.ts";
import { currentTask } from "./plan.ts";
import type { Pause } from "./schemas.ts";
import { finishTask } from "./steps.ts";

const MAX_OUTPUT_IN_PAUSE = 600;

function explainFailure(context: Execution): string {
	const { failedRound } = context;
	const attempts = failedAttempts(context);
	const output = failedRound?.results.find(({ outcome }) => outcome !== "pass")?.output ?? "";
	return [
		...(attempts > 1 ? [`The work was claimed ${attempts} times.`] : []),
		failedRound ? describeFaults(failedRound) : "",
		output.slice(-MAX_OUTPUT_IN_PAUSE).toWellFormed(),
	]
		.join("\n")
		.trim();
}

function pauseOnChecks({ context }: { context: Execution }): Pause {
	return { reason: "checks", detail: explainFailure(context) };
}

/** Waymark runs the checks of a claim: inside the tool call that made it, or while pi is idle if a program ends. */
export const checking = machine.createStateConfig({
	on: {
		"checks.reported": [
			{
				guard: "changedProtectedFiles",
				target: "#paused",
				actions: ["noteRound", { type: "notePause", params: pauseOnChecks }],
			},
			{ guard: "passedChecks", target: "checked", actions: "noteRound" },
			{ guard: and(["hasAttemptsLeft", not("claimEndsProgram")]), target: "checked", actions: "noteRound" },
			{
				guard: "claimEndsStep",
				target: "evaluating",
				actions: [
					"noteRound",
					assign(({ context }) =>
						finishTask(context, currentTask(context.plan), {
							status: "failed",
							summary: explainFailure(context),
						}),
					),
					"syncJournal",
				],
			},
			{ target: "#paused", actions: ["noteRound", { type: "notePause", params: pauseOnChecks }] },
		],
		"plan.paused": { guard: not("claimEndsProgram"), target: "#paused", actions: ["noteGivenPause", "abortTurn"] },
		"plan.cancelled": { guard: not("claimEndsProgram"), target: "#cancelled", actions: "abortTurn" },
	},
});

/** Back to where the claim was made, either to record it or to repair the work. */
export const checked = machine.createStateConfig({
	always: [
		{ guard: "claimEndsStep", target: "working" },
		{ guard: "claimEndsProgram", target: "evaluating" },
		{ target: "choosing" },
	],
});
