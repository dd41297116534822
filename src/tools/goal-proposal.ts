import type { GoalProposal } from "../../machines/contract.ts";
import type { EventOf } from "../../machines/events.ts";
import type { Host } from "../host/host.ts";
import { rateLimitIn } from "../host/provider-failure.ts";
import type { Services } from "../host/services.ts";
import { AUDIT_SETTINGS, DEFAULTS, setting } from "../host/settings.ts";
import { sideCallHost } from "../host/side-call.ts";
import { reviewResult } from "../prompts/goal-planner.ts";
import { errorMessage } from "../text.ts";
import { sessionCandidate } from "../verify/candidates.ts";
import type { AuditedPlan } from "./graph-schemas.ts";

type Review = Omit<EventOf<"planning.reviewed">, "type">;

/** Code checks the structure, a model judges the meaning, and then the user decides. */
export async function proposeGoal(
	{ host, batch }: Services,
	kind: GoalProposal["kind"],
	args: AuditedPlan,
	turnSignal: AbortSignal | undefined,
): Promise<string> {
	const proposal = toProposal(kind, args);
	host.demand({ type: "proposeGoal", proposal });
	const planning = host.state.planning.context.id;
	const signal = AbortSignal.any([host.runSignal, ...(turnSignal ? [turnSignal] : [])]);
	const review = await askReviewer(host, proposal, signal).catch(
		(error: unknown): Review => ({ decision: "error", reason: errorMessage(error), userReviewItems: [] }),
	);
	if (signal.aborted) throw new Error("The review was stopped.");
	host.demand({ type: "reviewProposal", planning, review });
	const failure = review.decision === "error" && rateLimitIn(review.reason);
	if (failure) host.dispatch({ type: "failTurn", failure });
	if (!host.state.planning.matches("drafting")) batch.close();
	if (host.isLive) throw new Error(reviewResult(review));
	return reviewResult(review);
}

async function askReviewer(host: Host, proposal: GoalProposal, signal: AbortSignal): Promise<Review> {
	const { reviewProposal } = await import("../verify/reviewer.ts");
	const idleSeconds = setting(host.ctx, AUDIT_SETTINGS, "proposalSemanticReviewIdleTimeoutSeconds");
	const { request, feedback } = host.state.planning.context;
	const input = {
		request: [request || proposal.objective, feedback].filter(Boolean).join("\n"),
		proposal,
		idleMs: (idleSeconds ?? DEFAULTS.proposalSemanticReviewIdleTimeoutSeconds) * 1000,
	};
	const verdict = await reviewProposal(sideCallHost(host), sessionCandidate(host), input, signal);
	if ("failure" in verdict) throw new Error(verdict.failure);
	return verdict;
}

function toProposal(kind: GoalProposal["kind"], args: AuditedPlan): GoalProposal {
	const {
		objective,
		description,
		verification,
		acceptanceCriteria,
		userReviewItems = [],
		nonGoals = [],
		guardrails = [],
		protect = [],
	} = args;
	return {
		kind,
		objective,
		description,
		contract: {
			verification,
			acceptanceCriteria,
			userReviewItems,
			nonGoals,
			guardrails,
			protect: protect.filter((glob) => glob.trim()),
		},
		phases: args.phases.map(({ tasks: _, ...phase }) => ({ acceptanceCriteria: [], ...phase })),
		tasks: args.phases.flatMap(({ tasks }, at) => tasks.map((task) => ({ ...task, phase: at + 1 }))),
	};
}
