import type { Plan, Task } from "./plan.ts";
import type { EffectRecord, Intent, ProgramSpec, ToolStamp } from "./schemas.ts";

/** What was done before the source was edited. Its first `repeated` effects have come again, and no others. */
interface Earlier {
	readonly effects: readonly EffectRecord[];
	readonly tasks: readonly Task[];
	readonly repeated: number;
	readonly audited: Pick<Plan, "audit" | "contract">;
}

/** A DML program and what the host has answered it so far. */
export interface Program extends ProgramSpec {
	readonly effects: readonly EffectRecord[];
	/** `afterEffects` is how many effects were settled when the line was printed. */
	readonly outputs: readonly { readonly text: string; readonly afterEffects: number }[];
	readonly resultBytes: number;
	/** The last command or write that began. If it is not among the effects, it was interrupted. */
	readonly intent?: Intent | undefined;
	readonly redo?: boolean | undefined;
	/** From its first checkpoint on: the files as it last saw them, and after how many effects others changed them. */
	readonly watch?: { readonly tree: string; readonly disturbedAt: number };
	readonly earlier?: Earlier | undefined;
	/** The checkpoint of a rollback that has begun and not settled. */
	readonly rollingBackTo?: number | undefined;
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

/** Forgets an effect and what followed it, so that replay goes live there. */
export function cutAt(program: Program, index: number): Program {
	const { effects, outputs, intent, earlier } = program;
	return {
		...program,
		effects: effects.slice(0, index),
		outputs: outputs.filter((line) => line.afterEffects <= index),
		intent: intent && intent.index < index ? intent : undefined,
		earlier: earlier && { ...earlier, effects: [] },
	};
}

export interface FailedEffect {
	readonly index: number;
	readonly effect: EffectRecord;
	readonly reason: string;
}

/** The index of the last step or model turn, which is what `pi_reject` rejects. */
export function lastWork(effects: readonly EffectRecord[]): number {
	return effects.findLastIndex(({ kind }) => kind === "step" || kind === "task");
}

/** The program's last effect, if it failed or was rejected. Rollbacks only clear up after one. */
export function lastFailure({ effects }: Program): FailedEffect | undefined {
	const index = effects.findLastIndex(({ kind }) => kind !== "rollback");
	const effect = effects[index];
	if (!effect || effect.result.ok) return undefined;
	const rejected = effect.kind === "reject" ? lastWork(effects) : index;
	return { index: rejected < 0 ? index : rejected, effect: effects[rejected] ?? effect, reason: effect.result.reason };
}

/** The last failure, if it is a step or an audit that a second try could mend. */
export function failedStep(program: Program): FailedEffect | undefined {
	const failure = lastFailure(program);
	const kind = failure?.effect.kind;
	return kind === "step" || kind === "audit" || (kind === "task" && isPlanFile(program)) ? failure : undefined;
}

export function rolledBackTo({ kind, result }: EffectRecord): number | undefined {
	return kind === "rollback" && result.ok && typeof result.value === "number" ? result.value : undefined;
}

/** The checkpoint from which to try again, if the failure's rollback took earlier work with it. */
export function lostWorkSince({ effects }: Program, failure: number): number | undefined {
	const earliest = Math.min(failure, ...effects.slice(failure).flatMap((effect) => rolledBackTo(effect) ?? []));
	return effects.slice(earliest, failure).some(({ kind }) => kind !== "checkpoint") ? earliest : undefined;
}

/** The last audit, if no step or command has followed it. */
export function closingAudit({ effects }: Program): number | undefined {
	const index = effects.findLastIndex(({ kind }) => kind !== "task" && kind !== "clock" && kind !== "input");
	return effects[index]?.kind === "audit" && effects[index].result.ok ? index : undefined;
}

/** Someone else has changed files since that checkpoint, and a rollback would take their changes too. */
export function rollbackMustAsk({ watch }: Program, checkpoint: number): boolean {
	return (watch?.disturbedAt ?? 0) > checkpoint;
}

export function approveTools(program: Program, tools: readonly ToolStamp[]): Program {
	const others = (program.approvedTools ?? []).filter((held) => !tools.some((tool) => tool.name === held.name));
	return { ...program, approvedTools: [...others, ...tools] };
}
