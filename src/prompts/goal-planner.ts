import type { Planning } from "../../machines/planning.ts";
import { lines } from "../text.ts";

export function goalRules({ request }: Planning): string {
	return lines(
		request === "" && "The user gave no objective, so take it from the conversation.",
		"The user wants an audited plan. Propose it; do not start the work. edit and write are blocked, and nothing else may change the project either.",
		"Read the code and docs that matter, then call one of:",
		"- phase_plan: one independent audit, at the end. The usual choice.",
		"- goal_plan: an audit after each phase too, for when later phases build on results that must be right.",
		"Once the user confirms, the criteria are frozen. An auditor who has not seen this conversation judges them by reading files and running each criterion's check, so give a check wherever something must be run. What only a person can judge goes in userReviewItems.",
		"Give a task checks where a command can show that it is done. A check passes by exiting 0, whatever it prints, and must end by itself. List in protect the existing tests that must stay as they are, and none that the work has to edit.",
		"Before you submit, make sure that the criteria cover the result end to end, its callers and its failure paths, and that the tasks lead there. Use few phases. Each description says why the item exists and how to go about it.",
	);
}

export function reviewResult(review: { decision: "approve" | "revise" | "error"; reason: string }): string {
	if (review.decision === "approve")
		return "The proposal passed its review, and is with the user. Do not start on it.";
	if (review.decision === "revise")
		return `The review sent the proposal back: ${review.reason}\nMend that, then submit the whole plan again.`;
	return `The review could not run, which is not a rejection: ${review.reason}\nSubmit the same plan again.`;
}
