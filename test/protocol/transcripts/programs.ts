// What a running program asks for, spelt out one request at a time. Most are functions of the session.

import { launch, report, TOOLS } from "../inputs.ts";

export const DONE = report("done");
export const BLOCKED = report("blocked");
export const PAUSE = { type: "pause", pause: { reason: "user", detail: "" } };
export const RESUME = { type: "resume", grants: [] };
export const RETRY = { type: "retry", grants: [] };
export const NO = { ok: false, reason: "No." };
const TOOL_FACTS = { tools: TOOLS, cheapToRedeclare: true };

export const ok = (value = "result") => ({ ok: true, value });
export const skip = (task) => ({ type: "skip", task, grants: [] });
export const say = (text, facts) => ({ type: "hearUser", text, ...TOOL_FACTS, ...facts });

export function run({ program, ...options } = {}) {
	const terms = launch([], options);
	return { type: "startProgram", ...terms, program: { ...terms.program, ...program } };
}

/** `fields` may be a function of the next effect's index. */
export const late = (type, fields) => (session) => {
	const { attempt, program } = session.state.execution.context;
	return { type, ...(typeof fields === "function" ? fields(program.effects.length) : fields), attempt };
};

/** The name is the step's instruction, and by default its title and its hash too. */
export function step(name, { title = name, checks, facts, ...terms } = {}) {
	return late("requestStep", (effect) => ({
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

/** Its kind is its hash too. */
export const settle = (kind, result = ok(), found = {}) =>
	late("settleEffect", (index) => ({ index, effect: { kind, hash: kind, label: kind, result }, ...found }));

export const begin = (needs = "allow-bash", consented = true) =>
	late("beginEffect", (index) => ({ intent: { index, label: "make", needs }, consented }));
export const reuse = (hash) => late("reuseEffect", (index) => ({ index, hash }));
export const print = (...lines) => late("print", { lines });
export const see = (tree, isAfterWork = false) => late("seeWorkspace", { tree, isAfterWork });
export const beginRollback = (checkpoint, more) => late("beginRollback", { checkpoint, to: "before", ...more });
export const rollBack = (checkpoint) => [beginRollback(checkpoint), settle("rollback", ok(checkpoint))];

export const CHECKPOINT = settle("checkpoint");
export const REJECT = settle("reject", { ok: false, reason: "Too poor." });
export const GIVE_UP = late("endProgram", { ending: "failed", text: "No way on." });
export const ANSWER = late("endProgram", { ending: "answered", text: "The answer." });

export const FILES = { fingerprint: "f1", tree: "t1", stamp: "s1" };

export function answerOn(files = FILES, changedTests = []) {
	const closing = { files, changedTests, ...TOOL_FACTS };
	return late("endProgram", { ending: "answered", text: "The answer.", closing });
}

export function round(outcome, files = FILES) {
	const results = outcome ? [{ command: "test", outcome, output: "", approved: true }] : [];
	return { results, missing: [], changedProtected: [], changedTests: [], files };
}

export const checks = (outcome, files) => late("reportChecks", { round: round(outcome, files), maxAttempts: 1 });

export function audit(met, found = { round: round() }) {
	const criteria = [{ criterion: "It works.", evidence: "Try it." }];
	const findings = [{ id: 1, met, evidence: "Seen." }];
	return settle("audit", met ? ok() : NO, { audit: { criteria, findings, model: "auditor" }, ...found });
}

const program = { source: "edited", outline: [] };
/** Resumes a paused plan whose file has changed. */
export const EDIT = {
	...RESUME,
	edit: { objective: "Work", description: "", program, approvedChecks: ["test"], protect: [] },
};

/** A step is finished, its check fails at closing, and the user has it handed back. */
export const brokenAtClosing = (terms) => [
	step("A", { checks: ["test"], ...terms }),
	{ ...DONE, outputs: { count: 1 } },
	checks("pass"),
	answerOn(),
	checks("fail"),
	RETRY,
];

const MARKS = ["isRolledBack", "isRepair", "isAccepted"];
const inBrief = (task) => [task.subject, task.status, ...MARKS.filter((mark) => task[mark])].join(" ");

/** For `t.note`: where a program stands, in one line. */
export function standing({ execution: { value, context } }) {
	const { plan, program, pause } = context;
	const effects = program.effects.map(({ label, result }) => (result.ok ? label : `${label} failed`));
	return [Object.values(value)[0], pause?.reason, plan.tasks.map(inBrief).join(", "), `[${effects.join(", ")}]`]
		.filter(Boolean)
		.join("; ");
}

/** Notes what `select` makes of the state after these inputs, and stays where it was. */
export function after(t, label, inputs, select = standing) {
	t.aside()
		.given(...inputs)
		.note(label, select);
}

export const inContext = (select) => (state) => select(state.execution.context);
