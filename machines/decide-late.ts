import { beginEffect } from "./consent.ts";
import type { Event } from "./events.ts";
import type { Execution } from "./execution-context.ts";
import type { Facts, LateInput, Proposal, ToolFacts } from "./inputs.ts";
import { MAX_TASKS, type Task } from "./plan.ts";
import { NEEDS_USER_RUN, resultSize } from "./program.ts";
import type { EffectRecord, Pause, Step } from "./schemas.ts";
import { explainToUser, scopeStep, toolProblem } from "./scope.ts";
import type { State } from "./state.ts";

const MEGABYTE = 1024 * 1024;
const MAX_RESULT_MEGABYTES = 4;
const MAX_RUN_MEGABYTES = 64;

export function proposeForLateResult(state: State, input: LateInput, facts: Facts): Proposal {
	const { context } = state.execution;
	if (!state.execution.matches("active") || input.attempt !== context.attempt) return "That run is over.";
	switch (input.type) {
		case "requestStep":
			return requestStep(context, input);
		case "beginEffect":
			return beginEffect(context, input.intent, input.consented);
		case "settleEffect":
			return settleEffect(context, input.index, input.effect);
		case "print":
			return [{ type: "program.printed", lines: input.lines }];
		case "endProgram":
			return [
				{
					type: "program.ended",
					ending: input.ending,
					text: input.text,
					attended: facts.attended && !context.program.byModel,
				},
			];
		case "diverge":
			return [divergence(context, input.index)];
		case "failModelCall":
			return [{ type: "provider.failed", failure: input.failure }];
		case "retryProvider":
			return [{ type: "provider.retried" }];
		case "markWorkspace":
			return input.tree === context.trees.atTask ? [] : [{ type: "workspace.marked", tree: input.tree }];
		case "endRun":
			return [{ type: "run.ended", ...input.run }];
		case "reportAudit":
		case "failAudit":
			if (input.revision !== context.plan.revision) return "The plan changed during the audit.";
			return [
				input.type === "reportAudit"
					? { type: "audit.reported", ...input.report }
					: { type: "audit.failed", detail: input.detail },
			];
	}
}

function settleEffect(context: Execution, index: number, effect: EffectRecord): Event[] {
	if (awaitedTask(context)) return [divergence(context, index)];
	const bytes = resultSize(effect);
	if (bytes > MAX_RESULT_MEGABYTES * MEGABYTE) {
		return [crash(`The result of ${effect.label} is over the limit of ${MAX_RESULT_MEGABYTES} MB for one effect.`)];
	}
	if (context.program.resultBytes + bytes > MAX_RUN_MEGABYTES * MEGABYTE) {
		return [crash(`This run's results are over the limit of ${MAX_RUN_MEGABYTES} MB.`)];
	}
	return [{ type: "effect.settled", index, effect }];
}

function requestStep(context: Execution, input: Extract<LateInput, { type: "requestStep" }>): Proposal {
	const { task } = input;
	const { step } = task;
	if (step.effect !== context.program.effects.length) return "That step is over.";
	if (context.program.byModel) return [crash(NEEDS_USER_RUN)];
	const known = awaitedTask(context);
	if (known && known.step?.hash !== step.hash) return [divergence(context, step.effect)];
	if (!known && context.plan.tasks.length >= MAX_TASKS) return [crash(`A plan holds at most ${MAX_TASKS} tasks.`)];

	const forbidden = step.tools
		.map((name) => toolProblem(name, input.tools))
		.find((found) => found?.kind === "control");
	if (forbidden) {
		const result = { ok: false as const, reason: forbidden.message };
		return settleEffect(context, step.effect, { kind: "exec", hash: step.hash, label: task.subject, result });
	}
	const pause = whyStepMustWait(context, step, input);
	if (pause) return [{ type: "plan.paused", pause }];
	const added: Event[] = known ? [] : [{ type: "task.added", task }];
	return [
		...scopeStep(context, step.tools, input.tools, input.cheapToRedeclare),
		...added,
		{ type: "task.started", task: known?.id ?? context.plan.tasks.length + 1 },
	];
}

/** The preflight again, for one step: tools can change while a plan runs or rests. */
export function whyStepMustWait({ program, plan }: Execution, step: Step, { tools }: ToolFacts): Pause | undefined {
	for (const name of step.tools) {
		const problem = toolProblem(name, tools);
		if (problem) return { reason: "drift", detail: explainToUser(name, problem) };
	}
	const stamps = tools.filter(({ name }) => step.tools.includes(name)).map(({ name, schema }) => ({ name, schema }));
	const approved = new Map(program.approvedTools?.map(({ name, schema }) => [name, schema]));
	const changed = stamps.filter(({ name, schema }) => approved.has(name) && approved.get(name) !== schema);
	if (changed.length > 0 && !plan.grants.includes("allow-drift")) {
		const names = changed.map(({ name }) => name).join(", ");
		return { reason: "drift", detail: `The schema of ${names} changed after the plan was approved.`, tools: changed };
	}
	const unseen = stamps.filter(({ name }) => !approved.has(name));
	if ((unseen.length > 0 || !program.approvedTools) && !plan.grants.includes("yes")) {
		const names = step.tools.join(", ") || "none";
		return {
			reason: "approval",
			detail: `The program asks for a pi step with these tools: ${names}.`,
			tools: unseen,
		};
	}
	return undefined;
}

/** The task that an earlier attempt added for the program's next effect. */
function awaitedTask({ plan, program }: Execution): Task | undefined {
	const last = plan.tasks.at(-1);
	return last?.step?.effect === program.effects.length ? last : undefined;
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
