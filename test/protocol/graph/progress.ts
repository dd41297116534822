import assert from "node:assert/strict";
import { nextMove } from "../../../machines/graph.ts";
import { isOpen } from "../../../machines/state.ts";
import * as inputs from "./inputs.ts";

const MAX_INPUTS_TO_FINISH = 150;

function followNextMove(plan, fingerprint) {
	const { kind, task, tasks, phase } = nextMove(plan, fingerprint);
	if (kind === "work") return inputs.finishTask(task);
	if (kind === "unblock") {
		const isReady = ({ blockedBy }) =>
			blockedBy.every((id) => ["done", "skipped"].includes(plan.tasks[id - 1].status));
		return inputs.update({ target: "task", id: tasks.find(isReady).id, status: "in_progress" });
	}
	if (kind === "unblockPhase") return inputs.update({ target: "phase", id: phase.id, status: "in_progress" });
	if (kind === "audit") return inputs.requestAudit(phase?.id, fingerprint);
	if (kind === "repair") return { type: "addTask", task: inputs.task("the repair"), phaseId: phase?.id };
	const what = phase ? { target: "phase", id: phase.id } : { target: "goal", ...inputs.CLAIM };
	return inputs.update({ ...what, status: "done" }, fingerprint);
}

/** What a willing user, model, reviewer and auditor do next for the open plan. */
export function helpfulInput(session, { fingerprint = "files", tree = "tree", kind = "goal", shapes = [[{}]] } = {}) {
	const { planning, execution } = session.state;
	if (planning.matches("drafting")) return inputs.propose(planning.context.wantedKind ?? kind, shapes);
	if (planning.matches("reviewing")) return inputs.review(session, "approve");
	if (planning.matches("confirming")) return inputs.confirm(tree);
	if (planning.matches("waiting")) return { type: "retryPlanning" };
	if (execution.matches({ active: "choosing" })) return followNextMove(execution.context.plan, fingerprint);
	if (execution.matches({ active: "auditing" })) return inputs.verdict(session, "approved", fingerprint);
	if (execution.matches({ active: "waiting" })) return { type: "retryProvider", attempt: inputs.attemptOf(session) };
	return inputs.RESUME;
}

/** Carries the open plan to its end, with no more faults. */
export function finish(session, fingerprint) {
	for (let sent = 0; isOpen(session.state); sent++) {
		assert(sent < MAX_INPUTS_TO_FINISH, "The plan does not finish");
		session.given(helpfulInput(session, { fingerprint }));
	}
	assert.equal(session.status.state, "done");
}
