import { failure } from "../inputs.ts";

export const CLAIM = { summary: "It is built.", verification: "The tests pass." };
export const RESUME = { type: "resume", grants: [] };
export const COMPACTION = [{ type: "escape" }, { type: "pause", pause: { reason: "interrupted", detail: "" } }, RESUME];

const CRITERIA = ["It works.", "It looks right."].map((criterion) => ({ criterion, evidence: "Try it." }));
const FINDINGS = {
	approved: [true, true],
	rejected: [true, false],
	mixed: [null, false],
	unsure: [true, null],
	empty: [],
};

export const planOf = (session) => session.state.execution.context.plan;
export const attemptOf = (session) => session.state.execution.context.attempt;

export function task(name, { blockedBy = [], targets = [], blank = false } = {}) {
	const deliverables = targets.map((target) => ({ target, description: "It exists." }));
	return { subject: `Do ${name}.`, description: blank ? " " : "It is needed.", blockedBy, deliverables };
}

export function taskPlan(shapes = [{}], objective = "Tidy up") {
	const tasks = shapes.map((shape, at) => task(at + 1, shape));
	return { type: "startTaskPlan", objective, description: "Why.", tasks };
}

export function startGoal(inTurn = false) {
	const request = { request: "Build", goal: { inTurn }, hidesEarlierTalk: false, run: false, grants: [] };
	return { type: "startPlanning", request };
}

/** `shapes` holds a list of tasks for each phase. */
export function propose(kind, shapes = [[{}]], { lacksCriteria = false } = {}) {
	const acceptanceCriteria = lacksCriteria ? [] : CRITERIA;
	const contract = { verification: "Test.", acceptanceCriteria, userReviewItems: [], nonGoals: [], guardrails: [] };
	const phases = shapes.map((_, at) => ({
		subject: `Phase ${at + 1}`,
		description: "A stage.",
		acceptanceCriteria: kind === "goal" ? CRITERIA : [],
	}));
	const tasks = shapes
		.flatMap((own, at) => own.map((shape) => ({ shape, phase: at + 1 })))
		.map(({ shape, phase }, at) => ({ ...task(at + 1, shape), phase }));
	const proposal = { kind, objective: "Build the thing", description: "Why.", contract, phases, tasks };
	return { type: "proposeGoal", proposal };
}

export function failReview({ state }, kind) {
	return { type: "failReview", planning: state.planning.context.id, failure: failure(kind) };
}

export function review(session, decision, userReviewItems = []) {
	const planning = session.state.planning.context.id;
	return { type: "reviewProposal", planning, review: { decision, reason: "Because.", userReviewItems } };
}

export const confirm = (tree) => ({ type: "confirmGoal", checksShown: true, tree });

export const update = (fields, fingerprint) => ({ type: "updatePlan", update: fields, fingerprint });

export const proofs = (targets) => targets.map((target) => ({ target, evidence: "Seen." }));

export function finishTask({ id, deliverables = [] }) {
	const deliverableEvidence = proofs(deliverables.map(({ target }) => target));
	return update({ target: "task", id, status: "done", evidence: "Ran it.", deliverableEvidence });
}

export function requestAudit(phase, exactFingerprint) {
	return { type: "requestAudit", audit: phase ? { phase } : { claim: CLAIM }, exactFingerprint };
}

export function verdict(session, outcome, fingerprint) {
	const about = { attempt: attemptOf(session), revision: planOf(session).revision };
	if (outcome === "failed") return { type: "failAudit", ...about, detail: "No model answered." };
	const findings = FINDINGS[outcome].map((met, at) => ({ id: at + 1, met, evidence: "APPROVED, it says." }));
	return { type: "reportAudit", ...about, report: { fingerprint, findings, model: "auditor" } };
}

export const endRun = (session, run) => ({ type: "endRun", attempt: attemptOf(session), run });
