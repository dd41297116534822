import { finishTask, RESUME } from "../graph/inputs.ts";
import {
	CANCEL,
	DONE,
	delivering,
	found,
	foundAtLast,
	job,
	jobs,
	PAUSE,
	pause,
	phasePlan,
	program,
	step,
} from "./rounds.ts";
import { transcript } from "./transcript.ts";

const CLAIM = finishTask({ id: 1 });
const FAILS = found({ unit: "fail" });
const pauseOf = ({ execution }) => execution.context.pause;
const attempts = ({ execution }) => execution.context.breakers.failedClaims;

transcript("a claim is recorded only with a round that passes", (t) => {
	t.given(jobs(job("A", "unit"))).when(CLAIM, FAILS);
	t.given(CLAIM).when(found({ unit: "pass" }, { approved: false }));
});

transcript("the last failed attempt pauses the plan, and says what failed and what it printed", (t) => {
	t.given(jobs(job("A", "lint", "unit")), CLAIM, FAILS, CLAIM, FAILS, CLAIM);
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
	t.given(jobs(job("A", "unit"), job("B", "unit")), CLAIM, FAILS, CLAIM, FAILS, finishTask({ id: 2 }), FAILS);
	t.note("attempts", attempts);
	t.aside().given(pause("interrupted"), RESUME).note("after an interruption", attempts);
	t.given(PAUSE, RESUME).note("after the user's pause", attempts);
});

transcript("a change to protected files pauses at once, although the checks pass", (t) => {
	t.given(...phasePlan([job("A", "unit")], { protect: ["*.lock"] }), CLAIM);
	t.when(found({ unit: "pass" }, { changedProtected: ["a.lock", "b.lock"] }));
});

transcript("without checkpoints a pass names no tree, and leaves the trusted one", (t) => {
	t.given(jobs(job("A", "unit"), job("B", "lint")), CLAIM, found({ unit: "pass" }), finishTask({ id: 2 }));
	t.when(found({ lint: "pass" }, { files: { fingerprint: "f2" }, changedTests: ["a.test.ts"] }));
});

transcript("a step goes back to work after a failed round, and fails after the last", (t) => {
	t.given(program(), step(job("A", "unit")), DONE).either(found({ unit: "pass" }));
	t.when(FAILS).given(DONE);
	t.when(found({ unit: "fail" }, { maxAttempts: 2 }));
});

transcript("pausing or cancelling during a claim's checks ends the turn that made it", (t) => {
	t.given(jobs(job("A", "unit")), CLAIM).either(PAUSE, CANCEL);
});
