import { finishTask, requestAudit } from "../graph/inputs.ts";
import { accept, CANCEL, PAUSE, RETRY, skip } from "./controls.ts";
import { OTHER_FILES } from "./facts.ts";
import { closeGoal, closePhase, finish, judge } from "./graph.ts";
import { delivering, job, jobs, phaseOfJobs, RUN_WITH_CHECKS } from "./plans.ts";
import { answerOn, COUNT, COUNTED, passed, step } from "./programs.ts";
import { FAILS, FAILS_AT_LAST, found, foundAtLast, PASSES } from "./rounds.ts";
import { transcript } from "./transcript.ts";

const statuses = ({ execution }) => execution.context.plan.tasks.map(({ status }) => status);
const accepted = ({ execution }) => execution.context.plan.tasks.filter((task) => task.isAccepted).map(({ id }) => id);

transcript("a plan closes on the files as they stand after its checks", (t) => {
	t.given(jobs(job("A", "unit")), finish(1), PASSES, closeGoal("f1"));
	t.when(found({}, { files: OTHER_FILES }));
});

transcript(
	"an audit starts once its checks pass, and checks that change the approved files keep the plan open",
	(t) => {
		t.given(...phaseOfJobs([job("A", "unit")]), finish(1), PASSES, closePhase(1), requestAudit());
		t.when(found({}));
		t.given(judge("approved"), closeGoal("f1"));
		t.when(found({}, { files: OTHER_FILES }));
	},
);

transcript("accepting a failed closing marks only the tasks at fault", (t) => {
	const tasks = [job("A", "lint", "unit"), job("B", "lint"), delivering("a.md"), delivering("b.md")];
	tasks[2].deliverables.push(...tasks[3].deliverables);
	t.given(jobs(...tasks));
	for (const [at, task] of tasks.entries()) t.given(finishTask({ ...task, id: at + 1 }), found({}));
	t.given(closeGoal("f1"), foundAtLast({ lint: "pass", unit: "fail" }, { missing: ["a.md"] }));
	t.aside().given(accept(OTHER_FILES)).note("accepted", accepted);
	t.when(accept());
});

transcript("a program ends once its checks pass again, and no turn is there to end meanwhile", (t) => {
	t.given(RUN_WITH_CHECKS, ...passed("A"), answerOn());
	t.either(PASSES, PAUSE, CANCEL);
});

transcript("a program's failed closing pauses at once, and retry hands back the last step at fault", (t) => {
	t.given(RUN_WITH_CHECKS, ...passed("A"), ...passed("B"), ...passed("C"), ...passed("D", "lint"));
	t.given(answerOn()).when(found({ unit: "fail", lint: "pass" }));
	t.either(accept()).when(RETRY);
	t.given(PAUSE).either(RETRY);
});

transcript("a step that was handed back can be skipped, since the program has its outputs", (t) => {
	t.given(RUN_WITH_CHECKS, step("A", { checks: ["unit"], outputs: COUNT }), COUNTED, PASSES);
	t.given(answerOn(), FAILS, RETRY, PAUSE, skip(1)).note("statuses", statuses);
});

transcript("retry hands nothing back when the closing checks were only interrupted", (t) => {
	t.given(RUN_WITH_CHECKS, ...passed("A"), answerOn(), PAUSE).when(RETRY);
});

transcript("in a plan that the model leads, retry leaves the repair to the model", (t) => {
	t.given(jobs(job("A", "unit")), finish(1), PASSES, closeGoal("f1"), FAILS_AT_LAST).when(RETRY);
});

transcript("a failure at closing is not held against the audit that follows", (t) => {
	t.given(...phaseOfJobs([job("A", "unit")]), finish(1), PASSES, closePhase(1), requestAudit(), PASSES);
	t.given(judge("approved"), closeGoal("f1"), FAILS).when(requestAudit());
});
