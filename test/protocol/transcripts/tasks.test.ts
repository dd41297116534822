import { proofs, task, taskPlan } from "../graph/inputs.ts";
import { PAUSE, skip } from "./controls.ts";
import { afterFailure } from "./facts.ts";
import { add, begin, block, closeGoal, closePhase, editPhase, editTask, finish } from "./graph.ts";
import { stage } from "./notes.ts";
import { confirmed } from "./plans.ts";
import { transcript } from "./transcript.ts";

const changed = (id, change) => ({ type: "task.updated", task: id, change });
const prove = (id, deliverableEvidence) => finish(id, { deliverableEvidence });

transcript("an update names a task that exists, and cannot pause it", (t) => {
	t.given(taskPlan([{}, {}])).either(begin(3), begin(undefined), editTask(1, { status: "paused" }));
	t.stored(changed(3, { status: "in_progress" }), changed(2, { status: "in_progress" }));
});

transcript("repeating what is already so is no edit", (t) => {
	t.given(taskPlan([{}, { blockedBy: [1] }]), begin(1));
	t.either(
		begin(1),
		editTask(1, { subject: "Do 1.", description: "It is needed." }),
		editTask(2, { addBlockedBy: [1], removeBlockedBy: [2] }),
		editTask(1, { status: "in_progress", evidence: "Half done." }),
	);
});

transcript("a task can be reworded, but not to nothing", (t) => {
	t.given(taskPlan()).either(editTask(1, { subject: "", description: " " }));
	t.when(editTask(1, { subject: "Other." }), editTask(1, { description: "Other.", reason: "Unasked." }));
});

transcript("done needs evidence, and evidence is kept only with done", (t) => {
	t.given(taskPlan()).either(finish(1, { evidence: undefined }), finish(1, { evidence: " " }));
	t.either(editTask(1, { evidence: "Ran it." }), editTask(1, { deliverableEvidence: proofs(["a"]) }));
	t.stored(changed(1, { status: "done" }));
});

transcript("a finished task is synced to disk, and its checkpoint is where the next one begins", (t) => {
	t.given(taskPlan([{}, {}])).when({ ...finish(1), tree: "tree1" }, begin(2));
});

transcript("done and skipped are final", (t) => {
	t.given(taskPlan([{}, {}]), finish(1), PAUSE, skip(2));
	t.either(begin(1), finish(1), editTask(2, { subject: "Other." }));
});

transcript("a blocked task has a reason, and is taken up again before it is done", (t) => {
	t.given(taskPlan()).either(editTask(1, { status: "blocked" }), editTask(1, { status: "blocked", reason: " " }));
	t.when(block(1), finish(1), begin(1));
});

transcript("a task waits for its dependencies, but can be blocked meanwhile", (t) => {
	t.given(taskPlan([{}, {}, {}, { blockedBy: [1, 2, 3] }]), finish(2)).either(begin(4), finish(4), block(4));
	t.given(begin(1)).when(editTask(1, { addBlockedBy: [3] }));
});

transcript("dependencies are added and removed, and never form a cycle", (t) => {
	t.given(taskPlan([{}, { blockedBy: [1] }, { blockedBy: [2] }]));
	t.either(...[[1], [3], [4]].map((addBlockedBy) => editTask(1, { addBlockedBy })));
	t.either(editTask(3, { addBlockedBy: [1] }), editTask(2, { removeBlockedBy: [1] }));
});

transcript("each deliverable needs exactly one piece of evidence", (t) => {
	t.given(taskPlan([{ targets: ["one ", "two"] }, {}]));
	t.either(finish(1), prove(2, proofs(["one"])), prove(2, []));
	for (const targets of [["one"], ["one", "one"], ["one", "two", "three"]]) t.either(prove(1, proofs(targets)));
	t.either(prove(1, [...proofs(["one"]), { target: "two", evidence: " " }]), prove(1, proofs([" two", "one"])));
});

transcript("a claim is refused after a failed call in its batch, and any other edit is not", (t) => {
	t.given(taskPlan()).when(afterFailure(finish(1)));
	t.given(afterFailure(begin(1)), finish(1)).when(afterFailure(closeGoal()));
});

transcript("only a claim waits for checks", (t) => {
	t.given(...confirmed("phase", [[{}]], { protect: ["test/**"] }));
	t.aside().given(begin(1)).note("after beginning a task", stage);
	t.aside().given(add(2)).note("after adding a task", stage);
	t.aside()
		.given(editPhase(1, { subject: "Other" }))
		.note("after rewording a phase", stage);
	t.aside().given(PAUSE, skip(1), closePhase(1)).note("after closing a phase", stage);
	t.when(finish(1));
});

transcript("a new task takes the next number, and must be well formed", (t) => {
	t.given(taskPlan()).either(add(2, { blank: true }), add(2, { blockedBy: [2] }), add(2, { blockedBy: [1] }));
	t.stored({ type: "task.added", task: task(2, { blockedBy: [3] }) });
});
