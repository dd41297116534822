import { MASK_OPENING } from "../host/entry-types.ts";

export const COMMIT_DESCRIPTION =
	"Hand in the finished plan for the user's review. This ends your turn and runs nothing. Give plain text, never DML.";

export const COMMIT_FIELDS = {
	slug: "File name, such as add_login",
	instruction: "What to do, complete in itself",
	requiredTools: "Exact names of all the tools the step needs; empty for dml",
	expectedResult: "What is true once the step is done",
	outputs: "Values that the step must report, for continueWhen and later steps",
	continueWhen: "The step fails unless this holds for one of its outputs",
	alternatives: "Other instructions, tried in order if the step fails",
	rollback: "Undo the files that a failed attempt changed",
	acceptanceCriteria: "Only if the result needs an independent audit at the end, which costs extra",
	finalSynthesis: "What a closing report should cover; without it the steps' summaries are shown",
	failureMessage: "Shown if a step fails",
};

export const COMMIT_ACCEPTED = "The plan is with the user for review. Do not start on it.";

export function commitRefusal(problems: readonly string[]): string {
	return `The plan was not accepted. Mend all of this, then send the whole plan again:\n- ${problems.join("\n- ")}`;
}

export const REPORT_DESCRIPTION =
	"End the current plan step. Send it last; it may share a reply with your final tool calls.";

export const REPORT_SUMMARY = "done: the result, with what later steps need. blocked: the obstacle, or your question";

export const REPORT_OUTPUTS = "By name, if the step asks for any";

export const REPORT_TOO_EARLY = "You have not been given a step yet. Answer the user in plain text.";

export const REPORT_ACCEPTED = "Recorded.";

export const GRAPH_DESCRIPTIONS = {
	task_plan:
		"Start a tracked plan for work of several steps, or replace the current one whole. Never for a question or one-step work. " +
		"Descriptions say why and how. checks are shell commands that must exit 0 when a task is claimed, and at closing unless once. Tasks are numbered from 1. For an independent audit you can only recommend /dgoal to the user.",
	plan_create: "Add a task to the plan.",
	plan_read: "Show the plan or one item, or get a masked output back by its id.",
	plan_update:
		"Change the plan. A ready task can go straight to done, with evidence, in the same reply as its last tool call; " +
		"the result names the next task. blocked needs a reason. Close the goal (done) with summary and verification, " +
		"or set it to paused with a reason when you need the user.",
	phase_plan:
		"Propose a Phase Plan, whose whole goal is audited once at the end. Tasks are numbered from 1 across phases.",
	goal_plan: "Propose a Goal Plan, audited after each phase and at the end. Tasks are numbered from 1 across phases.",
	phase_check: "Have the open phase audited once its tasks are done. This records a verdict and closes nothing.",
	goal_check: "Have the whole goal audited once all phases are closed. This records a verdict and closes nothing.",
};

export const GRAPH_FIELDS = {
	protect: "Globs of existing files, such as tests, that the work must not change",
	evidence: "How an auditor who can only read files and run the check can tell",
	check: "Shell command that exits 0 if it holds; needed if anything must be run",
	verification: "How the finished goal will be verified",
	userReviewItems: "What only a person can judge; never blocks",
};

export const DC_RUN_DESCRIPTION =
	"Run a DML skill from .pi/deepclause/skills and get its answer. To write one, read .pi/deepclause/AGENTS.md first.";

export const DC_RUN_RESULTS = {
	disabled: "dc_run is disabled. Only the user can enable it, with /dc-tool enable.",
	noAnswer: "The skill ended without an answer.",
	stopped: (state: string): string => `The skill did not finish (${state}).`,
};

export function maskPointer(output: number, droppedArguments: readonly string[]): string {
	const also = droppedArguments.length > 0 ? `, with the call's ${droppedArguments.join(" and ")}` : "";
	return `${MASK_OPENING}${also}. plan_read output ${output}]`;
}

export const NO_SUCH_OUTPUT = "There is no such output. Give as id the number in a masked result.";

export const NO_UPDATE_TOOL = "pi was started without plan_update, so no plan could be kept. Do the work without one.";
