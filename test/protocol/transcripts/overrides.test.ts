import { verdictInTheWay } from "../../../machines/decide-override.ts";
import { requestAudit } from "../graph/inputs.ts";
import { accept, CANCEL, ESCAPE, PAUSE, RETRY, skip } from "./controls.ts";
import { block, closePhase, editTask, finish, judge } from "./graph.ts";
import { job, jobs, ONE_JOB, phaseOfJobs } from "./plans.ts";
import { FAILS, FAILS_AT_LAST, found, foundAtLast } from "./rounds.ts";
import { transcript } from "./transcript.ts";

const NO_CHECKPOINTS = { fingerprint: "f1" };
const PROTECTED = phaseOfJobs([job("A", "unit")], { protect: ["*.lock"] });
const LOCK_CHANGED = { changedProtected: ["a.lock"] };
const AUDITING = [...phaseOfJobs([job("A")]), finish(1), closePhase(1), requestAudit()];

transcript("retry, accept and skip need a plan that is open and not running", (t) => {
	t.either(RETRY, accept(), skip(1));
	t.given(ONE_JOB).either(RETRY);
	t.given(PAUSE).either(accept(), RETRY);
	t.given(CANCEL).either(RETRY);
});

transcript("accepting a failed check finishes its task, and waives only that check", (t) => {
	t.given(jobs(job("A", "lint", "unit"), job("B", "unit")), finish(1), foundAtLast({ lint: "pass", unit: "fail" }));
	t.when(accept());
});

transcript("a change to protected files is accepted first, and a failure only then", (t) => {
	t.given(...PROTECTED, finish(1), found({ unit: "fail" }, LOCK_CHANGED)).when(accept());
	t.given(PAUSE).note("in the way", verdictInTheWay);
});

transcript("with no checkpoint, accepting a change to protected files ends their protection", (t) => {
	t.given(...PROTECTED, finish(1), found({ unit: "pass" }, LOCK_CHANGED)).when(accept(NO_CHECKPOINTS));
});

transcript("a failure cannot be accepted once its task is blocked or skipped", (t) => {
	t.given(jobs(job("A", "unit")), finish(1), FAILS);
	t.aside().given(block(1), PAUSE).note("blocked", verdictInTheWay);
	t.given(PAUSE, skip(1), PAUSE).note("skipped", verdictInTheWay);
});

transcript("a failure cannot be accepted while its task waits for another", (t) => {
	t.given(jobs(job("A", "unit"), job("B")), finish(1), FAILS, editTask(1, { addBlockedBy: [2] }));
	t.given(PAUSE).when(accept());
});

transcript("an audit that did not approve can be overruled, or run again", (t) => {
	t.given(...AUDITING);
	t.aside().given(judge("failed")).note("no verdict", verdictInTheWay);
	t.given(judge("rejected"), PAUSE).either(accept(), RETRY);
});

transcript("an audit is not in the way before its verdict, once it approves, or while repairs are open", (t) => {
	t.given(...AUDITING);
	t.aside().given(PAUSE).note("interrupted", verdictInTheWay);
	t.aside()
		.given(judge("approved"), PAUSE)
		.note("approved", verdictInTheWay)
		.stored({ type: "audit.accepted", fingerprint: "f1" }, { type: "audit.reopened" });
	t.given(judge("rejected")).note("running", verdictInTheWay);
	t.given({ type: "addTask", task: job("Mend") }, PAUSE).note("under repair", verdictInTheWay);
});

transcript("accepting the checks before an audit leaves the audit to be asked for again", (t) => {
	const acceptanceCriteria = [{ criterion: "It works.", evidence: "Try it.", check: "unit" }];
	t.given(...phaseOfJobs([job("A")], { acceptanceCriteria }), finish(1), closePhase(1), requestAudit());
	t.given(FAILS_AT_LAST).when(accept());
});

transcript("any open task of a graph can be skipped, whether the plan is paused or silent", (t) => {
	t.given(jobs(job("A"), job("B")), finish(1));
	t.aside().given(ESCAPE).when(skip(2));
	t.given(PAUSE).either(skip(1), skip(3));
	t.stored({ type: "task.skipped", task: 1, attempt: "a", grants: [] }, { type: "checks.accepted" });
	t.stored({ type: "task.reopened", task: 1 });
	t.given(skip(2), PAUSE).either(skip(2));
});

transcript("a stored journal cannot skip a task that is not there", (t) => {
	t.given(ONE_JOB, PAUSE).stored({ type: "task.skipped", task: 2, attempt: "next", grants: [] });
});
