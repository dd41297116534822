import type { EffectRecord, Intent, ProgramSpec, ToolStamp } from "./schemas.ts";

/** A DML program and what the host has answered it so far. */
export interface Program extends ProgramSpec {
	readonly effects: readonly EffectRecord[];
	/** `afterEffects` is how many effects were settled when the line was printed. */
	readonly outputs: readonly { readonly text: string; readonly afterEffects: number }[];
	readonly resultBytes: number;
	/** The last command or write that began. If it is not among the effects, it was interrupted. */
	readonly intent?: Intent;
	readonly redo?: boolean | undefined;
}

export const NEEDS_USER_RUN =
	"interactive_plan_requires_user_run: this program starts pi turns, so only the user can run it, with /dc-run.";

export const NO_PROGRAM: Program = {
	path: "",
	source: "",
	args: [],
	seed: 0,
	gasLimit: 1,
	maxTokens: 1,
	verbose: false,
	memory: [],
	outline: [],
	effects: [],
	outputs: [],
	resultBytes: 0,
};

/** Under `plans/`, as opposed to a reusable skill. */
export function isPlanFile(program: ProgramSpec): boolean {
	return program.path.startsWith("plans/");
}

export function resultSize(effect: EffectRecord): number {
	return new TextEncoder().encode(JSON.stringify(effect.result)).length;
}

export function addEffect(program: Program, effect: EffectRecord): Program {
	return { ...program, effects: [...program.effects, effect], resultBytes: program.resultBytes + resultSize(effect) };
}

export function addOutputs(program: Program, lines: readonly string[]): Program {
	const afterEffects = program.effects.length;
	return { ...program, outputs: program.outputs.concat(lines.map((text) => ({ text, afterEffects }))) };
}

/** Forgets the last effect and what followed it, so that replay goes live there. */
export function cutLastEffect(program: Program): Program {
	const effects = program.effects.slice(0, -1);
	return { ...program, effects, outputs: program.outputs.filter((line) => line.afterEffects <= effects.length) };
}

/** The last effect, if it is a failed step that a second try could mend. */
export function failedStep(program: Program): { effect: EffectRecord; reason: string } | undefined {
	const effect = program.effects.at(-1);
	if (!effect || effect.result.ok) return undefined;
	const isStep = effect.kind === "step" || (effect.kind === "task" && isPlanFile(program));
	return isStep ? { effect, reason: effect.result.reason } : undefined;
}

export function approveTools(program: Program, tools: readonly ToolStamp[]): Program {
	const others = (program.approvedTools ?? []).filter((held) => !tools.some((tool) => tool.name === held.name));
	return { ...program, approvedTools: [...others, ...tools] };
}
