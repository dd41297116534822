import { CLAIM, RESUME, requestAudit } from "../graph/inputs.ts";
import { accept, CANCEL, PAUSE, RETRY } from "./controls.ts";
import { afterFailure } from "./facts.ts";
import { add, audited, blockPhase, closeGoal, closePhase, editPhase, finish, judge } from "./graph.ts";
import { stage } from "./notes.ts";
import { confirmed } from "./plans.ts";
import { transcript } from "./transcript.ts";
import { failModelCall, RETRY_PROVIDER } from "./turns.ts";

const GOAL_PLAN = confirmed("goal", [[{}], [{}]]);
const PHASE_IS_DUE = [...GOAL_PLAN, finish(1)];
const GOAL_IS_DUE = [...confirmed("phase"), finish(1), closePhase(1)];
const REWORD = editPhase(1, { description: "Other." });
const rejections = ({ execution }) => execution.context.breakers.rejections;

transcript("a Goal Plan's phase closes after its audit approves, and the approval stands", (t) => {
	t.given(...PHASE_IS_DUE).when(closePhase(1, "f1"), requestAudit(1), judge("approved"), closePhase(1, "f1"));
});

transcript("the goal closes after its audit approves", (t) => {
	t.given(...GOAL_IS_DUE).when(closeGoal("f1"), requestAudit(), judge("approved"), closeGoal("f1"));
});

transcript("an auditor that cannot be reached is waited for, until five tries in a row have been paid for", (t) => {
	const waitedOut = [failModelCall("busy"), RETRY_PROVIDER, requestAudit(1)];
	t.given(...PHASE_IS_DUE, requestAudit(1), ...waitedOut, ...waitedOut, ...waitedOut);
	t.when(failModelCall("busy")).given(RETRY_PROVIDER, requestAudit(1)).when(failModelCall("busy"));
});

transcript("only the open phase is audited, once its tasks are done", (t) => {
	t.given(...GOAL_PLAN).either(requestAudit(1), requestAudit(2), requestAudit(3), requestAudit());
	t.stored({ type: "audit.started", phase: 1 });
	t.given(finish(1)).aside().given(blockPhase(1)).when(requestAudit(1));
	t.given(...audited(1, "approved"), closePhase(1, "f1")).when(requestAudit(1));
});

transcript("a Phase Plan audits only its goal, and needs a whole claim for that", (t) => {
	t.given(...GOAL_IS_DUE).either(requestAudit(1), {
		type: "requestAudit",
		audit: { claim: { ...CLAIM, summary: "" } },
	});
});

transcript("a change to the files or the plan voids an approval", (t) => {
	t.given(...PHASE_IS_DUE, ...audited(1, "approved")).either(closePhase(1, "other"), closePhase(1));
	t.either(
		editPhase(1, { status: "done", subject: "Other" }, "f1"),
		editPhase(1, { status: "done", description: "Other." }, "f1"),
	);
	t.given(REWORD).when(closePhase(1, "f1"));
});

transcript("an edit to another phase leaves an approval standing", (t) => {
	t.given(...PHASE_IS_DUE, ...audited(1, "approved"), add(3, {}, 2), editPhase(2, { subject: "Other" }));
	t.given(closePhase(1, "f1")).note("the first phase", ({ execution }) => execution.context.plan.phases[0].status);
});

transcript("unchanged work is not audited again, unless nothing can show that it is unchanged", (t) => {
	t.given(...PHASE_IS_DUE, ...audited(1, "approved")).either(
		requestAudit(1, "f1"),
		afterFailure(requestAudit(1, "f1")),
	);
	t.either(requestAudit(1, "other"), requestAudit(1), afterFailure(requestAudit(1, "other")));
});

transcript("rewording does not answer a rejection, and finished work does", (t) => {
	t.given(...PHASE_IS_DUE, requestAudit(1)).when(judge("rejected"), closePhase(1, "f1"));
	t.given(REWORD).when(requestAudit(1, "f1"));
	t.given(add(3)).when(requestAudit(1, "f1"));
	t.given(finish(3)).when(requestAudit(1, "f1"));
});

transcript("the third rejection in a row pauses, and a retry has the same work audited again", (t) => {
	t.given(...GOAL_IS_DUE, ...audited(undefined, "rejected"), ...audited(undefined, "mixed")).note("after two", stage);
	t.given(requestAudit()).when(judge("mixed"), RETRY, requestAudit(undefined, "f1"));
});

transcript("an approval ends a run of rejections, but a phase's does not excuse the goal", (t) => {
	t.given(...confirmed("goal"), finish(1), ...audited(1, "rejected")).note("the phase is rejected", rejections);
	t.given(...audited(1, "approved"), closePhase(1, "f1"), ...audited(undefined, "rejected"));
	t.given(add(2), finish(2), ...audited(1, "approved")).note("the repaired phase is approved", rejections);
	t.given(closePhase(1, "f1"), ...audited(undefined, "approved")).note("the goal is approved", rejections);
});

transcript("a criterion that cannot be judged pauses for the user, and so does a report with no findings", (t) => {
	t.given(...GOAL_IS_DUE, requestAudit());
	t.aside()
		.given(judge("empty"))
		.note("with no findings", ({ execution }) => execution.context.pause.reason);
	t.when(judge("unsure"));
	t.given(RESUME).when(requestAudit(undefined, "f1"));
});

transcript("a failed audit pauses, and keeps the last report and the count of rejections", (t) => {
	t.given(...GOAL_IS_DUE, requestAudit()).either(judge("failed"));
	t.given(judge("rejected"), requestAudit()).when(judge("failed"));
});

transcript("files that change after every approval pause the plan at the fourth, unless the plan changed too", (t) => {
	t.given(...PHASE_IS_DUE, ...["a", "b", "c"].flatMap((files) => audited(1, "approved", files)));
	t.note("after three", stage);
	t.aside()
		.given(REWORD, ...audited(1, "approved", "d"))
		.note("after an edit", stage);
	t.aside()
		.given(...audited(1, "rejected", "d"), ...audited(1, "approved", "e"))
		.note("after a rejection", stage);
	t.given(requestAudit(1)).when(judge("approved", "d"));
});

transcript("the user can overrule a rejection, and there is nothing to overrule without one", (t) => {
	const overrule = accept({ fingerprint: "now" });
	t.given(...GOAL_IS_DUE)
		.aside()
		.given(PAUSE)
		.when(overrule);
	t.aside()
		.given(...audited(undefined, "approved"), PAUSE)
		.stored({ type: "audit.reopened" });
	t.given(...audited(undefined, "rejected"), PAUSE).when(overrule);
});

transcript("a pause or a cancel stops the auditor, and no second audit starts meanwhile", (t) => {
	t.given(...GOAL_IS_DUE, requestAudit()).either(PAUSE, CANCEL, requestAudit());
});

transcript("an approval after two rejections is no third", (t) => {
	t.given(...confirmed("goal"), finish(1), ...audited(1, "rejected"), ...audited(1, "rejected"));
	t.given(...audited(1, "approved")).note("state", ({ execution }) => execution.value);
});
