import { CLAIM, requestAudit, startGoal, taskPlan } from "../graph/inputs.ts";
import { startProgram } from "../inputs.ts";
import { CANCEL, ESCAPE, PAUSE, pause } from "./controls.ts";
import { add, begin, closeGoal, editGoal, editPhase, editTask, finish } from "./graph.ts";
import { confirmed } from "./plans.ts";
import { transcript } from "./transcript.ts";
import { failTurn } from "./turns.ts";

const AGAIN = taskPlan([{}], "Start over");
const stateAndObjective = ({ execution }) => [execution.value, execution.context.plan.objective];

transcript("a Task Plan starts, is worked through, and closes with the model's summary", (t) => {
	t.when(taskPlan(), begin(1), finish(1), closeGoal());
});

transcript("a malformed Task Plan is refused with all its problems", (t) => {
	t.either({ ...taskPlan([{ blank: true }], " "), description: "" }, taskPlan([]));
});

transcript("the plan tools need an open plan that the model leads", (t) => {
	t.when(begin(1));
	t.aside().given(taskPlan(), CANCEL).when(add(2));
	t.aside().given(startGoal()).when(begin(1));
	t.given(startProgram([{ kind: "step" }])).when(begin(1));
});

transcript("task_plan replaces none of the user's plans", (t) => {
	t.aside().given(startGoal()).when(AGAIN);
	t.given(...confirmed("phase")).either(AGAIN);
	t.given(pause("no_progress")).when(AGAIN);
});

transcript("replacing a running Task Plan keeps its attempt, and replacing a silent one begins another", (t) => {
	t.given(taskPlan()).either(AGAIN);
	t.given(ESCAPE).when(AGAIN);
});

transcript("a Task Plan can be replaced in a pause that no one chose, and in no other", (t) => {
	t.given(taskPlan());
	for (const reason of ["no_progress", "interrupted", "model_error", "checks"])
		t.aside().given(pause(reason), AGAIN).note(reason, stateAndObjective);
	for (const reason of ["user", "blocked", "budget"]) t.aside().given(pause(reason)).when(AGAIN);
});

transcript("a paused plan is read-only", (t) => {
	t.given(taskPlan(), finish(1), pause("budget", { detail: "It has spent $5." })).either(add(2), closeGoal());
});

transcript("a Task Plan that paused for lack of progress may still be closed, and only that", (t) => {
	t.given(taskPlan([{}, {}]), finish(1));
	t.aside()
		.given(pause("no_progress"))
		.either(finish(2), closeGoal(), editGoal({ status: "paused", reason: "Why?" }));
	t.given(finish(2), pause("no_progress")).either(add(3), closeGoal());
});

transcript("the user's own plan cannot be closed from that pause", (t) => {
	t.given(...confirmed("phase"), pause("no_progress")).when(closeGoal());
});

transcript("an edit wakes a Task Plan that is silent or waiting, and a repeat or a refusal does not", (t) => {
	t.given(taskPlan()).aside().given(failTurn("busy")).when(begin(1));
	t.given(ESCAPE).either(editTask(1, { status: "pending" }), begin(2), begin(1));
});

transcript("closing needs finished tasks, a summary and a verification", (t) => {
	t.given(taskPlan([{}, {}, {}]), finish(2)).when(closeGoal());
	t.given(finish(1), finish(3));
	t.either(editGoal({ status: "done", summary: "Built." }), editGoal({ status: "done", verification: "Ran." }));
	t.stored({ type: "plan.completed", claim: { ...CLAIM, summary: " " } }, { type: "plan.completed", claim: CLAIM });
});

transcript("closing records the tests that were changed, if any were", (t) => {
	t.given(taskPlan(), finish(1));
	t.either({ ...closeGoal(), changedTests: ["a.test.ts"] }, { ...closeGoal(), changedTests: [] });
});

transcript("the model pauses the goal with a reason, and ends its own turn", (t) => {
	t.given(taskPlan()).either(editGoal({ status: "paused" }), editGoal({ status: "paused", reason: " " }));
	t.either(
		editGoal({ status: "paused", reason: " Which port? " }),
		editGoal({ status: "blocked", reason: "No key." }),
	);
});

transcript("the user's pause or cancel stops the model's turn", (t) => {
	t.given(taskPlan()).either(PAUSE, CANCEL);
});

transcript("the goal is not reworded by an update", (t) => {
	t.aside()
		.given(taskPlan())
		.when(editGoal({ subject: "Other" }));
	t.given(...confirmed("phase")).when(editGoal({ status: "in_progress" }));
});

transcript("a Task Plan has no phases and no audits, and ignores the phase given for a new task", (t) => {
	t.given(taskPlan(), finish(1)).either(editPhase(1, { status: "done" }), requestAudit(), add(2, {}, 3));
});
