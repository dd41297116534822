// The protocol once more, as plain data and with none of the product's code. Each rule changes the model and returns
// the work that the input must cause, or REFUSED.

export const REFUSED = "refused";

const PLANNING = ["drafting", "draftWaiting", "asking", "confirming", "draftPaused"];
const RUNNING = ["evaluating", "working", "waiting"];
const OPEN = [...PLANNING, ...RUNNING, "paused", "stuck"];
const NEW_TURN = { reminded: false, owesAnswer: false, emptyReplies: 0 };

export const NEW_MODEL = { phase: "idle", grants: [] };

export const isRunning = ({ phase }) => RUNNING.includes(phase);
export const isPlanning = ({ phase }) => PLANNING.includes(phase);
export const isUnfinished = ({ phase }) => OPEN.includes(phase);
export const isBusy = (model) => isRunning(model) || ["drafting", "draftWaiting"].includes(model.phase);

export function predict(before, input, facts) {
	const isStale = "attempt" in input && (!isRunning(before) || input.attempt !== before.run.attempt);
	const model = structuredClone(before);
	const work = isStale ? REFUSED : RULES[input.type](model, input, facts);
	return { model: work === REFUSED ? before : model, work };
}

/** The process is gone. */
export function interrupted(model) {
	if (!isBusy(model)) return model;
	return { ...model, phase: isPlanning(model) ? "draftPaused" : "paused", pauseReason: "interrupted" };
}

export function expectedStatus(model) {
	const { phase, pauseReason, run } = model;
	const state = pauseReason ? "paused" : isPlanning(model) ? "planning" : isRunning(model) ? "running" : phase;
	return {
		state,
		...(state !== "idle" && { kind: "program" }),
		...(pauseReason && { pauseReason }),
		tasks: (run?.tasks ?? []).map(({ subject, status }, at) => ({ id: at + 1, subject, status, verified: false })),
		answer: run?.answer ?? "",
		outputs: run?.outputs ?? [],
	};
}

function enter(model, phase, ...work) {
	Object.assign(model, { phase, pauseReason: undefined, askedFor: undefined });
	return work;
}

function pause(model, pauseReason, askedFor) {
	Object.assign(model, { phase: isPlanning(model) ? "draftPaused" : "paused", pauseReason, askedFor });
	return [];
}

function stopTurn({ phase }) {
	return phase === "working" || phase === "drafting" ? ["abortTurn"] : [];
}

function begin(model, { grants, program }, { freshId }) {
	const approved = program.approvedTools && Object.fromEntries(program.approvedTools.map((t) => [t.name, t.schema]));
	const progress = { tasks: [], results: [], outputs: [], guidance: [], turn: { ...NEW_TURN }, oddErrors: 0 };
	model.run = { attempt: freshId, isPlan: program.path.startsWith("plans/"), approved, ...progress };
	model.grants = grants;
	return enter(model, "evaluating", "evaluate");
}

function settle(model, kind, ok) {
	const { run } = model;
	run.results.push({ kind, ok, linesBefore: run.outputs.length });
	Object.assign(run, { turn: { ...NEW_TURN }, oddErrors: 0 });
	return enter(model, "evaluating", "evaluate");
}

function endStep(model, status) {
	Object.assign(model.run.tasks.at(-1), { status, wasBlocked: status === "blocked" });
	return settle(model, "step", status !== "blocked");
}

/** A new attempt. From a failure, it forgets the failed effect and what was printed after it. */
function goOn(model, { freshId }) {
	const { run } = model;
	if (model.phase === "stuck") {
		const failed = run.results.pop();
		run.outputs.length = failed.linesBefore;
		if (failed.kind === "step") run.tasks.at(-1).status = "pending";
	}
	Object.assign(run, { attempt: freshId, turn: { ...NEW_TURN }, oddErrors: 0 });
	return enter(model, "evaluating", "evaluate");
}

function close(model, phase, unfinishedStepBecomes) {
	const last = model.run.tasks.at(-1);
	if (last?.status === "in_progress") last.status = unfinishedStepBecomes;
	return enter(model, phase);
}

function isStuckOnStep({ phase, run }) {
	return phase === "stuck" && run.results.at(-1).kind === "step";
}

/** Why a step with these tools must not start, and which tools the user could approve to let it. */
function obstacle({ run: { approved }, grants }, names, installed) {
	const tools = installed.filter(({ name, availability }) => names.includes(name) && availability !== "inactive");
	if (tools.length < names.length) return ["drift"];
	const changed = tools.filter(({ name, schema }) => approved?.[name] && approved[name] !== schema);
	if (changed.length > 0 && !grants.includes("allow-drift")) return ["drift", changed];
	const unseen = tools.filter(({ name }) => !approved?.[name]);
	return grants.includes("yes") || (approved && unseen.length === 0) ? undefined : ["approval", unseen];
}

function startStep(model, { tools, cheapToRedeclare }) {
	const active = tools.filter(({ availability }) => availability === "active").map(({ name }) => name);
	Object.assign(model.run.tasks.at(-1), { status: "in_progress", active, cheapToRedeclare });
	enter(model, "working");
}

function failProvider(model, { kind, afterSuccess }) {
	const work = isPlanning(model) ? model : model.run;
	work.oddErrors = kind === "other" ? (afterSuccess ? 0 : work.oddErrors) + 1 : 0;
	if (kind === "credentials" || work.oddErrors === 5) return pause(model, "model_error");
	return enter(model, isPlanning(model) ? "draftWaiting" : "waiting", "waitOutOutage");
}

function endPlannersReply(model, asksQuestion) {
	if (asksQuestion) return enter(model, "asking");
	if (model.reminders++ < 2) return ["remindPlanner"];
	return model.isRevision ? enter(model, "confirming", "askApproval") : enter(model, "failed");
}

function endStepsReply(model, { ending, couldReport }) {
	const { turn } = model.run;
	if (ending !== "text") return ++turn.emptyReplies < 3 ? ["nudge"] : pause(model, "no_progress");
	if (turn.owesAnswer) model.run.turn = { ...NEW_TURN };
	else if (couldReport && !turn.reminded) turn.reminded = true;
	else return endStep(model, model.run.tasks.at(-1).wasBlocked ? "blocked" : "done");
	return ["nudge"];
}

const RULES = {
	startPlanning(model, { request }) {
		if (isUnfinished(model)) return REFUSED;
		Object.assign(model, { run: undefined, grants: request.grants, reminders: 0, oddErrors: 0, isRevision: false });
		return enter(model, "drafting", "promptPlanner");
	},
	submitDraft(model) {
		return ["drafting", "confirming"].includes(model.phase) ? enter(model, "confirming", "askApproval") : REFUSED;
	},
	reviseDraft(model) {
		if (model.phase !== "confirming") return REFUSED;
		Object.assign(model, { reminders: 0, isRevision: true });
		return enter(model, "drafting", "promptPlanner");
	},
	saveDraft(model, { run }, facts) {
		if (model.phase !== "confirming") return REFUSED;
		return run ? begin(model, run, facts) : enter(model, "idle");
	},
	retryPlanning: (model) => (model.phase === "draftWaiting" ? enter(model, "drafting", "promptPlanner") : REFUSED),
	startProgram: (model, input, facts) => (isUnfinished(model) ? REFUSED : begin(model, input, facts)),

	print(model, { lines }) {
		model.run.outputs.push(...lines);
		return [];
	},
	settleEffect(model, { index, effect }) {
		return index === model.run.results.length ? settle(model, effect.kind, effect.result.ok) : REFUSED;
	},
	requestStep(model, input) {
		const { subject, step } = input.task;
		if (step.tools.includes("dc_run")) return settle(model, "exec", false);
		const reason = obstacle(model, step.tools, input.tools);
		if (reason) return pause(model, ...reason);
		const isFirstStart = model.run.tasks.at(-1)?.subject !== subject;
		if (isFirstStart) model.run.tasks.push({ subject, tools: step.tools });
		startStep(model, input);
		return ["promptStep"];
	},
	endProgram(model, { ending, text }, { attended }) {
		const { run } = model;
		if (ending === "answered") {
			run.answer = text;
			return enter(model, "done");
		}
		const last = run.results.at(-1);
		const isStep = last?.kind === "step" || (last?.kind === "task" && run.isPlan);
		if (ending === "crashed" || !attended || !isStep || last.ok) return close(model, "failed", "failed");
		Object.assign(model, { phase: "stuck", pauseReason: "blocked" });
		return [];
	},
	diverge: (model) => pause(model, "journal"),
	failModelCall: (model, { failure }) => failProvider(model, failure),
	retryProvider: (model) => (model.phase === "waiting" ? enter(model, "evaluating", "evaluate") : REFUSED),

	reportStep(model, { status, summary, failedSibling }) {
		const isUnsound = summary.trim() === "" || (status === "done" && failedSibling);
		return model.phase !== "working" || isUnsound ? REFUSED : endStep(model, status);
	},
	endReply(model, { reply, asksQuestion }) {
		if (model.phase === "drafting") return endPlannersReply(model, asksQuestion);
		return model.phase === "working" ? endStepsReply(model, reply) : [];
	},
	failTurn(model, { failure }) {
		return ["drafting", "working"].includes(model.phase) ? failProvider(model, failure) : [];
	},
	hearUser(model, input, facts) {
		if (model.phase === "asking") return enter(model, "drafting");
		const answersStep = isStuckOnStep(model) && !obstacle(model, model.run.tasks.at(-1).tools, input.tools);
		const work = answersStep ? goOn(model, facts) : [];
		if (answersStep) startStep(model, input);
		if (isRunning(model)) model.run.guidance.push(input.text);
		if (model.phase === "working") model.run.turn.owesAnswer = true;
		return work;
	},
	beginRun: () => [],

	pause(model, { pause: { reason } }) {
		const correctsAbort = [model.pauseReason, reason].toSorted().join() === "interrupted,user";
		if (!isBusy(model) && model.phase !== "asking" && !correctsAbort) return REFUSED;
		return [...stopTurn(model), ...pause(model, reason)];
	},
	resume(model, { grants, consents }, facts) {
		if (!isUnfinished(model) || isBusy(model)) return REFUSED;
		model.grants = [...new Set([...model.grants, ...grants])];
		if (model.phase === "confirming") return ["askApproval"];
		model.oddErrors = 0;
		if (isPlanning(model)) return enter(model, "drafting", "promptPlanner");
		if (consents && model.askedFor) {
			model.run.approved ??= {};
			for (const { name, schema } of model.askedFor) model.run.approved[name] = schema;
		}
		return goOn(model, facts);
	},
	cancel(model) {
		if (!isUnfinished(model)) return REFUSED;
		return [...stopTurn(model), ...(isPlanning(model) ? enter(model, "idle") : close(model, "cancelled", "pending"))];
	},
	skip(model, _, facts) {
		const { phase, run } = model;
		// A program that has failed on a step is taken up again.
		const failedOnStep = run?.results.at(-1)?.ok === false && run.tasks.at(-1)?.status === "blocked";
		if (phase === "failed" && failedOnStep) model.phase = "stuck";
		const isAtStep = phase === "paused" && ["pending", "in_progress"].includes(run.tasks.at(-1)?.status);
		if (!isStuckOnStep(model) && !isAtStep) return REFUSED;
		goOn(model, facts);
		return endStep(model, "skipped");
	},
	abandon: (model) => (model.phase === "stuck" ? enter(model, "failed") : REFUSED),
};
