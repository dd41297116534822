import type { EventOf } from "./events.ts";
import type { Execution } from "./execution-context.ts";
import { changeTask, isSettled, type Task, taskById } from "./plan.ts";
import { addEffect, type Program, rolledBackTo } from "./program.ts";
import type { EffectRecord, TaskSpec } from "./schemas.ts";
import { finishTask, reject } from "./steps.ts";

/** The edited program starts from its top, with what was done so far kept aside for it. */
export function editProgram(context: Execution, event: EventOf<"program.edited">): Execution {
	const { type: _, program: edited, ...terms } = event;
	const { plan, program } = context;
	const { earlier, effects, intent } = program;
	const tasks = plan.tasks.map((task): Task => (task.isRepair ? { ...task, status: "done", isRepair: false } : task));
	// An edit that follows another, before the first has caught up, still has all that the first one had.
	const known = earlier?.repeated === effects.length && earlier.effects.length > 0 ? earlier.effects : effects;
	const { audit: _audit, contract: _contract, ...unaudited } = plan;
	return {
		...context,
		plan: { ...unaudited, ...terms, tasks: [] },
		program: {
			...program,
			...edited,
			effects: [],
			outputs: [],
			resultBytes: 0,
			intent: intent && intent.index >= effects.length ? intent : undefined,
			earlier: {
				effects: known.slice(0, firstUndone(known, program.rollingBackTo)),
				tasks: [...tasks, ...(earlier?.tasks ?? [])].map((task, at) => ({ ...task, id: at + 1 })),
				repeated: 0,
				audited: plan.audit
					? { audit: plan.audit, ...(plan.contract && { contract: plan.contract }) }
					: (earlier?.audited ?? {}),
			},
			rollingBackTo: undefined,
		},
		claim: undefined,
		failedRound: undefined,
	};
}

/** An edited program could take another way after a checkpoint, and then rely on work that is no longer in the files. */
function firstUndone(effects: readonly EffectRecord[], pending = effects.length): number {
	return effects.reduce((first, effect) => Math.min(first, rolledBackTo(effect) ?? first), pending);
}

/** Until an edited program first asks for something else, all its effects are answered as before. */
export function repeatsEarlier({ earlier, effects }: Program, hash: string): boolean {
	return earlier?.repeated === effects.length && earlier.effects[effects.length]?.hash === hash;
}

export function reuseEffect(context: Execution, index: number): Execution {
	const { plan, program } = context;
	const effect = program.earlier?.effects[index];
	if (!program.earlier || !effect) return context;
	const task = program.earlier.tasks.find(({ step }) => step?.effect === index && step.hash === effect.hash);
	const unjudged = task?.status === "failed" && effect.result.ok && task.beforeRejection;
	const tasks = task ? [...plan.tasks, { ...task, ...unjudged, id: plan.tasks.length + 1 }] : plan.tasks;
	const earlier = { ...program.earlier, tasks: without(program, task), repeated: index + 1 };
	const audited = effect.kind === "audit" && program.earlier.audited;
	const reused = {
		...context,
		plan: { ...plan, ...audited, tasks },
		program: { ...addEffect(program, effect), earlier },
	};
	return effect.kind === "reject" ? reject(reused) : reused;
}

/** A step from before the edit that is asked for in the same way: finished, or else begun. */
export function earlierTask({ earlier }: Program, wanted: TaskSpec): Task | undefined {
	const terms = ({ description, checks = [], step }: TaskSpec): string =>
		JSON.stringify([description, step?.tools.toSorted(), checks, step?.outputs ?? []]);
	const equal = earlier?.tasks.filter((task) => !task.isRolledBack && terms(task) === terms(wanted));
	return equal?.find(isSettled) ?? equal?.find(({ status }) => status === "in_progress" || status === "pending");
}

export function reuseTask(context: Execution, { task: id, from }: EventOf<"task.reused">): Execution {
	const { plan, program } = context;
	const was = program.earlier?.tasks.find((task) => task.id === from);
	const task = taskById(plan, id);
	if (!program.earlier || !was || !task?.step) return context;
	const step = { ...task.step, ...(was.step?.key && { key: was.step.key }) };
	const reused = {
		...context,
		plan: changeTask(plan, task, { ...was, id, subject: task.subject, step }),
		program: { ...program, earlier: { ...program.earlier, tasks: without(program, was) } },
	};
	const kept = taskById(reused.plan, id);
	return kept && isSettled(kept) ? finishTask(reused, kept, { summary: "", ...kept }) : reused;
}

function without({ earlier }: Program, task: Task | undefined): Task[] {
	return earlier?.tasks.filter((other) => other !== task) ?? [];
}
