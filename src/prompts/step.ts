import type { Nudge, StepOccasion } from "../../machines/actions.ts";
import type { Execution } from "../../machines/execution-context.ts";
import { currentTask, type Plan, type Task, taskById } from "../../machines/plan.ts";
import { REPORT_TOOL } from "../../machines/scope.ts";
import { clip, lines, listOrNone } from "../text.ts";
import { checkTerms, openFailure, protectTerms } from "./checks.ts";
import { frame } from "./frame.ts";

const MAX_FILE_LIST = 2000;

export function stepPrompt(
	context: Execution,
	occasion: StepOccasion,
	canReport: boolean,
	changedFiles: readonly string[] | undefined,
): string {
	const { plan } = context;
	const task = currentTask(plan);
	if (!task) throw new Error("There is no step to prompt for.");
	if (occasion === "outage") {
		return frame(`Continue: ${task.subject}`, `The last request failed at the provider. ${howToEnd(canReport)}`);
	}
	const history = {
		first: task.id === 1 ? purpose(plan) : afterFailure(taskById(plan, task.id - 1)),
		interrupted: lines(interruptionNote(changedFiles), openFailure(context)),
		retry: openFailure(context) ?? `This step was not finished (${task.summary}). The user wants it tried again.`,
	}[occasion];
	return frame(
		`Plan step: ${task.subject}\n\n${task.description}`,
		lines(history, stepTerms(task), protectTerms(plan.protect), howToEnd(canReport)),
	);
}

function afterFailure(previous: Task | undefined): string | false {
	return !!previous?.isRolledBack && "The last attempt was given up, and its changes to the files have been undone.";
}

export function interruptionNote(changedFiles: readonly string[] | undefined): string {
	return lines(
		"This work was interrupted, and part of it may be done. Look at the current state first, and do not repeat what already took effect.",
		changedFiles && `Files changed since it began: ${clip(listOrNone(changedFiles), MAX_FILE_LIST)}`,
	);
}

/** The plan may run in a session that never saw its planning. */
export function purpose({ description }: Plan): string | false {
	return description !== "" && `The whole plan's objective: ${description}`;
}

/** What a step must produce, and with what. */
export function stepTerms(task: Task): string {
	const { step, isRepair } = task;
	if (!step) return "";
	return lines(
		...step.context.map((result) => `Result of an earlier step: ${result}`),
		step.expected !== "" && `Expected result: ${step.expected}`,
		step.skills.length > 0 && `Skills to follow: ${step.skills.join(", ")}`,
		!isRepair &&
			step.outputs &&
			`Report these in outputs: ${step.outputs.map(({ name, type }) => `${name} (${type})`).join(", ")}`,
		checkTerms(task),
		`Tools for this step: ${listOrNone(step.tools)}`,
	);
}

export function stepNudge(why: Nudge, canReport: boolean): string {
	const reason = {
		answered: "Now go on with the step, following what the user said.",
		unreported: "The step is still open.",
		cut_off: "Your reply was cut off. Go on, in smaller pieces.",
	}[why];
	return `${reason} ${howToEnd(canReport)}`;
}

export function howToEnd(canReport: boolean): string {
	return canReport
		? `Do only this step, then call ${REPORT_TOOL}: done, or blocked if you cannot finish or need the user.`
		: "Do only this step, then reply with a short summary of the result.";
}
