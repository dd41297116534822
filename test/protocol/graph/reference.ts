// The life of a Task, Phase or Goal Plan, with none of the product's code. Each rule changes the model and returns the
// work that the input must cause, or REFUSED.

import { REFUSED } from "../reference.ts";
import * as plans from "./reference-plan.ts";

const PLANNING = ["drafting", "reviewing", "draftWaiting", "asking", "confirming", "draftPaused"];
const RUNNING = ["choosing", "auditing", "waiting"];
const IN_TURN = ["drafting", "reviewing", "choosing", "auditing"];
const FULL_ALLOWANCE = {
	idleRuns: 0,
	barrenRuns: 0,
	rejections: 0,
	goalRejections: 0,
	oddErrors: 0,
	progressed: false,
	owesAnswer: false,
};

export const isPlanning = ({ phase }) => PLANNING.includes(phase);
export const isUnderWay = ({ phase }) => [...RUNNING, "silent", "paused"].includes(phase);
export const isUnfinished = (model) => isPlanning(model) || isUnderWay(model);
export const isBusy = ({ phase }) => [...IN_TURN, "waiting", "draftWaiting"].includes(phase);
const holdsTaskPlan = (model) => isUnderWay(model) && model.plan.kind === "task";

export const REFERENCE = {
	start: { phase: "idle" },
	predict(before, input, facts) {
		const isStale = "attempt" in input && (!RUNNING.includes(before.phase) || input.attempt !== before.attempt);
		const model = structuredClone(before);
		const work = isStale ? REFUSED : RULES[input.type](model, input, facts);
		return { model: work === REFUSED ? before : model, work };
	},
	interrupted(before) {
		const model = { ...before };
		if (isBusy(model)) pause(model, "interrupted");
		return model;
	},
};

export function expectedStatus(model) {
	const { phase, pauseReason, plan, draft, answer } = model;
	const state = pauseReason ? "paused" : isPlanning(model) ? "planning" : isUnderWay(model) ? "running" : phase;
	const kind = (plan ?? draft?.proposal)?.kind;
	return {
		state,
		...(state !== "idle" && kind && { kind }),
		...(pauseReason && { pauseReason }),
		tasks: (plan?.tasks ?? []).map(({ id, subject, status }) => ({ id, subject, status, verified: false })),
		answer: state === "done" ? answer : "",
		outputs: [],
	};
}

function enter(model, phase, ...work) {
	Object.assign(model, { phase, pauseReason: undefined, breaker: undefined });
	return work;
}

function pause(model, pauseReason, breaker) {
	Object.assign(model, { phase: isPlanning(model) ? "draftPaused" : "paused", pauseReason, breaker });
	return [];
}

const stopTurn = ({ phase }) => (IN_TURN.includes(phase) ? ["abortTurn"] : []);
const only = (phase, rule) => (model, input, facts) => (model.phase === phase ? rule(model, input, facts) : REFUSED);

function goOn(model, { freshId }, ...work) {
	const keepsCounting = model.pauseReason === "interrupted";
	Object.assign(model, keepsCounting ? { oddErrors: 0, owesAnswer: false } : FULL_ALLOWANCE, { attempt: freshId });
	return enter(model, "choosing", ...work);
}

/** The model may use its plan while it is running, and so takes up one that was silent or waiting. */
function byModel(model, facts, act) {
	if (!isUnderWay(model) || model.phase === "paused") return REFUSED;
	const then = act(model.plan);
	if (then === plans.UNCHANGED) return [];
	if (!then || model.phase === "auditing") return REFUSED;
	if (model.phase !== "choosing") goOn(model, facts);
	return then();
}

function edit(model, facts, change) {
	return byModel(model, facts, (plan) => {
		const outcome = change(plan);
		if (outcome !== plans.CHANGED) return outcome !== plans.ILLEGAL && outcome;
		return () => {
			Object.assign(model, { progressed: model.progressed || !model.plan.churned, oddErrors: 0 });
			return [];
		};
	});
}

function updateGoal(model, { update: { status, reason, summary, verification }, fingerprint }, facts) {
	if (status === "done" && holdsTaskPlan(model) && model.pauseReason === "no_progress") enter(model, "silent");
	return byModel(model, facts, (plan) => {
		if (status === "paused" || status === "blocked") return reason?.trim() && (() => pause(model, "blocked"));
		const closes = status === "done" && summary?.trim() && verification?.trim();
		model.answer = summary;
		return closes && plans.mayClose(plan, plan, fingerprint) && (() => enter(model, "done"));
	});
}

const streakOf = ({ plan }) => (plans.auditScope(plan) === plan ? "goalRejections" : "rejections");

function judge(model, revision, result, fingerprint) {
	if (model.phase !== "auditing" || revision !== model.plan.edits) return REFUSED;
	const scope = plans.auditScope(model.plan);
	const approvals = plans.record(scope, result, fingerprint);
	const streak = streakOf(model);
	model.progressed = true;
	if (result === "error") return pause(model, "audit");
	model[streak] = result === "rejected" ? model[streak] + 1 : 0;
	if (approvals > 3) return pause(model, "no_progress");
	return model[streak] >= 3 ? pause(model, "audit", "rejections") : enter(model, "choosing");
}

/** The phase or goal that only a verdict keeps open, in a paused plan. */
function heldScope({ phase, plan }) {
	const scope = phase === "paused" ? plans.auditScope(plan) : undefined;
	return scope?.verdict && scope.verdict.result !== "approved" && plans.isClaimed(plan, scope) ? scope : undefined;
}

/** The review may hand criteria over to the user. */
function reviewed(proposal, userReviewItems) {
	const kept = proposal.contract.acceptanceCriteria.filter(({ criterion }) => !userReviewItems.includes(criterion));
	return { ...proposal, contract: { ...proposal.contract, acceptanceCriteria: kept, userReviewItems } };
}

const RULES = {
	startPlanning(model, _, { freshId }) {
		if (isUnfinished(model) && !holdsTaskPlan(model)) return REFUSED;
		const notice = holdsTaskPlan(model) ? ["announceDropped"] : [];
		Object.assign(model, { plan: undefined, oddErrors: 0, draft: { id: freshId, reminders: 0, failedReviews: 0 } });
		return enter(model, "drafting", ...notice, "promptPlanner");
	},
	proposeGoal: only("drafting", (model, { proposal }) => {
		const { wantedKind = proposal.kind } = model.draft;
		model.draft.underReview = proposal;
		return wantedKind === proposal.kind && plans.isSoundProposal(proposal) ? enter(model, "reviewing") : REFUSED;
	}),
	reviewProposal: only("reviewing", (model, { planning, review: { decision, userReviewItems } }) => {
		const { draft } = model;
		if (planning !== draft.id) return REFUSED;
		if (decision === "approve") {
			draft.proposal = reviewed(draft.underReview, userReviewItems);
			return enter(model, "confirming", "askApproval");
		}
		if (++draft.failedReviews < 5) return enter(model, "drafting");
		return pause(model, decision === "error" ? "model_error" : "no_progress", "reviews");
	}),
	reviseDraft: only("confirming", (model, { kind }) => {
		Object.assign(model.draft, { wantedKind: kind, reminders: 0, failedReviews: 0 });
		return enter(model, "drafting", "promptPlanner");
	}),
	confirmGoal: only("confirming", (model, { tree }, facts) => {
		Object.assign(model, { plan: plans.newPlan(model.draft.proposal), trees: [tree], guidance: [] });
		return goOn(model, facts, "promptPlan");
	}),
	endReply(model, { asksQuestion }) {
		if (model.phase !== "drafting") return [];
		if (asksQuestion) return enter(model, "asking");
		if (model.draft.reminders++ < 2) return ["remindPlanner"];
		return model.draft.proposal ? enter(model, "confirming", "askApproval") : enter(model, "failed");
	},

	startTaskPlan(model, input, facts) {
		const isReplaceable = [undefined, "no_progress", "interrupted", "model_error"].includes(model.pauseReason);
		if (!plans.isSound(input.tasks)) return REFUSED;
		if (isUnfinished(model)) {
			if (!holdsTaskPlan(model) || !isReplaceable) return REFUSED;
			if (!isBusy(model)) model.attempt = facts.freshId;
			model.plan = plans.replacePlan(model.plan, input);
			return enter(model, "choosing", "announceDropped", "markWorkspace");
		}
		goOn(model, facts);
		Object.assign(model, { plan: plans.newPlan(input), trees: [], guidance: [], progressed: true });
		return ["markWorkspace"];
	},
	addTask: (model, { task, phaseId }, facts) => edit(model, facts, (plan) => plans.addTask(plan, task, phaseId)),
	updatePlan(model, input, facts) {
		const { update, fingerprint, failedSibling } = input;
		const isClaim = update.status === "done";
		if (isClaim && failedSibling) return REFUSED;
		if (update.target === "goal") return updateGoal(model, input, facts);
		if (update.target === "phase") return edit(model, facts, (plan) => plans.updatePhase(plan, update, fingerprint));
		return edit(model, facts, (plan) => plans.updateTask(plan, update));
	},
	requestAudit: (model, { audit, exactFingerprint, failedSibling }, facts) =>
		byModel(model, facts, (plan) => {
			const scope = audit.phase ? plan.phases[audit.phase - 1] : plan;
			if (!scope || !plans.isAudited(plan, scope) || !plans.isClaimed(plan, scope)) return false;
			if (plans.hasVerdict(scope, exactFingerprint)) return plans.UNCHANGED;
			return !failedSibling && (() => enter(model, "auditing"));
		}),
	reportAudit(model, { revision, report: { findings, fingerprint } }) {
		const answers = new Set(findings.map(({ met }) => met));
		const result = answers.has(false) ? "rejected" : answers.has(null) || answers.size === 0 ? "error" : "approved";
		return judge(model, revision, result, fingerprint);
	},
	failAudit: (model, { revision }) => judge(model, revision, "error"),

	markWorkspace(model, { tree }) {
		model.trees.push(tree);
		return [];
	},
	endRun: only("choosing", (model, { run: { usedTools, tree, wrote } }) => {
		if (model.owesAnswer) {
			model.owesAnswer = false;
			return ["continuePlan"];
		}
		const progressed = model.progressed || wrote || (tree && !model.trees.includes(tree));
		model.idleRuns = usedTools ? 0 : model.idleRuns + 1;
		model.barrenRuns = progressed ? 0 : model.barrenRuns + 1;
		Object.assign(model, { progressed: false, oddErrors: 0, trees: [...model.trees, tree] });
		if (model.idleRuns >= 3) return pause(model, "no_progress", "idleRuns");
		return model.barrenRuns >= 8 ? pause(model, "no_progress", "barrenRuns") : ["continuePlan"];
	}),
	failTurn(model, { failure: { kind, afterSuccess } }) {
		if (!IN_TURN.includes(model.phase)) return [];
		model.oddErrors = kind === "other" ? (afterSuccess ? 0 : model.oddErrors) + 1 : 0;
		if (kind === "credentials") return pause(model, "model_error");
		if (model.oddErrors >= 5) return pause(model, "model_error", "oddErrors");
		return enter(model, isPlanning(model) ? "draftWaiting" : "waiting", "waitOutOutage");
	},
	retryProvider: only("waiting", (model) => enter(model, "choosing", "promptPlan")),
	retryPlanning: only("draftWaiting", (model) => enter(model, "drafting", "promptPlanner")),
	hearUser(model, { text }, facts) {
		if (model.phase === "asking") return enter(model, "drafting");
		const { pauseReason } = model;
		if (pauseReason === "blocked" || (pauseReason === "model_error" && holdsTaskPlan(model))) goOn(model, facts);
		if (RUNNING.includes(model.phase)) model.guidance.push(text);
		if (model.phase === "choosing") model.owesAnswer = true;
		return [];
	},

	escape(model) {
		if (isPlanning(model)) return RULES.pause(model, { pause: { reason: "user" } });
		if (!isBusy(model)) return REFUSED;
		return holdsTaskPlan(model) ? enter(model, "silent") : pause(model, "user");
	},
	pause(model, { pause: { reason } }) {
		const correctsAbort = [model.pauseReason, reason].toSorted().join() === "interrupted,user";
		if (!isBusy(model) && !["asking", "silent"].includes(model.phase) && !correctsAbort) return REFUSED;
		return [...stopTurn(model), ...pause(model, reason)];
	},
	resume(model, _, facts) {
		if (!isUnfinished(model) || isBusy(model)) return REFUSED;
		if (!isPlanning(model)) return goOn(model, facts, "promptPlan");
		model.oddErrors = 0;
		model.draft.failedReviews = 0;
		return model.phase === "confirming" ? ["askApproval"] : enter(model, "drafting", "promptPlanner");
	},
	retry(model, input, facts) {
		if (isPlanning(model)) return REFUSED;
		const scope = heldScope(model);
		// The work stays unapproved, and may be repaired or audited again as it is.
		if (scope) scope.verdict.isVoid = true;
		return RULES.resume(model, input, facts);
	},
	accept(model, { files: { fingerprint } }, facts) {
		const scope = heldScope(model);
		if (!scope) return REFUSED;
		plans.record(scope, "approved", fingerprint);
		Object.assign(model, { [streakOf(model)]: 0, progressed: true });
		return goOn(model, facts, "promptPlan");
	},
	cancel(model) {
		if (!isUnfinished(model)) return REFUSED;
		for (const task of model.plan?.tasks ?? []) if (task.status === "in_progress") task.status = "pending";
		return [...stopTurn(model), ...enter(model, isPlanning(model) ? "idle" : "cancelled")];
	},
};
