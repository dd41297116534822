// The model's moves in a task graph, and the auditor's answers.

import { CLAIM, requestAudit, task, update, verdict } from "../graph/inputs.ts";
import { FILES } from "./facts.ts";

export const add = (name, shape, phaseId) => ({ type: "addTask", task: task(name, shape), phaseId });
export const editTask = (id, fields) => update({ target: "task", id, ...fields });
export const begin = (id) => editTask(id, { status: "in_progress" });
export const block = (id) => editTask(id, { status: "blocked", reason: "No key." });
export const finish = (id, fields) => editTask(id, { status: "done", evidence: "Ran it.", ...fields });

export const editPhase = (id, fields, fingerprint) => update({ target: "phase", id, ...fields }, fingerprint);
export const blockPhase = (id) => editPhase(id, { status: "blocked", reason: "No key." });
export const closePhase = (id, fingerprint) => editPhase(id, { status: "done" }, fingerprint);

export const editGoal = (fields, fingerprint) => update({ target: "goal", ...fields }, fingerprint);
export const closeGoal = (fingerprint) => editGoal({ status: "done", ...CLAIM }, fingerprint);

export function judge(outcome, fingerprint = FILES.fingerprint) {
	return (session) => verdict(session, outcome, fingerprint);
}

/** The inputs of a whole audit: of a phase, or else of the goal. */
export const audited = (phase, outcome, fingerprint) => [requestAudit(phase), judge(outcome, fingerprint)];
