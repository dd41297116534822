import type { GoalProposal } from "../../machines/contract.ts";
import type { EventOf } from "../../machines/events.ts";
import type { Host } from "../host/host.ts";
import type { Services } from "../host/services.ts";
import { AUDIT_SETTINGS, DEFAULTS, setting } from "../host/settings.ts";
import { sideCallHost } from "../host/side-call.ts";
import { reviewResult } from "../prompts/goal-planner.ts";
import { errorMessage } from "../text.ts";
import type { SideFailure } from "../verify/audit-types.ts";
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
	const outcome = await askReviewer(host, proposal, signal).catch(
		(error: unknown): SideFailure => ({ failure: errorMessage(error) }),
	);
	if (signal.aborted) throw new Error("The review was stopped.");
	const review: Review =
		"failure" in outcome ? { decision: "error", reason: outcome.failure, userReviewItems: [] } : outcome;
	const failure = "failure" in outcome && outcome.fault;
	host.demand(failure ? { type: "failReview", planning, failure } : { type: "reviewProposal", planning, review });
	if (!host.state.planning.matches("drafting")) batch.close();
	if (host.isLive) throw new Error(reviewResult(review));
	return reviewResult(review);
}

async function askReviewer(host: Host, proposal: GoalProposal, signal: AbortSignal): Promise<Review | SideFailure> {
	const { reviewProposal } = await import("../verify/reviewer.ts");
	const idleSeconds = setting(host.ctx, AUDIT_SETTINGS, "proposalSemanticReviewIdleTimeoutSeconds");
	const { request, feedback } = host.state.planning.context;
	const input = {
		request: [request || proposal.objective, feedback].filter(Boolean).join("\n"),
		proposal,
		idleMs: (idleSeconds ?? DEFAULTS.proposalSemanticReviewIdleTimeoutSeconds) * 1000,
	};
	return reviewProposal(sideCallHost(host), sessionCandidate(host), input, signal);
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
