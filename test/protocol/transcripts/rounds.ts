// Inputs for plans whose work is checked.

import { attemptOf, CLAIM, confirm, propose, RESUME, review, startGoal, taskPlan, update } from "../graph/inputs.ts";
import { report, startProgram, TOOLS } from "../inputs.ts";

const FILES = { fingerprint: "f1", tree: "t1", stamp: "s1" };
export const OTHER_FILES = { fingerprint: "f2", tree: "t2", stamp: "s2" };

export const pause = (reason, more) => ({ type: "pause", pause: { reason, detail: "", ...more } });
export const PAUSE = pause("user");
export const ESCAPE = { type: "escape" };
export const CANCEL = { type: "cancel" };
export const ABANDON = { type: "abandon" };
export const RETRY = { type: "retry", grants: [] };
export const accept = (files = FILES) => ({ type: "accept", grants: [], files });
export const skip = (task) => ({ type: "skip", task, grants: [] });
export const resume = (terms) => ({ ...RESUME, ...terms });

export const late = (input) => (session) => ({ ...input, attempt: attemptOf(session) });

/** `outcomes` are by command. */
export function round(outcomes, { approved = true, output, ...found } = {}) {
	const results = Object.entries<string>(outcomes).map(([command, outcome]) => {
		return { command, outcome, output: output ?? `${command}: ${outcome}`, approved };
	});
	return { results, missing: [], changedProtected: [], changedTests: [], files: FILES, ...found };
}

export function found(outcomes, { maxAttempts = 3, ...more } = {}) {
	return late({ type: "reportChecks", maxAttempts, round: round(outcomes, more) });
}

export const foundAtLast = (outcomes, more) => found(outcomes, { ...more, maxAttempts: 1 });

const checksOf = (commands) => commands.map((command) => ({ command }));

/** A task with these checks. */
export const job = (subject, ...commands) => ({ subject, description: "Why.", checks: checksOf(commands) });
export const delivering = (target) => ({ ...job("Write"), deliverables: [{ target, description: "It exists." }] });

export const jobs = (...tasks) => ({ ...taskPlan(), tasks });
export const become = (id, status) => update({ target: "task", id, status, reason: "Stuck." });
export const CLOSE = update({ target: "goal", status: "done", ...CLAIM }, FILES.fingerprint);

/** The inputs that start a Phase Plan of one phase. `terms` go into its contract. */
export function phasePlan(tasks, terms) {
	const { proposal } = propose("phase");
	const contract = { ...proposal.contract, ...terms };
	const filled = { ...proposal, contract, tasks: tasks.map((task) => ({ ...task, phase: 1 })) };
	return [
		startGoal(),
		{ type: "proposeGoal", proposal: filled },
		(session) => review(session, "approve"),
		confirm("t0"),
	];
}

export const CLOSE_PHASE = update({ target: "phase", id: 1, status: "done" });

export const program = (terms) => startProgram([], { approvedChecks: ["unit", "lint"], ...terms });
export const EDIT = {
	objective: "Edited",
	description: "",
	program: { source: "[1]", outline: [] },
	approvedChecks: [],
	protect: [],
};

const nextEffect = (session) => session.state.execution.context.program.effects.length;
const TOOL_FACTS = { tools: TOOLS, cheapToRedeclare: true };

/** The program asks for a pi step. */
export const step = (task, terms) => (session) => {
	const asked = { effect: nextEffect(session), hash: task.subject, tools: [], skills: [], expected: "", context: [] };
	return late({ type: "requestStep", task: { ...task, step: { ...asked, ...terms } }, ...TOOL_FACTS })(session);
};

export const DONE = report("done");
export const BLOCKED = report("blocked");

export const OK = { ok: true, value: 0 };
export const NOT_OK = { ok: false, reason: "No." };

export const settle = (kind, result, more) => (session) => {
	const effect = { kind, hash: kind, label: kind, result };
	return late({ type: "settleEffect", index: nextEffect(session), effect, ...more })(session);
};

export function programAudit(met) {
	const criteria = [{ criterion: "It works.", evidence: "Try it." }];
	const audit = { criteria, findings: [{ id: 1, met, evidence: "Seen." }], model: "auditor" };
	return settle("audit", met ? OK : NOT_OK, { audit, round: round({}) });
}

/** To a checkpoint that was the program's first effect. */
export const ROLLBACK = [late({ type: "beginRollback", checkpoint: 0, to: "t0" }), settle("rollback", OK)];

export const end = (ending) =>
	late({ type: "endProgram", ending, text: "Over.", closing: { ...TOOL_FACTS, files: FILES, changedTests: [] } });
