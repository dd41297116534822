import { canReopen, verdictInTheWay } from "../../../machines/decide-override.ts";
import { DC_PLAN } from "../handoff/inputs.ts";
import { ABANDON, accept, CANCEL, PAUSE, RESUME_EDITED, RETRY, skip } from "./controls.ts";
import { pauseOf } from "./notes.ts";
import { RUN_BY_MODEL, RUN_WITH_CHECKS } from "./plans.ts";
import {
	BLOCKED,
	CHECKPOINT,
	CRASH,
	DONE,
	GIVE_UP,
	NO,
	REJECT,
	rollBack,
	settle,
	settleAudit,
	step,
} from "./programs.ts";
import { FAILS, FAILS_AT_LAST } from "./rounds.ts";
import { transcript } from "./transcript.ts";

const BLOCKED_STEP = [step("A"), BLOCKED];
const FAILED_STEP = [step("A", { checks: ["unit"] }), DONE, FAILS_AT_LAST];
const skipped = (task) => ({ type: "task.skipped", task, attempt: "a", grants: [] });

transcript("a program that cannot get past a blocked step waits for Retry, Skip or Fail", (t) => {
	t.given(RUN_WITH_CHECKS, ...BLOCKED_STEP).when(GIVE_UP);
	t.either(RETRY, { ...RETRY, edit: RESUME_EDITED.edit }, skip(1), accept(), ABANDON);
	t.stored({ type: "audit.accepted", fingerprint: "f1" }, skipped(2));
});

transcript("a step that failed its checks can be accepted, even after the program has failed", (t) => {
	t.given(RUN_WITH_CHECKS, ...FAILED_STEP, GIVE_UP).note("pause", pauseOf);
	t.given(ABANDON).note("in the way", verdictInTheWay).when(accept());
});

transcript("a step that gives up after a failed round is blocked, and has nothing to accept", (t) => {
	t.given(RUN_WITH_CHECKS, step("A", { checks: ["unit"] }), DONE, FAILS);
	t.aside().given(PAUSE).note("while it is open", verdictInTheWay);
	t.given(BLOCKED, GIVE_UP).note("pause", pauseOf).note("in the way", verdictInTheWay);
});

transcript("a step that the program rejected is blocked, and not held by checks", (t) => {
	t.given(RUN_WITH_CHECKS, step("A"), DONE, REJECT, GIVE_UP).note("pause", pauseOf);
});

transcript("a failed model task is not put down to an earlier step's checks", (t) => {
	t.given(RUN_WITH_CHECKS, ...FAILED_STEP, settle("task", NO), GIVE_UP).note("pause", pauseOf);
	t.either(accept(), skip(1));
});

transcript("a failed step cannot be accepted while the program may still find another way", (t) => {
	t.given(RUN_WITH_CHECKS, ...FAILED_STEP, PAUSE)
		.note("in the way", verdictInTheWay)
		.when(accept());
});

transcript("a step that was rolled back cannot be accepted", (t) => {
	t.given(RUN_WITH_CHECKS, CHECKPOINT, ...FAILED_STEP, ...rollBack(0), GIVE_UP).note("in the way", verdictInTheWay);
});

transcript("a step or audit whose rollback took earlier work with it can only be retried", (t) => {
	t.given(RUN_WITH_CHECKS, CHECKPOINT, step("Z"), DONE);
	t.aside()
		.given(settleAudit(false), ...rollBack(0), GIVE_UP)
		.either(accept());
	t.given(...BLOCKED_STEP, ...rollBack(0), GIVE_UP).either(skip(2));
});

transcript("the next way can be skipped after a rollback", (t) => {
	t.given(RUN_WITH_CHECKS, CHECKPOINT, step("Z"), DONE, ...BLOCKED_STEP, ...rollBack(0), step("B"), PAUSE);
	t.either(skip(2), skip(3)).stored(skipped(2));
});

transcript("a program's audit is overruled only once the program is stuck on it", (t) => {
	t.given(RUN_WITH_CHECKS, settleAudit(false));
	t.aside().given(PAUSE).note("on its way", verdictInTheWay);
	t.given(GIVE_UP).note("pause", pauseOf).when(accept());
});

transcript("a step with outputs cannot be skipped", (t) => {
	const outputs = ["count", "size"].map((name) => ({ name, type: "integer" }));
	t.given(RUN_WITH_CHECKS, step("A", { outputs }), PAUSE).either(skip(1));
	t.stored({ type: "task.reopened", task: 1 });
});

transcript("a failed program can be taken up only at a step, by its user, and until the next planning", (t) => {
	const fail = (label, ...inputs) =>
		t
			.aside()
			.given(...inputs)
			.note(label, canReopen);
	fail("at a step", RUN_WITH_CHECKS, settle("clock"), ...BLOCKED_STEP, CRASH);
	fail("at an audit, before any step", RUN_WITH_CHECKS, settleAudit(false), CRASH);
	fail("at a command", RUN_WITH_CHECKS, settle("exec", NO), GIVE_UP).stored({ type: "plan.reopened" });
	fail("in the step after", RUN_WITH_CHECKS, step("Z"), DONE, ...BLOCKED_STEP, step("B"), PAUSE, RETRY, CRASH);
	fail("cancelled", RUN_WITH_CHECKS, ...BLOCKED_STEP, CANCEL);
	fail("run by the model", RUN_BY_MODEL, settleAudit(false), GIVE_UP);
	fail("after a later planning", RUN_WITH_CHECKS, ...BLOCKED_STEP, CRASH, DC_PLAN, CANCEL);
});
