import { tasksAtFault } from "../../../machines/check-records.ts";
import type { Event } from "../../../machines/events.ts";
import type { Execution } from "../../../machines/execution-context.ts";
import { currentPhase, taskById } from "../../../machines/plan.ts";
import { latestAudit } from "../../../machines/plan-edits.ts";
import { failedStep } from "../../../machines/program.ts";
import type { Restore } from "../../../machines/schemas.ts";
import type { Pen } from "../markdown.ts";
import { scopeName } from "../plan-text.ts";
import type { Decision } from "./history.ts";

const MAX_NAMED = 5;
const SUBJECT_LENGTH = 100;

/** What the user overruled in one decision, as Markdown sentences. */
export function describeOverrides(decision: Decision, pen: Pen): string[] {
	const named = decision.events.flatMap((event) => describeOverride(event, decision.before.context, pen) ?? []);
	// Every override resumes the plan. Only a resume by itself is a retry.
	const deeds = named.length > 0 ? named : (describeRetry(decision, pen) ?? []);
	return [deeds].flat().map((deed) => `The user ${deed}`);
}

function describeOverride(event: Event, context: Execution, pen: Pen): string | undefined {
	const { plan } = context;
	const task = (id: number): string => `task ${id}: ${pen.text(taskById(plan, id)?.subject ?? "", SUBJECT_LENGTH)}`;
	const audit = `audit of ${scopeName(currentPhase(plan))}`;
	switch (event.type) {
		case "checks.accepted":
			return `accepted ${describeAccepted(context, pen)}`;
		case "audit.accepted": {
			const open = latestAudit(plan)?.findings.filter(({ met }) => met !== true) ?? [];
			const objection = `had not approved criterion ${some(open.map(({ id }) => `${id}`))}`;
			return `overruled the ${audit}, which ${open.length > 0 ? objection : "had given no verdict"}`;
		}
		case "audit.reopened":
			return `asked for another ${audit}`;
		case "task.skipped":
			return `skipped ${task(event.task)}`;
		case "task.reopened":
			return `reopened ${task(event.task)}`;
		case "plan.abandoned":
			return "let the plan fail";
		case "program.edited":
			return "went on with an edited program";
		case "restore.began":
			return describeRestore(event.restore, pen);
		default:
			return undefined;
	}
}

/** Follows `acceptRound`: a change to protected files is accepted apart from any failure. */
function describeAccepted(context: Execution, pen: Pen): string {
	const { failedRound: round } = context;
	if (!round) return "failing checks";
	const code = (items: readonly string[]): string => some(items.map((item) => pen.code(item)));
	if (round.changedProtected.length > 0) return `changes to protected files: ${code(round.changedProtected)}`;
	const failed = round.results.filter(({ outcome }) => outcome !== "pass").map(({ command }) => command);
	const tasks = tasksAtFault(context, round).map(({ id }) => `${id}`);
	const faults = [
		...(failed.length > 0 ? [`${code(failed)} did not pass`] : []),
		...(round.missing.length > 0 ? [`${code(round.missing)} did not exist`] : []),
	];
	return `${tasks.length > 0 ? `task ${some(tasks)}` : "the work"} although ${faults.join(" and ")}`;
}

/** A rollback is the program's own doing. */
function describeRestore({ cause, task }: Restore, pen: Pen): string | undefined {
	if (cause === "rollback") return undefined;
	if (cause === "undo") return "undid the last restore of the files";
	return task ? `rewound to before this task: ${pen.text(task, SUBJECT_LENGTH)}` : "rewound the plan";
}

function describeRetry({ events, before }: Decision, pen: Pen): string | undefined {
	const resumed = events.find((event) => event.type === "plan.resumed");
	if (!resumed) return undefined;
	const { program, pause, plan } = before.context;
	if (before.matches({ paused: "stuck" }) || before.matches({ closed: "failed" }))
		return `retried a step that had failed: ${pen.text(failedStep(program)?.effect.label ?? "", SUBJECT_LENGTH)}`;
	if (pause?.reason === "checks") return "retried after the checks had failed";
	if (pause?.reason === "audit") return `retried after the audit of ${scopeName(currentPhase(plan))} had not approved`;
	return undefined;
}

function some(items: readonly string[]): string {
	const rest = items.length > MAX_NAMED ? ` and ${items.length - MAX_NAMED} more` : "";
	return `${items.slice(0, MAX_NAMED).join(", ")}${rest}`;
}
