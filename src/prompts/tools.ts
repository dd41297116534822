export const COMMIT_DESCRIPTION =
	"Hand in the finished plan for the user's review. This ends your turn and runs nothing. Give plain text, never DML.";

export const COMMIT_FIELDS = {
	slug: "File name, such as add_login",
	instruction: "What to do, complete in itself",
	requiredTools: "Exact names of all the tools the step needs; empty for dml",
	expectedResult: "What is true once the step is done",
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

export const REPORT_ACCEPTED = "Recorded.";
