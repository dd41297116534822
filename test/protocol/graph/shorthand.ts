import { failure } from "../inputs.ts";
import { CLAIM, confirm, endRun, propose, requestAudit, review, startGoal, task, update, verdict } from "./inputs.ts";

export const CANCEL = { type: "cancel" };
export const ESCAPE = { type: "escape" };
export const OUTAGE = { type: "failTurn", failure: failure("busy") };
export const pause = (reason, detail = "") => ({ type: "pause", pause: { reason, detail } });

export const add = (name, shape, phaseId) => ({ type: "addTask", task: task(name, shape), phaseId });
export const editTask = (id, fields) => update({ target: "task", id, ...fields });
export const begin = (id) => editTask(id, { status: "in_progress" });
export const block = (id) => editTask(id, { status: "blocked", reason: "No key." });
export const finish = (id, fields) => editTask(id, { status: "done", evidence: "Ran it.", ...fields });

export const editPhase = (id, fields, files) => update({ target: "phase", id, ...fields }, files);
export const blockPhase = (id) => editPhase(id, { status: "blocked", reason: "No key." });
export const closePhase = (id, files) => editPhase(id, { status: "done" }, files);

export const editGoal = (fields, files) => update({ target: "goal", ...fields }, files);
export const closeGoal = (files) => editGoal({ status: "done", ...CLAIM }, files);

/** The inputs that start a Phase or Goal Plan. */
export function confirmed(kind, shapes, terms) {
	const { proposal, ...input } = propose(kind, shapes);
	const proposed = { ...input, proposal: { ...proposal, contract: { ...proposal.contract, ...terms } } };
	return [startGoal(), proposed, (session) => review(session, "approve"), confirm()];
}

export const judge =
	(outcome, files = "files") =>
	(session) =>
		verdict(session, outcome, files);

/** The inputs of a whole audit: of a phase, or else of the goal. */
export const audited = (phase, outcome, files) => [requestAudit(phase), judge(outcome, files)];

export const run = (activity) => (session) => endRun(session, activity);
