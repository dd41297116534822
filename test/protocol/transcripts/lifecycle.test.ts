import { RESUME, requestAudit } from "../graph/inputs.ts";
import { DC_PLAN } from "../handoff/inputs.ts";
import { CANCEL, ESCAPE, PAUSE, pause, resume, say } from "./controls.ts";
import { late } from "./facts.ts";
import { begin, closePhase, finish, judge } from "./graph.ts";
import { job, jobs, ONE_JOB, phaseOfJobs, RUN_WITH_CHECKS } from "./plans.ts";
import { beginEffect, CHECKPOINT, CRASH, see, settle, step } from "./programs.ts";
import { found } from "./rounds.ts";
import { transcript } from "./transcript.ts";
import { failModelCall, ONLY_TALKS, RETRY_PROVIDER } from "./turns.ts";

const mark = (tree) => late("markWorkspace", { tree });

transcript("each kind of plan starts in its own way", (t) => {
	const inputs = phaseOfJobs([job("A")]);
	t.either(RUN_WITH_CHECKS, ONE_JOB);
	t.given(...inputs.slice(0, -1)).when(inputs.at(-1));
});

transcript("a Task Plan that gives way names its unfinished tasks, and the failing checks that are dropped", (t) => {
	t.given(jobs(job("A", "lint"), job("B", "unit", "types"), job("C", "e2e")), finish(1));
	t.given(found({ lint: "pass" }), finish(2), found({ unit: "fail", types: "fail" }));
	t.either(jobs(job("D", "types")), DC_PLAN);
});

transcript("a new Task Plan remembers which of its tasks were done or edited before", (t) => {
	const history = ({ execution }) => execution.context.plan.tasks.map(({ edits, isRepeat }) => ({ edits, isRepeat }));
	const tasks = [job("A"), job("B"), job("C")];
	t.given(jobs(...tasks), finish(1), begin(2));
	t.given(jobs(...tasks, { ...job("A"), description: "Another." })).note("once", history);
	t.given(pause("no_progress"), jobs(...tasks)).note("twice", history);
});

transcript("no other kind of plan gives way", (t) => {
	const replaced = { type: "plan.replaced", attempt: "a", objective: "New", description: "", tasks: [] };
	t.given(RUN_WITH_CHECKS).stored(replaced, { type: "plan.superseded" });
});

transcript("an outage is waited out, and bad credentials pause", (t) => {
	t.aside().given(RUN_WITH_CHECKS, failModelCall("busy")).when(RETRY_PROVIDER);
	t.given(ONE_JOB).either(failModelCall("credentials")).when(failModelCall("busy"));
	t.either(RETRY_PROVIDER, begin(1), CANCEL, say("Hurry."));
	t.stored({ type: "plan.resumed", attempt: "a", grants: [] });
});

transcript("the model takes up a silent plan without a prompt", (t) => {
	t.given(ONE_JOB, ESCAPE).when(begin(1));
});

transcript("a result from before a pause is dropped", (t) => {
	const STALE = { type: "markWorkspace", tree: "t1", attempt: "id1" };
	t.given(ONE_JOB).either(STALE);
	t.given(PAUSE).when(STALE).given(RESUME).when(STALE);
});

transcript("an auditor's result counts only for the revision that it saw", (t) => {
	t.given(...phaseOfJobs([job("A")]), finish(1), closePhase(1), requestAudit());
	t.either((session) => ({ ...judge("approved")(session), revision: 0 }), judge("approved"), judge("failed"));
});

transcript("the first checkpoint stays the plan's start, and none is recorded twice", (t) => {
	t.given(ONE_JOB).when(mark("t1"), mark("t1"), mark("t2"), ONLY_TALKS);
});

transcript("a program remembers when others last changed its files", (t) => {
	t.given(RUN_WITH_CHECKS).when(see("t1"));
	t.given(CHECKPOINT).when(see("t2"));
	t.given(settle("clock")).when(see("t3", true));
});

transcript("consent to a write holds for the run, and consent to a command does not", (t) => {
	t.given(RUN_WITH_CHECKS, PAUSE, resume({ redo: true })).either(
		beginEffect("allow-writes"),
		beginEffect("allow-bash"),
	);
});

transcript("a crash fails the step in progress", (t) => {
	t.given(RUN_WITH_CHECKS, step("A"), PAUSE, RESUME).when(CRASH);
});
