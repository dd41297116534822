import { requestAudit } from "../graph/inputs.ts";
import { add, audited, begin, block, blockPhase, closeGoal, closePhase, editPhase, editTask, finish } from "./graph.ts";
import { confirmed } from "./plans.ts";
import { transcript } from "./transcript.ts";

const TWO_PHASES = confirmed("phase", [[{}], [{}]]);
const ALL_CLOSED = [...TWO_PHASES, finish(1), closePhase(1), finish(2), closePhase(2)];
const open = (id) => editPhase(id, { status: "in_progress" });
const phases = ({ execution }) => execution.context.plan.phases.map(({ status }) => status);
const phaseOfLastTask = ({ execution }) => execution.context.plan.tasks.at(-1).phase;

transcript("a phase begins with its first task, and closes once its tasks are done", (t) => {
	t.given(...TWO_PHASES, editTask(1, { subject: "Other." })).note("after rewording a task", phases);
	t.when(begin(1), closePhase(1));
	t.given(finish(1)).when(closeGoal(), closePhase(1));
});

transcript("an update names a phase that exists, and cannot pause it", (t) => {
	t.given(...TWO_PHASES).either(open(3), open(undefined), editPhase(1, { status: "paused" }));
	t.stored({ type: "phase.updated", phase: 3, change: { status: "in_progress" } });
});

transcript("phases go in order, but later ones can be reworded", (t) => {
	t.given(...TWO_PHASES).either(begin(2), block(2), open(2), blockPhase(2), closePhase(2));
	t.either(editTask(2, { subject: "Other." }), editPhase(2, { subject: "Other" }));
	t.given(open(1)).note("the first is opened", phases);
});

transcript("a phase is not reworded to nothing, and repeating it is no edit", (t) => {
	t.given(...TWO_PHASES).either(editPhase(1, { subject: "", description: " " }));
	t.either(editPhase(1, { subject: "Phase 1", status: "pending" }));
});

transcript("a blocked phase has a reason, and holds up all work until it is taken up again", (t) => {
	t.given(...TWO_PHASES).either(editPhase(1, { status: "blocked" }), editPhase(1, { status: "blocked", reason: " " }));
	t.when(blockPhase(1)).either(begin(1), closePhase(1), begin(2));
	t.when(open(1));
});

transcript("a Phase Plan's phase can be reworded as it closes", (t) => {
	t.given(...TWO_PHASES, finish(1), editPhase(1, { status: "done", subject: "Other" })).note("phases", phases);
});

transcript("a new task joins the open phase, or the one that it names", (t) => {
	t.given(...confirmed("phase", [[{}], [{}], [{}]]), finish(1), closePhase(1)).either(add(4));
	t.aside()
		.given(add(4, {}, 3))
		.note("its phase", phaseOfLastTask);
	t.either(add(4, {}, 4), add(4, { blockedBy: [3] }), add(4, {}, 1));
});

transcript("a closed phase stays closed unless the goal is rejected", (t) => {
	t.given(...ALL_CLOSED).either(open(1), add(3));
	t.given(...audited(undefined, "approved")).either(open(1), add(3));
});

transcript("after a rejection a phase can be reopened, and must close again before the next audit", (t) => {
	t.given(...ALL_CLOSED, ...audited(undefined, "rejected"));
	t.either(editPhase(1, { subject: "Other" }), blockPhase(1));
	t.when(open(1), requestAudit());
});

transcript("a repair task reopens its phase, by default the last, unless it is malformed", (t) => {
	t.given(...ALL_CLOSED, ...audited(undefined, "rejected")).either(add(3, { blank: true }), add(3, {}, 3));
	t.aside()
		.given(add(3, {}, 1))
		.note("with a task for the first", phases);
	t.when(add(3), add(4));
});
