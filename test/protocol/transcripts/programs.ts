// What a running program asks for, spelt out one request at a time, and how its steps end.

import { report } from "../inputs.ts";
import { RETRY } from "./controls.ts";
import { FILES, late, TOOL_FACTS } from "./facts.ts";
import { FAILS_AT_LAST, found, PASSES, round } from "./rounds.ts";

/** `fieldsAt` is given the next effect's index. */
function atNextEffect(type, fieldsAt) {
	return (session) => late(type, fieldsAt(session.state.execution.context.program.effects.length))(session);
}

/** The name is the step's instruction, and by default its title and its hash too. */
export function step(name, { title = name, checks, facts, ...terms } = {}) {
	return atNextEffect("requestStep", (effect) => ({
		task: {
			subject: title,
			description: name,
			checks: checks?.map((command) => ({ command })),
			step: { effect, hash: name, tools: [], skills: [], expected: "", context: [], ...terms },
		},
		...TOOL_FACTS,
		...facts,
	}));
}

export const DONE = report("done");
export const BLOCKED = report("blocked");

/** A step's outputs, and a report that has them. */
export const COUNT = [{ name: "count", type: "integer" }];
export const COUNTED = { ...DONE, outputs: { count: 1 } };

export const ok = (value = "result") => ({ ok: true, value });
export const NO = { ok: false, reason: "No." };

export const beginEffect = (needs = "allow-bash") =>
	atNextEffect("beginEffect", (index) => ({ intent: { index, label: "make", needs }, consented: true }));

/** Its kind is its hash too. */
export const settle = (kind, result = ok(), more = {}) =>
	atNextEffect("settleEffect", (index) => ({ index, effect: { kind, hash: kind, label: kind, result }, ...more }));

export const CHECKPOINT = settle("checkpoint");
export const REJECT = settle("reject", { ok: false, reason: "Too poor." });

export function settleAudit(met, more = { round: round({}) }) {
	const criteria = [{ criterion: "It works.", evidence: "Try it." }];
	const findings = [{ id: 1, met, evidence: "Seen." }];
	return settle("audit", met ? ok() : NO, { audit: { criteria, findings, model: "auditor" }, ...more });
}

export const reuse = (hash) => atNextEffect("reuseEffect", (index) => ({ index, hash }));
export const print = (...lines) => late("print", { lines });
export const see = (tree, isAfterWork = false) => late("seeWorkspace", { tree, isAfterWork });
export const beginRollback = (checkpoint, more) => late("beginRollback", { checkpoint, to: "before", ...more });
export const rollBack = (checkpoint) => [beginRollback(checkpoint), settle("rollback", ok(checkpoint))];

const end = (ending, text, closing) => late("endProgram", { ending, text, closing });
export const GIVE_UP = end("failed", "No way on.");
export const CRASH = end("crashed", "It threw.");
export const ANSWER = end("answered", "The answer.");

/** The answer of a program that did some work comes with the state of the files. */
export function answerOn(files = FILES, changedTests = []) {
	return end("answered", "The answer.", { files, changedTests, ...TOOL_FACTS });
}

/** A step is finished, and its check passes. `more` goes into the round. */
export function passed(name, command = "unit", more = {}) {
	return [step(name, { checks: [command] }), DONE, found({ [command]: "pass" }, more)];
}

/** A step is finished, its check fails at closing, and the user has it handed back. */
export const brokenAtClosing = (terms) => [
	step("A", { checks: ["unit"], ...terms }),
	COUNTED,
	PASSES,
	answerOn(),
	FAILS_AT_LAST,
	RETRY,
];
