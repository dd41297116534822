import { canReopen, verdictInTheWay } from "../../../machines/decide-override.ts";
import { DC_PLAN } from "../handoff/inputs.ts";
import {
	ABANDON,
	accept,
	BLOCKED,
	CANCEL,
	DONE,
	EDIT,
	end,
	found,
	foundAtLast,
	job,
	NOT_OK,
	OK,
	PAUSE,
	program,
	programAudit,
	RETRY,
	ROLLBACK,
	settle,
	skip,
	step,
} from "./rounds.ts";
import { transcript } from "./transcript.ts";

const GIVES_UP = end("failed");
const BLOCKS = [step(job("A")), BLOCKED];
const FAILS_CHECK = [step(job("A", "unit")), DONE, foundAtLast({ unit: "fail" })];
const CHECKPOINT = settle("checkpoint", OK);
const skipped = (task) => ({ type: "task.skipped", task, attempt: "a", grants: [] });
const pauseOf = ({ execution }) => execution.context.pause;

transcript("a program that cannot get past a blocked step waits for Retry, Skip or Fail", (t) => {
	t.given(program(), ...BLOCKS).when(GIVES_UP);
	t.either(RETRY, { ...RETRY, edit: EDIT }, skip(1), accept(), ABANDON);
	t.stored({ type: "audit.accepted", fingerprint: "f1" }, skipped(2));
});

transcript("a step that failed its checks can be accepted, even after the program has failed", (t) => {
	t.given(program(), ...FAILS_CHECK, GIVES_UP).note("pause", pauseOf);
	t.given(ABANDON).note("in the way", verdictInTheWay).when(accept());
});

transcript("a step that gives up after a failed round is blocked, and has nothing to accept", (t) => {
	t.given(program(), step(job("A", "unit")), DONE, found({ unit: "fail" }));
	t.aside().given(PAUSE).note("while it is open", verdictInTheWay);
	t.given(BLOCKED, GIVES_UP).note("pause", pauseOf).note("in the way", verdictInTheWay);
});

transcript("a step that the program rejected is blocked, and not held by checks", (t) => {
	t.given(program(), step(job("A")), DONE, settle("reject", NOT_OK), GIVES_UP).note("pause", pauseOf);
});

transcript("a failed model task is not put down to an earlier step's checks", (t) => {
	t.given(program(), ...FAILS_CHECK, settle("task", NOT_OK), GIVES_UP).note("pause", pauseOf);
	t.either(accept(), skip(1));
});

transcript("a failed step cannot be accepted while the program may still find another way", (t) => {
	t.given(program(), ...FAILS_CHECK, PAUSE)
		.note("in the way", verdictInTheWay)
		.when(accept());
});

transcript("a step that was rolled back cannot be accepted", (t) => {
	t.given(program(), CHECKPOINT, ...FAILS_CHECK, ...ROLLBACK, GIVES_UP).note("in the way", verdictInTheWay);
});

transcript("a step or audit whose rollback took earlier work with it can only be retried", (t) => {
	t.given(program(), CHECKPOINT, step(job("Z")), DONE);
	t.aside()
		.given(programAudit(false), ...ROLLBACK, GIVES_UP)
		.either(accept());
	t.given(...BLOCKS, ...ROLLBACK, GIVES_UP).either(skip(2));
});

transcript("the next way can be skipped after a rollback", (t) => {
	t.given(program(), CHECKPOINT, step(job("Z")), DONE, ...BLOCKS, ...ROLLBACK, step(job("B")), PAUSE);
	t.either(skip(2), skip(3)).stored(skipped(2));
});

transcript("a program's audit is overruled only once the program is stuck on it", (t) => {
	t.given(program(), programAudit(false));
	t.aside().given(PAUSE).note("on its way", verdictInTheWay);
	t.given(GIVES_UP).note("pause", pauseOf).when(accept());
});

transcript("a step with outputs cannot be skipped", (t) => {
	const outputs = ["count", "size"].map((name) => ({ name, type: "integer" }));
	t.given(program(), step(job("A"), { outputs }), PAUSE).either(skip(1));
	t.stored({ type: "task.reopened", task: 1 });
});

transcript("a failed program can be taken up only at a step, by its user, and until the next planning", (t) => {
	const fail = (label, ...inputs) =>
		t
			.aside()
			.given(...inputs)
			.note(label, canReopen);
	const CRASH = end("crashed");
	const BY_MODEL = { ...program(), program: { ...program().program, byModel: true } };
	fail("at a step", program(), settle("clock", OK), ...BLOCKS, CRASH);
	fail("at an audit, before any step", program(), programAudit(false), CRASH);
	fail("at a command", program(), settle("exec", NOT_OK), GIVES_UP).stored({ type: "plan.reopened" });
	fail("in the step after", program(), step(job("Z")), DONE, ...BLOCKS, step(job("B")), PAUSE, RETRY, CRASH);
	fail("cancelled", program(), ...BLOCKS, CANCEL);
	fail("run by the model", BY_MODEL, programAudit(false), GIVES_UP);
	fail("after a later planning", program(), ...BLOCKS, CRASH, DC_PLAN, CANCEL);
});
