import * as fc from "fast-check";
import { criterion, proposal, taskPlan } from "../support/goals.ts";
import { commit, programFile, step } from "../support/plans.ts";

export const KINDS = ["dc-run", "dc-plan", "task", "phase", "goal"];
export const TASK_REQUEST = "User: please do the job.";
export const PREWALK = { enabled: true, target: { model: "scripted/scripted-cheap" } };

/** Every kind of plan has the same work: each part is a file that must say "ok". */
export const jobs = fc.record({
	kind: fc.constantFrom(...KINDS),
	parts: fc.integer({ min: 2, max: 3 }),
	/** Starting git takes most of a history's time, so most go without. */
	hasCheckpoints: fc.constantFrom(true, false, false),
	/** In a program, each part has another way, and with checkpoints it rolls back first. */
	hasAlternative: fc.boolean(),
	/** A generated program ends with a side call and an audit. */
	hasSideCalls: fc.boolean(),
	/** The user gives --yes in place of reading a dialog. */
	isUnseen: fc.boolean(),
});

export const fileOf = (part) => `part-${part}.txt`;
export const checkOf = (part) => `grep -q ok ${fileOf(part)}`;
export const partsOf = (job) => Array.from({ length: job.parts }, (_, at) => at + 1);
export const isSound = (project, part) => project.exists(fileOf(part)) && project.read(fileOf(part)).includes("ok");

const instruction = (part) => `Do part ${part}.`;
const otherWay = (part) => `Do part ${part} another way.`;

export function filesFor(job) {
	if (job.kind !== "dc-run") return {};
	const goal = (text, part) =>
		`exec(pi_agent_step(instruction: "${text}", tools: [read, write], checks: ["${checkOf(part)}"]), _)`;
	const firstTry = (text) => (job.hasCheckpoints ? `with_rollback(${text})` : text);
	const goals = partsOf(job).map((part) =>
		job.hasAlternative
			? `( ${firstTry(goal(instruction(part), part))} -> true ; ${goal(otherWay(part), part)} )`
			: `once(${goal(instruction(part), part)})`,
	);
	return programFile(`${goals.join(", ")}, answer("All parts are done.")`);
}

/** What the user types to start it. */
export function openingOf({ kind, isUnseen }) {
	if (kind === "task") return TASK_REQUEST;
	const command = { "dc-run": "/dc-run job", "dc-plan": "/dc-plan do the job --run" }[kind] ?? "/dgoal do the job";
	return isUnseen ? `${command} --yes` : command;
}

const taskFor = (part) => ({ subject: `Part ${part}`, description: instruction(part), checks: [checkOf(part)] });
const criteria = [criterion("The first part is sound", { check: checkOf(1) })];

export const taskPlanFor = (job) => taskPlan(...partsOf(job).map(taskFor));

export function proposalFor(job, kind) {
	const [first, ...rest] = partsOf(job).map(taskFor);
	return proposal(kind, [[first], rest], { acceptanceCriteria: criteria });
}

export function commitFor(job) {
	const steps = partsOf(job).map((part) =>
		step(`p${part}`, {
			instruction: instruction(part),
			requiredTools: ["read", "write"],
			checks: [checkOf(part)],
			...(job.hasAlternative && { rollback: job.hasCheckpoints, alternatives: [otherWay(part)] }),
		}),
	);
	if (!job.hasSideCalls) return commit({ steps });
	const thought = step("think", { instruction: "Think it over.", executor: "dml", requiredTools: [] });
	return commit({ steps: [...steps, thought], acceptanceCriteria: criteria });
}
