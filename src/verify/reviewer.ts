import { Type } from "typebox";
import type { GoalProposal } from "../../machines/contract.ts";
import { promptRoom } from "../prompts/excerpts.ts";
import { REVIEW_TOOL, REVIEWER_ROLE, reviewErrors, reviewPrompt } from "../prompts/review.ts";
import { clip, errorMessage } from "../text.ts";
import { repairArguments } from "../tools/repair.ts";
import type { Candidate, SideCallHost, SideFailure } from "./audit-types.ts";
import { fieldsOf, modelName, runSideAgent } from "./side-agent.ts";

const MAX_TURNS = 6;
const REASON_LENGTH = 4000;

const ReviewCall = Type.Object(
	{
		decision: Type.Enum(["approve", "revise"]),
		reason: Type.Optional(Type.String()),
		userReviewItems: Type.Optional(Type.Array(Type.String())),
	},
	{ additionalProperties: false },
);

interface Review {
	decision: "approve" | "revise";
	reason: string;
	userReviewItems: string[];
}

/** Asks whether an auditor could verify the contract. Never rejects, and a failure says nothing about the proposal. */
export async function reviewProposal(
	host: SideCallHost,
	candidate: Candidate,
	input: { request: string; proposal: GoalProposal; idleMs: number },
	signal: AbortSignal,
): Promise<Review | SideFailure> {
	try {
		const prompt = reviewPrompt(input.request, input.proposal, promptRoom(candidate.model.contextWindow));
		if (prompt === undefined) return { decision: "revise", reason: reviewErrors.tooLong, userReviewItems: [] };
		const verdictTool = { ...REVIEW_TOOL, parameters: ReviewCall, read: readReview };
		const job = { systemPrompt: REVIEWER_ROLE, prompt, tools: [], verdictTool, maxTurns: MAX_TURNS };
		const outcome = await runSideAgent(host, candidate, { ...job, idleMs: input.idleMs }, signal);
		if (signal.aborted) return { failure: "The review was cancelled." };
		if ("verdict" in outcome) return outcome.verdict;
		return { failure: `${modelName(candidate)}: ${outcome.failure}`, fault: outcome.fault };
	} catch (error) {
		return { failure: errorMessage(error) };
	}
}

function readReview(sent: unknown): Review {
	const fields = fieldsOf(repairArguments(ReviewCall, sent));
	const decision = trimmed(fields.decision).toLowerCase();
	if (decision !== "approve" && decision !== "revise") throw new Error(reviewErrors.badDecision);
	const reason = clip(trimmed(fields.reason), REASON_LENGTH);
	if (decision === "revise" && !reason) throw new Error(reviewErrors.noReason);
	const items = [fields.userReviewItems ?? []].flat();
	if (items.some((item) => item !== null && typeof item !== "string")) throw new Error(reviewErrors.badItems);
	return { decision, reason, userReviewItems: [...new Set(items.map(trimmed).filter(Boolean))] };
}

function trimmed(value: unknown): string {
	return typeof value === "string" ? value.trim() : "";
}
