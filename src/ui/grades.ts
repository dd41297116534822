import { type Assurance, assurance, knownCheck } from "../../machines/checks.ts";
import { standingVerdict } from "../../machines/graph.ts";
import type { Auditable, KnownCheck, Plan, Task, TaskStatus } from "../../machines/plan.ts";
import type { StepProgress } from "../../machines/progress.ts";
import { ASSURANCE_WORDS, STATUS_MARKS } from "./format.ts";

/** A task's status, with "done" told apart by how far it can be trusted. */
export type Grade = Assurance | Exclude<TaskStatus, "done"> | "rolled_back";

/** Most trusted first. Only the first two earn a tick. */
export const GRADES: Record<Grade, { readonly mark: string; readonly words: string; readonly means?: string }> = {
	verified: {
		mark: STATUS_MARKS.done,
		words: ASSURANCE_WORDS.verified,
		means: "Waymark ran checks that the user had approved, and they passed.",
	},
	passed: {
		mark: STATUS_MARKS.done,
		words: ASSURANCE_WORDS.passed,
		means: "Its checks passed, but the user had not approved them all.",
	},
	doubtful: {
		mark: "?",
		words: ASSURANCE_WORDS.doubtful,
		means: "Its checks passed, but existing tests or protected files had been changed.",
	},
	claimed: {
		mark: "•",
		words: ASSURANCE_WORDS.claimed,
		means: "The model says that it is done, and no check is tied to it.",
	},
	accepted: {
		mark: "?",
		words: "accepted by the user",
		means: "A check failed or a deliverable was missing, and the user let it stand.",
	},
	failing: {
		mark: STATUS_MARKS.failed,
		words: ASSURANCE_WORDS.failing,
		means: "It was done, but its checks no longer pass.",
	},
	skipped: { mark: STATUS_MARKS.skipped, words: "skipped", means: "The user chose to go on without it." },
	rolled_back: { mark: "↩", words: "rolled back", means: "Its changes to the files were undone." },
	failed: { mark: STATUS_MARKS.failed, words: "failed" },
	blocked: { mark: STATUS_MARKS.blocked, words: "blocked" },
	in_progress: { mark: STATUS_MARKS.in_progress, words: "in progress" },
	pending: { mark: STATUS_MARKS.pending, words: "pending" },
};

export function gradeOf(plan: Plan, { status, task }: StepProgress): Grade {
	if (task?.isRolledBack) return "rolled_back";
	return status === "done" ? ((task && assurance(plan, task)) ?? "claimed") : status;
}

/** A narrow screen cuts the words off, so there a "done" that is in doubt has its grade's mark. */
export function doubtMark(plan: Plan, task: Task): string | false {
	const level = assurance(plan, task);
	return (level === "failing" || level === "doubtful" || level === "accepted") && GRADES[level].mark;
}

/** Those that occur, most trusted first, each with its items. */
export function byGrade<Item extends { readonly grade: Grade }>(items: readonly Item[]): [Grade, Item[]][] {
	const order = Object.keys(GRADES);
	const groups = Map.groupBy(items, ({ grade }) => grade);
	return [...groups].sort(([left], [right]) => order.indexOf(left) - order.indexOf(right));
}

/** Such as `3 verified; 1 skipped`. */
export function countGrades(items: readonly { readonly grade: Grade }[]): string {
	return byGrade(items)
		.map(([grade, { length }]) => `${length} ${GRADES[grade].words}`)
		.join("; ");
}

const OUTCOMES: Record<KnownCheck["outcome"] | "not_run", { readonly mark: string; readonly words: string }> = {
	pass: { mark: STATUS_MARKS.done, words: "passed" },
	fail: { mark: STATUS_MARKS.failed, words: "failed" },
	could_not_run: { mark: STATUS_MARKS.failed, words: "could not run" },
	not_run: { mark: STATUS_MARKS.pending, words: "not run" },
};

export function checkOutcome(plan: Plan, command: string): { readonly mark: string; readonly words: string } {
	return OUTCOMES[knownCheck(plan, command)?.outcome ?? "not_run"];
}

export function auditOutcome(scope: Auditable): string {
	const { audit } = scope;
	if (!audit) return "not run";
	if (audit.result !== "approved") return audit.result === "rejected" ? "rejected" : "no verdict";
	if (audit.acceptedByUser) return "overruled by the user";
	return standingVerdict(scope) ? "approved" : "approved, but the plan has changed since";
}
