import { finishTask, RESUME } from "../graph/inputs.ts";
import { CANCEL, PAUSE, pause } from "./controls.ts";
import { finish } from "./graph.ts";
import { pauseOf } from "./notes.ts";
import { delivering, job, jobs, phaseOfJobs, RUN_WITH_CHECKS } from "./plans.ts";
import { DONE, step } from "./programs.ts";
import { FAILS, found, foundAtLast, PASSES } from "./rounds.ts";
import { transcript } from "./transcript.ts";

const attempts = ({ execution }) => execution.context.breakers.failedClaims;

transcript("a claim is recorded only with a round that passes", (t) => {
	t.given(jobs(job("A", "unit"))).when(finish(1), FAILS);
	t.given(finish(1)).when(found({ unit: "pass" }, { approved: false }));
});

transcript("the last failed attempt pauses the plan, and says what failed and what it printed", (t) => {
	t.given(jobs(job("A", "lint", "unit")), finish(1), FAILS, finish(1), FAILS, finish(1));
	t.when(found({ lint: "pass", unit: "fail" }));
});

transcript("a pause shows the end of a long output, as well-formed text, and none for a missing file", (t) => {
	const task = { ...delivering("a.md"), id: 1 };
	t.given(jobs(task), finishTask(task));
	const output = `The start. 😀${"x".repeat(599)}`;
	t.aside()
		.given(foundAtLast({ unit: "could_not_run" }, { output }))
		.note("pause", pauseOf);
	t.given(foundAtLast({}, { missing: ["a.md"] })).note("pause", pauseOf);
});

transcript("attempts are counted by task, and start afresh on resume unless the plan was only interrupted", (t) => {
	t.given(jobs(job("A", "unit"), job("B", "unit")), finish(1), FAILS, finish(1), FAILS, finish(2), FAILS);
	t.note("attempts", attempts);
	t.aside().given(pause("interrupted"), RESUME).note("after an interruption", attempts);
	t.given(PAUSE, RESUME).note("after the user's pause", attempts);
});

transcript("a change to protected files pauses at once, although the checks pass", (t) => {
	t.given(...phaseOfJobs([job("A", "unit")], { protect: ["*.lock"] }), finish(1));
	t.when(found({ unit: "pass" }, { changedProtected: ["a.lock", "b.lock"] }));
});

transcript("without checkpoints a pass names no tree, and leaves the trusted one", (t) => {
	t.given(jobs(job("A", "unit"), job("B", "lint")), finish(1), PASSES, finish(2));
	t.when(found({ lint: "pass" }, { files: { fingerprint: "f2" }, changedTests: ["a.test.ts"] }));
});

transcript("a step goes back to work after a failed round, and fails after the last", (t) => {
	t.given(RUN_WITH_CHECKS, step("A", { checks: ["unit"] }), DONE).either(PASSES);
	t.when(FAILS).given(DONE);
	t.when(found({ unit: "fail" }, { maxAttempts: 2 }));
});

transcript("pausing or cancelling during a claim's checks ends the turn that made it", (t) => {
	t.given(jobs(job("A", "unit")), finish(1)).either(PAUSE, CANCEL);
});
