import { type Assurance, assurance, commandsOf } from "../../machines/checks.ts";
import type { Plan, Task, TaskStatus } from "../../machines/plan.ts";
import type { Cap, OutlineStep, PlanKind, Terms } from "../../machines/schemas.ts";
import type { Cost, Spend } from "../host/ledger.ts";
import { clip, listOrNone, oneLine, visible } from "../text.ts";

export const STATUS_MARKS: Record<TaskStatus, string> = {
	pending: "○",
	in_progress: "▶",
	done: "✓",
	blocked: "!",
	failed: "✗",
	skipped: "–",
};

export const ASSURANCE_WORDS: Record<Assurance, string> = {
	verified: "verified",
	passed: "passed",
	doubtful: "passed with changed tests",
	claimed: "claimed",
	accepted: "accepted by you",
	failing: "now failing",
};

export const KIND_NAMES: Record<PlanKind, string> = {
	program: "Program",
	task: "Task Plan",
	phase: "Phase Plan",
	goal: "Goal Plan",
};

export const CHECKS_NOTE =
	"Going ahead approves these checks. Waymark runs them itself, outside other extensions' permission gates.";
export const ROLLBACK_NOTE = "It may roll files back to undo a failed attempt.";

function formatDuration(milliseconds: number): string {
	const seconds = Math.floor(milliseconds / 1000);
	const minutes = Math.floor(seconds / 60);
	if (minutes === 0) return `${seconds}s`;
	return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** A model with no price still uses tokens, so those show instead. */
function formatCost({ dollars, tokens }: Cost): string {
	return dollars === 0 && tokens > 0
		? `${tokens} tokens`
		: `$${dollars.toFixed(dollars > 0 && dollars < 0.1 ? 4 : 2)}`;
}

export function formatSpend(spend: Spend): string {
	const { milliseconds, dollars, tokens } = spend.cap ?? {};
	const of = (cap: Cap): string => (formatCap(cap) ? ` of ${formatCap(cap)}` : "");
	const time = formatDuration(spend.milliseconds) + of({ ...(milliseconds && { milliseconds }) });
	const cost = formatCost(spend) + of({ ...(dollars && { dollars }) });
	return tokens
		? `${time} · ${spend.dollars > 0 ? `${cost} · ` : ""}${spend.tokens}${of({ tokens })}`
		: `${time} · ${cost}`;
}

/** Such as `1 step` or `2 steps`. */
export function counted(count: number, noun: string): string {
	return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Without its provider. */
export function modelName(model: string): string {
	return oneLine(model.slice(model.indexOf("/") + 1));
}

/** Only where more than one model has been at work. */
export function formatModels({ byModel }: Spend): string | undefined {
	const shares = Array.from(byModel, ([model, cost]) => `${modelName(model)} ${formatCost(cost)}`);
	return shares.length > 1 ? shares.join(" · ") : undefined;
}

export function formatCap({ dollars, tokens, milliseconds }: Cap = {}): string {
	return [dollars && `$${dollars}`, tokens && `${tokens} tokens`, milliseconds && formatDuration(milliseconds)]
		.filter(Boolean)
		.join(" or ");
}

/** Each step with its executor, tools, skills and checks, as the user approves it. */
export function formatOutline(outline: readonly OutlineStep[]): string[] {
	return outline.flatMap(({ title, executor, tools, skills, checks = [], alternatives }, index) => {
		const facts = [
			executor === "pi" ? `pi: ${listOrNone(tools)}` : "dml: no tools",
			skills.length > 0 && `skills: ${skills.join(", ")}`,
			alternatives && `alternatives: ${alternatives}`,
		];
		return [oneLine(`${index + 1}. ${title} [${facts.filter(Boolean).join("; ")}]`), ...checks.map(formatCheck)];
	});
}

/** The rest of what the user approves with a program. */
export function formatTerms(
	outline: readonly OutlineStep[],
	{ checks, protect, criteria, mayRollBack }: Terms,
): string[] {
	const shown = new Set(outline.flatMap((step) => step.checks ?? []));
	const others = checks.filter((command) => !shown.has(command));
	return [
		...criteria.map((criterion) => `Audited for: ${oneLine(criterion)}`),
		...(others.length > 0 ? ["Other checks:", ...others.map(formatCheck)] : []),
		...formatProtect(protect),
		...(mayRollBack ? [ROLLBACK_NOTE] : []),
		...(checks.length > 0 ? [CHECKS_NOTE] : []),
	];
}

export function formatCheck(command: string): string {
	return `    check: ${visible(command)}`;
}

export function formatProtect(globs: readonly string[]): string[] {
	return globs.length > 0 ? [`Protected: ${visible(globs.join(", "))}`] : [];
}

/** Checks that no one approved are named, since they are only as good as the model made them. */
export function describeAssurance(plan: Plan, task: Task): string {
	const level = assurance(plan, task);
	if (!level) return task.isRolledBack ? "rolled back" : "";
	const named = level === "passed" ? commandsOf([task]) : level === "doubtful" ? plan.changedTests : [];
	return ASSURANCE_WORDS[level] + (named.length > 0 ? `: ${clip(visible(named.join(", ")), 200)}` : "");
}

/** Such as `3 verified, 1 claimed`. */
export function tallyAssurance(plan: Plan): string | undefined {
	const groups = Map.groupBy(plan.tasks, (task) => assurance(plan, task));
	const counts = Object.entries(ASSURANCE_WORDS).flatMap(([level, words]) => {
		const tasks = groups.get(level as Assurance);
		return tasks ? `${tasks.length} ${words}` : [];
	});
	return counts.length > 0 ? `Tasks: ${counts.join("; ")}` : undefined;
}
