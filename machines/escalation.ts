import { MAX_EMPTY_REPLIES, MAX_RUNS_WITHOUT_PROGRESS, MAX_RUNS_WITHOUT_TOOLS } from "./breakers.ts";
import { failedAttempts } from "./check-records.ts";
import { claimedTask, describeFaults } from "./checks.ts";
import type { Event } from "./events.ts";
import type { Execution } from "./execution-context.ts";
import { nextMove } from "./graph.ts";
import { currentPhase, type Plan, phaseById, taskById } from "./plan.ts";
import { conclude } from "./plan-edits.ts";
import { isModelsTurn, type State } from "./state.ts";

const FAILURES_BEFORE_ESCALATION = 2;

/** What the handoff makes of a plan's events. They lead from `before` to `state`. */
export function followPlan(before: State, state: State, events: readonly Event[]): Event[] {
	const { handoff, execution } = state;
	if (handoff.matches("off")) return [];
	const has = (type: Event["type"]): boolean => events.some((event) => event.type === type);
	if (has("planning.started")) return [{ type: "handoff.rearmed" }];
	if (handoff.matches({ armed: "gateClosed" }))
		return has("plan.started") || has("plan.replaced") ? [{ type: "handoff.opened" }] : [];
	if (handoff.matches({ handedOver: "escalated" })) {
		const isDropped = has("plan.replaced") && !keepsEscalatedTask(state);
		const isGone = !execution.hasTag("open") || has("plan.started") || has("program.edited") || isDropped;
		return isGone || isDealtWith(before.execution.context.plan, state) ? [{ type: "handoff.returned" }] : [];
	}
	const trouble = events.map((event) => troubleIn(execution.context, event)).find(Boolean);
	return (trouble && escalate(state, trouble.why, trouble.task)) || [];
}

/** The planner takes the work back, unless it has had it once already. */
export function escalate(state: State, why: string, task = taskAtWork(state.execution.context)): Event[] | undefined {
	const { handoff, execution } = state;
	if (!handoff.matches({ handedOver: "executing" }) || !isModelsTurn(state) || !execution.hasTag("open"))
		return undefined;
	const work = nameWork(execution.context, task);
	return handoff.context.escalations.includes(work) ? undefined : [{ type: "handoff.escalated", work, why }];
}

/** With no task, it is the closing of the open phase, or else of the goal. */
function nameWork({ plan }: Execution, id: number): string {
	const task = taskById(plan, id);
	if (!task) return `${plan.id} closing ${currentPhase(plan)?.id ?? 0}`;
	// A replaced Task Plan keeps its id, and gives the same numbers to other tasks.
	return `${plan.id} task ${id}${plan.kind === "task" ? ` ${task.subject}` : ""}`;
}

function keepsEscalatedTask({ handoff, execution: { context } }: State): boolean {
	return context.plan.tasks.some(({ id }) => nameWork(context, id) === handoff.context.escalations.at(-1));
}

function taskAtWork({ plan }: Execution): number {
	const move = nextMove(plan);
	if (move.kind === "unblock") return move.tasks[0]?.id ?? 0;
	return move.kind === "work" ? move.task.id : 0;
}

/** Only a change counts: the planner may be given a task that is blocked already, or work whose approval is void. */
function isDealtWith(earlier: Plan, { handoff, execution }: State): boolean {
	const { plan } = execution.context;
	const [, kind, number] = handoff.context.escalations.at(-1)?.split(" ") ?? [];
	const id = Number(number);
	if (kind === "task") {
		const status = taskById(plan, id)?.status;
		return status !== taskById(earlier, id)?.status && status !== "pending" && status !== "in_progress";
	}
	const phase = phaseById(plan, id);
	const { audit } = phase ?? plan;
	const isNew = audit !== (phaseById(earlier, id) ?? earlier).audit;
	return phase?.status === "done" || (isNew && audit?.result === "approved");
}

function troubleIn(context: Execution, event: Event): { why: string; task?: number } | undefined {
	const { breakers, turn, claim, failedRound } = context;
	switch (event.type) {
		case "checks.reported":
			// With a low limit, the planner still gets the last attempt.
			if (!failedRound || failedAttempts(context) < Math.min(FAILURES_BEFORE_ESCALATION, event.maxAttempts - 1))
				return undefined;
			return { why: describeFaults(failedRound), task: claimedTask(claim) ?? 0 };
		case "audit.reported": {
			const unmet = event.findings.filter(({ met }) => met === false).map(({ id }) => id);
			return conclude(event.findings) === "rejected"
				? { why: `The audit rejected criterion ${unmet.join(", ")}.`, task: 0 }
				: undefined;
		}
		case "run.ended":
			if (breakers.runsWithoutTools === MAX_RUNS_WITHOUT_TOOLS - 1)
				return { why: "It keeps stopping without using a tool." };
			return breakers.runsWithoutProgress === MAX_RUNS_WITHOUT_PROGRESS - 1
				? { why: "Its last runs changed nothing." }
				: undefined;
		case "reply.ended":
			return turn.emptyReplies === MAX_EMPTY_REPLIES - 1
				? { why: "Its replies keep coming blank or cut off." }
				: undefined;
		default:
			return undefined;
	}
}
