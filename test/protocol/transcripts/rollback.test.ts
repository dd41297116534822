import {
	after,
	BLOCKED,
	begin,
	beginRollback,
	CHECKPOINT,
	checks,
	DONE,
	EDIT,
	GIVE_UP,
	inContext,
	NO,
	ok,
	PAUSE,
	REJECT,
	RESUME,
	RETRY,
	reuse,
	rollBack,
	run,
	see,
	settle,
	standing,
	step,
} from "./programs.ts";
import { transcript } from "./transcript.ts";

const RESTORE = beginRollback(0, { from: "now" });

transcript("the workspace is noted when it changes, and as foreign if no work was running", (t) => {
	t.given(run(), CHECKPOINT).when(see("t1"), see("t1"), see("t2", true), see("t3"));
});

transcript("a rollback records its intent, and fails the steps that it undoes", (t) => {
	t.given(run(), see("before"), CHECKPOINT, step("A"), DONE, step("B"), BLOCKED, see("now", true));
	t.when(RESTORE)
		.given({ type: "endRestore" })
		.when(settle("rollback", ok(0)));
});

transcript("a rollback leaves the steps before its checkpoint, and trusts the files as they were then", (t) => {
	const passed = (name) => [step(name, { checks: ["test"] }), DONE, checks("pass", { fingerprint: "", tree: name })];
	t.given(run({ approvedChecks: ["test"] }), CHECKPOINT, ...passed("A"), CHECKPOINT, ...passed("B"), CHECKPOINT);
	t.when(beginRollback(2));
});

transcript("a rollback asks before it takes others' changes with it", (t) => {
	t.given(run(), see("before"), CHECKPOINT, see("theirs"), CHECKPOINT);
	after(t, "to a later checkpoint", [beginRollback(1, { from: "now" })]);
	after(t, "with no file to change", [beginRollback(0)]);
	after(t, "with consent", [beginRollback(0, { from: "now", consented: true })]);
	t.when(RESTORE)
		.given({ ...RESUME, grants: ["yes"] }, RESTORE)
		.note("after --yes", standing);
	t.given({ type: "endRestore" }, settle("rollback", ok(0)), RESTORE).note("the next time", standing);
});

transcript("a rollback of a workspace that was never watched has nothing to ask", (t) => {
	after(t, "rolling back", [run(), CHECKPOINT, RESTORE]);
});

transcript("a retry goes back to the checkpoint only if earlier work was undone too", (t) => {
	const retried = (label, ...inputs) => after(t, label, [...inputs, GIVE_UP, RETRY]);
	const fails = [step("C"), BLOCKED];
	t.given(run(), step("A"), DONE, CHECKPOINT);
	retried("the step alone", ...fails, ...rollBack(1));
	retried("the step alone, under two checkpoints", CHECKPOINT, ...fails, ...rollBack(2), ...rollBack(1));
	retried("a command before it", begin(), settle("exec"), ...fails, ...rollBack(1));
	t.given(step("B"), DONE);
	retried("a step before it", ...fails, ...rollBack(1));
	retried("the files were kept", ...fails, settle("rollback", ok(false)));
	retried("the rollback failed", ...fails, settle("rollback", NO));
	retried("a rollback that came before", ...rollBack(1), ...fails);
	retried("a rejection, after a command that gave a number", settle("exec", ok(0)), REJECT);
});

transcript("a command whose result was cut does not count as interrupted", (t) => {
	const intent = inContext(({ program }) => program.intent);
	t.given(run(), CHECKPOINT, begin(), settle("exec"), step("A"), BLOCKED, ...rollBack(0), GIVE_UP, RETRY);
	t.note("intent", intent);
	t.given(begin(), settle("audit", NO), GIVE_UP, RETRY).note("at the cut itself", intent);
});

transcript("an edited program reuses nothing that was rolled back, or is being", (t) => {
	t.given(run(), step("A"), DONE, CHECKPOINT, step("B"), DONE);
	for (const undone of [rollBack(1), [beginRollback(1)]]) {
		const edited = t.aside().given(...undone, PAUSE, EDIT, reuse("A"));
		edited.when(reuse("checkpoint")).given(CHECKPOINT, step("B")).note("B again", standing);
		edited.note(
			"rolling back to",
			inContext(({ program }) => program.rollingBackTo),
		);
	}
});

transcript("a rollback after an edit undoes the old work that is newer than its checkpoint, and only that", (t) => {
	t.given(run(), step("A"), DONE, CHECKPOINT, step("B"), DONE, PAUSE, EDIT);
	after(t, "the old checkpoint", [reuse("A"), reuse("checkpoint"), ...rollBack(1), step("B")]);
	after(t, "a new checkpoint", [CHECKPOINT, ...rollBack(0), step("B")]);
	after(t, "a step reused inside it", [CHECKPOINT, step("B"), ...rollBack(0)]);
});
