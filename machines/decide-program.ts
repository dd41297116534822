import { checked, commandsOf, demandsOf, isApproved } from "./checks.ts";
import { beginEffect } from "./consent.ts";
import type { Event, EventOf } from "./events.ts";
import type { Execution } from "./execution-context.ts";
import type { Facts, ProgramInput, Proposal, ToolFacts } from "./inputs.ts";
import { isSettled, MAX_TASKS } from "./plan.ts";
import { closingAudit, NEEDS_USER_RUN, resultSize, rollbackMustAsk } from "./program.ts";
import { earlierTask, repeatsEarlier } from "./program-edits.ts";
import type { Pause, TaskSpec } from "./schemas.ts";
import { explainToUser, scopeStep, toolProblem } from "./scope.ts";
import { awaitedTask } from "./steps.ts";

const MEGABYTE = 1024 * 1024;
const MAX_RESULT_MEGABYTES = 4;
const MAX_RUN_MEGABYTES = 64;

type InputOf<Name> = Extract<ProgramInput, { type: Name }>;

export function proposeForProgram(context: Execution, input: ProgramInput, facts: Facts): Proposal {
	const { program } = context;
	switch (input.type) {
		case "requestStep":
			return requestStep(context, input, facts);
		case "beginEffect":
			return beginEffect(context, input.intent, input.consented);
		case "settleEffect": {
			const { index, effect, round, audit } = input;
			const found = {
				...(round && { round }),
				...(audit && { audit }),
			};
			return settleEffect(context, { type: "effect.settled", index, effect, ...found });
		}
		case "reuseEffect":
			return repeatsEarlier(program, input.hash)
				? [{ type: "effect.reused", index: input.index }]
				: "That effect is new.";
		case "seeWorkspace":
			if (input.tree === program.watch?.tree) return [];
			return [{ type: "workspace.seen", tree: input.tree, isForeign: !input.isAfterWork && !!program.watch }];
		case "beginRollback":
			return beginRollback(context, input);
		case "print":
			return [{ type: "program.printed", lines: input.lines }];
		case "endProgram":
			return endProgram(context, input, facts);
		case "diverge":
			return [divergence(context, input.index)];
	}
}

function settleEffect(context: Execution, event: EventOf<"effect.settled">): Event[] {
	const { index, effect } = event;
	if (awaitedTask(context)) return [divergence(context, index)];
	const bytes = resultSize(effect);
	if (bytes > MAX_RESULT_MEGABYTES * MEGABYTE) {
		return [crash(`The result of ${effect.label} is over the limit of ${MAX_RESULT_MEGABYTES} MB for one effect.`)];
	}
	if (context.program.resultBytes + bytes > MAX_RUN_MEGABYTES * MEGABYTE) {
		return [crash(`This run's results are over the limit of ${MAX_RUN_MEGABYTES} MB.`)];
	}
	return [event];
}

function requestStep(context: Execution, input: InputOf<"requestStep">, { freshId, overBudget }: Facts): Proposal {
	const { task } = input;
	const { step } = task;
	const { plan, program } = context;
	if (step.effect !== program.effects.length) return "That step is over.";
	if (program.byModel) return [crash(NEEDS_USER_RUN)];
	const known = awaitedTask(context);
	if (known && known.step?.hash !== step.hash) return [divergence(context, step.effect)];
	if (!known && plan.tasks.length >= MAX_TASKS) return [crash(`A plan holds at most ${MAX_TASKS} tasks.`)];

	const forbidden = step.tools
		.map((name) => toolProblem(name, input.tools))
		.find((found) => found?.kind === "control");
	if (forbidden) {
		const result = { ok: false as const, reason: forbidden.message };
		const effect = { kind: "exec" as const, hash: step.hash, label: task.subject, result };
		return settleEffect(context, { type: "effect.settled", index: step.effect, effect });
	}
	const id = known?.id ?? plan.tasks.length + 1;
	const earlier = known ? undefined : earlierTask(program, task);
	const added: Event[] = known ? [] : [{ type: "task.added", task: { ...task, step: { ...step, key: freshId } } }];
	if (earlier) added.push({ type: "task.reused", task: id, from: earlier.id });
	if (isSettled(earlier)) return added;
	return overBudget
		? [{ type: "plan.paused", pause: { reason: "budget", detail: overBudget } }]
		: startStep(context, { ...task, id }, input, added);
}

function startStep(context: Execution, task: TaskSpec & { id: number }, facts: ToolFacts, added: Event[]): Event[] {
	const pause = whyStepMustWait(context, task, facts);
	if (pause) return [{ type: "plan.paused", pause }];
	const scoped = scopeStep(context, task.step?.tools ?? [], facts);
	return [...scoped, ...added, { type: "task.started", task: task.id, ...(facts.tree && { tree: facts.tree }) }];
}

/** The preflight again, for one step: tools can change while a plan runs or rests. */
export function whyStepMustWait({ program, plan }: Execution, task: TaskSpec, { tools }: ToolFacts): Pause | undefined {
	const wanted = task.step?.tools ?? [];
	for (const name of wanted) {
		const problem = toolProblem(name, tools);
		if (problem) return { reason: "drift", detail: explainToUser(name, problem) };
	}
	const stamps = tools.filter(({ name }) => wanted.includes(name)).map(({ name, schema }) => ({ name, schema }));
	const approved = new Map(program.approvedTools?.map(({ name, schema }) => [name, schema]));
	const changed = stamps.filter(({ name, schema }) => approved.has(name) && approved.get(name) !== schema);
	if (changed.length > 0 && !plan.grants.includes("allow-drift")) {
		const names = changed.map(({ name }) => name).join(", ");
		return { reason: "drift", detail: `The schema of ${names} changed after the plan was approved.`, tools: changed };
	}
	const unseen = stamps.filter(({ name }) => !approved.has(name));
	const hasYes = plan.grants.includes("yes");
	if ((unseen.length > 0 || !program.approvedTools) && !hasYes) {
		const detail = `The program asks for a pi step with these tools: ${wanted.join(", ") || "none"}.`;
		return { reason: "approval", detail, tools: unseen };
	}
	// Such a step could run the same commands itself, and they go the same way.
	if (hasYes && wanted.includes("bash")) return undefined;
	return askAboutChecks(commandsOf([task]).filter((command) => !isApproved(plan, command)));
}

function askAboutChecks(checks: string[]): Pause | undefined {
	if (checks.length === 0) return undefined;
	return {
		reason: "approval",
		detail: "The plan has checks that you have not approved.",
		flag: "--allow-bash",
		checks,
	};
}

function endProgram(context: Execution, { ending, text, closing }: InputOf<"endProgram">, facts: Facts): Event[] {
	const { plan, program } = context;
	const tests = closing?.changedTests.length ? { changedTests: closing.changedTests } : {};
	const ended = {
		type: "program.ended" as const,
		ending,
		text,
		attended: facts.attended && !program.byModel,
		...tests,
	};
	if (ending !== "answered") return [ended];
	const repair = plan.tasks.find(({ isRepair }) => isRepair);
	if (repair && closing) return startStep(context, repair, closing, []);
	const { tree, fingerprint, stamp } = closing?.files ?? {};
	if (
		tree &&
		closingAudit(program) !== undefined &&
		!plan.audit?.acceptedByUser &&
		plan.audit?.fingerprint !== fingerprint
	) {
		const detail = "The files changed after the audit approved them. Going on audits them again.";
		return [{ type: "audit.reopened" }, { type: "plan.paused", pause: { reason: "audit", detail } }];
	}
	// No turn is under way, so there is no bash tool for a check to go through.
	const { commands } = demandsOf(plan, ended, stamp);
	const pause = askAboutChecks(commands.filter((command) => !isApproved(plan, command)));
	return [pause ? { type: "plan.paused", pause } : checked(plan, ended)];
}

function beginRollback({ program }: Execution, { checkpoint, from, to, consented }: InputOf<"beginRollback">): Event[] {
	const rolledBack: Event = { type: "program.rolledBack", checkpoint };
	if (!from) return [rolledBack];
	if (rollbackMustAsk(program, checkpoint) && !consented && !program.redo) {
		const detail =
			"The program wants to roll the files back, and some of them changed while it was not working (--no-redo keeps the files).";
		return [{ type: "plan.paused", pause: { reason: "approval", detail, flag: "--yes", rollback: true } }];
	}
	return [
		rolledBack,
		{ type: "restore.began", restore: { cause: "rollback", from, to } },
		{ type: "workspace.seen", tree: to, isForeign: false },
	];
}

function divergence(context: Execution, index: number): Event {
	const label = context.program.effects[index]?.label ?? awaitedTask(context)?.subject;
	const detail =
		`On replay the program did not repeat effect ${index + 1} (${label}), so its journal no longer fits. ` +
		"Cancel it and run it afresh.";
	return { type: "plan.paused", pause: { reason: "journal", detail } };
}

function crash(text: string): Event {
	return { type: "program.ended", ending: "crashed", text, attended: false };
}
