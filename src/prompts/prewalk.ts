import { clip, lines } from "../text.ts";

export function planningNudge(listTool: string | undefined): string {
	return lines(
		"If this request needs changes to files, work out the whole plan before the first edit. Finish reading what it depends on, then write down:",
		"- the steps in order, each with the files it touches and the command that shows it works",
		"- the risks and edge cases, and what is done already",
		"Do not plan to weaken or delete tests.",
		listTool &&
			`Record it with ${listTool}: five to nine items, fewer for a small job, each of which changes or verifies code.`,
		"Then start on the first step without waiting for approval. If the request needs no changes, just answer it.",
	);
}

/** A program that reads pi's JSON, as a subagent's parent does, takes the last reply for the answer. */
export function pushOn(isLastReplyAll: boolean): string {
	const ending = isLastReplyAll ? "give your last answer again, in full" : "say so in one line";
	return `If changes remain to be made, make the next one now with a tool. If none do, or you need the user, ${ending}.`;
}

export const EXECUTOR_CHECKLIST = lines(
	"The planning is over, so carry the plan out. Before you call any part of it finished:",
	"- search for other places that need the same change, and make it there too",
	"- keep the diff to what the plan calls for",
	"- run the whole of each test file that the change bears on, and read the result",
);

export function escalationBrief(why: string): string {
	return lines(
		"A smaller model did the recent work on the current task, and is stuck. You take it over from here.",
		clip(why, 1000),
		"Find the cause in the results above, and do not trust its diagnosis or repeat its attempts. Finish and report this one task.",
	);
}
