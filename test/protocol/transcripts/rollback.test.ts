import { END_RESTORE, PAUSE, RESUME_EDITED, RETRY, resume } from "./controls.ts";
import { after, inContext, standing } from "./notes.ts";
import { RUN_WITH_CHECKS, run } from "./plans.ts";
import {
	BLOCKED,
	beginEffect,
	beginRollback,
	CHECKPOINT,
	DONE,
	GIVE_UP,
	NO,
	ok,
	passed,
	REJECT,
	reuse,
	rollBack,
	see,
	settle,
	step,
} from "./programs.ts";
import { transcript } from "./transcript.ts";

const BEGIN_ROLLBACK = beginRollback(0, { from: "now" });

transcript("the workspace is noted when it changes, and as foreign if no work was running", (t) => {
	t.given(run(), CHECKPOINT).when(see("t1"), see("t1"), see("t2", true), see("t3"));
});

transcript("a rollback records its intent, and fails the steps that it undoes", (t) => {
	t.given(run(), see("before"), CHECKPOINT, step("A"), DONE, step("B"), BLOCKED, see("now", true));
	t.when(BEGIN_ROLLBACK)
		.given(END_RESTORE)
		.when(settle("rollback", ok(0)));
});

transcript("a rollback leaves the steps before its checkpoint, and trusts the files as they were then", (t) => {
	const leaving = (tree) => passed(tree, "unit", { files: { fingerprint: "", tree } });
	t.given(RUN_WITH_CHECKS, CHECKPOINT, ...leaving("A"), CHECKPOINT, ...leaving("B"), CHECKPOINT);
	t.when(beginRollback(2));
});

transcript("a rollback asks before it takes others' changes with it", (t) => {
	t.given(run(), see("before"), CHECKPOINT, see("theirs"), CHECKPOINT);
	after(t, "to a later checkpoint", [beginRollback(1, { from: "now" })]);
	after(t, "with no file to change", [beginRollback(0)]);
	after(t, "with consent", [beginRollback(0, { from: "now", consented: true })]);
	t.when(BEGIN_ROLLBACK)
		.given(resume({ grants: ["yes"] }), BEGIN_ROLLBACK)
		.note("after --yes", standing);
	t.given(END_RESTORE, settle("rollback", ok(0)), BEGIN_ROLLBACK).note("the next time", standing);
});

transcript("a rollback of a workspace that was never watched has nothing to ask", (t) => {
	after(t, "rolling back", [run(), CHECKPOINT, BEGIN_ROLLBACK]);
});

transcript("a retry goes back to the checkpoint only if earlier work was undone too", (t) => {
	const retried = (label, ...inputs) => after(t, label, [...inputs, GIVE_UP, RETRY]);
	const blocked = [step("C"), BLOCKED];
	t.given(run(), step("A"), DONE, CHECKPOINT);
	retried("the step alone", ...blocked, ...rollBack(1));
	retried("the step alone, under two checkpoints", CHECKPOINT, ...blocked, ...rollBack(2), ...rollBack(1));
	retried("a command before it", beginEffect(), settle("exec"), ...blocked, ...rollBack(1));
	t.given(step("B"), DONE);
	retried("a step before it", ...blocked, ...rollBack(1));
	retried("the files were kept", ...blocked, settle("rollback", ok(false)));
	retried("the rollback failed", ...blocked, settle("rollback", NO));
	retried("a rollback that came before", ...rollBack(1), ...blocked);
	retried("a rejection, after a command that gave a number", settle("exec", ok(0)), REJECT);
});

transcript("a command whose result was cut does not count as interrupted", (t) => {
	const intent = inContext(({ program }) => program.intent);
	t.given(run(), CHECKPOINT, beginEffect(), settle("exec"), step("A"), BLOCKED, ...rollBack(0), GIVE_UP, RETRY);
	t.note("intent", intent);
	t.given(beginEffect(), settle("audit", NO), GIVE_UP, RETRY).note("at the cut itself", intent);
});

transcript("an edited program reuses nothing that was rolled back, or is being", (t) => {
	t.given(run(), step("A"), DONE, CHECKPOINT, step("B"), DONE);
	for (const undone of [rollBack(1), [beginRollback(1)]]) {
		const edited = t.aside().given(...undone, PAUSE, RESUME_EDITED, reuse("A"));
		edited.when(reuse("checkpoint")).given(CHECKPOINT, step("B")).note("B again", standing);
		edited.note(
			"rolling back to",
			inContext(({ program }) => program.rollingBackTo),
		);
	}
});

transcript("a rollback after an edit undoes the old work that is newer than its checkpoint, and only that", (t) => {
	t.given(run(), step("A"), DONE, CHECKPOINT, step("B"), DONE, PAUSE, RESUME_EDITED);
	after(t, "the old checkpoint", [reuse("A"), reuse("checkpoint"), ...rollBack(1), step("B")]);
	after(t, "a new checkpoint", [CHECKPOINT, ...rollBack(0), step("B")]);
	after(t, "a step reused inside it", [CHECKPOINT, step("B"), ...rollBack(0)]);
});
