// The promises of prewalk, escalation and the budget. They hold for every decision, recorded or not.

import assert from "node:assert/strict";
import { isDeepStrictEqual as isSame } from "node:util";
import { showsNudge, wantedSelection } from "../../../machines/decide-handoff.ts";
import { nextMove } from "../../../machines/graph.ts";
import { hasPassed } from "../checks/ledger.ts";
import { expectedSelection, follow, isOnExecutor } from "./reference.ts";

const ASKING = ["promptPlanner", "remindPlanner", "promptStep", "nudge", "promptPlan", "continuePlan"];
const IN_TURN = ["working", "choosing"];

const does = ({ actions }, wanted) => actions.some(({ type }) => type === wanted);

/** Holds the decision to the promises, and gives prewalk as it stands afterwards. */
export function judgePrewalk(world, outcome) {
	const { input, before } = outcome;
	const followed = follow(before.prewalk, input, before);
	const prewalk = judgeEscalation(world, outcome, judgeSteering(world, outcome, followed));
	const [was, now] = [before, world].map(({ session }) => wantedSelection(session.state));
	assert.deepEqual(now, expectedSelection(prewalk), "The wrong model is wanted");
	if (input.type === "chooseModel") {
		assert(!now || isSame(now, input.selection), "The user's choice does not win");
		assert(!does(outcome, "selectModel"), "The user's choice is answered with a switch");
	} else assert(!now || isSame(was, now) || does(outcome, "selectModel"), "The wanted model is not selected");
	const handsOver = before.prewalk.stage === "armed" && prewalk.stage === "handedOver";
	assert.equal(does(outcome, "briefExecutor"), handsOver, "The checklist comes with the handoff, and only then");
	assert.equal(showsNudge(world.session.state), prewalk.stage === "armed" && prewalk.isNudged, "The nudge lingers");
	return prewalk;
}

function judgeSteering(world, outcome, prewalk) {
	const [nudges, pushes] = ["nudgeToPlan", "pushOn"].map((type) => does(outcome, type));
	const { input } = outcome;
	const maySteer = prewalk.stage === "armed" && !world.isPlanning && !world.hasOpenRun;
	assert(maySteer || !(nudges || pushes), "Prewalk steers a plan, or the executor");
	assert(!nudges || !prewalk.isNudged, "The planner is nudged twice");
	const endsTurn = maySteer && input.type === "endTurn";
	assert(!(endsTurn && nudges) || input.usedTools, "A plain answer is followed by a nudge");
	assert(
		!(endsTurn && input.usedTools) || prewalk.isGateOpen || prewalk.isNudged || nudges,
		"The planner is not nudged",
	);
	const earnsPush = endsTurn && prewalk.isNudged && !input.usedTools && prewalk.pushes === 0;
	assert.equal(pushes, earnsPush, "A turn with no tool call gets one push");
	return { ...prewalk, isNudged: prewalk.isNudged || nudges, pushes: prewalk.pushes + Number(pushes) };
}

/** A task, or else the closing of a phase or (0) of the goal. */
export function workAtHand({ context: { plan } }, claimed) {
	const move = plan.kind === "program" ? { task: plan.tasks.findLast(isInProgress) } : nextMove(plan);
	const task = claimed ?? (move.task ?? move.tasks?.[0])?.id;
	const phase = plan.phases.find(({ status }) => status !== "done")?.id ?? 0;
	const subject = plan.kind === "task" && plan.tasks[task - 1]?.subject;
	return task ? { plan: plan.id, task, subject } : { plan: plan.id, phase };
}

const isInProgress = ({ status }) => status === "in_progress";

export const mayEscalate = (prewalk, work) => isOnExecutor(prewalk) && !prewalk.taken.some((had) => isSame(had, work));

function judgeEscalation(world, outcome, prewalk) {
	const { input } = outcome;
	const escalates = does(outcome, "briefPlanner");
	if (prewalk.held) {
		assert(!escalates, "The planner is briefed while it has the work");
		return isOver(prewalk.held, world, outcome) ? { ...prewalk, held: undefined } : prewalk;
	}
	const work = workAtHand(world, input.type === "reportChecks" ? world.ledger.claimed : undefined);
	const isPossible = mayEscalate(prewalk, work) && IN_TURN.includes(world.phase);
	assert(isPossible || !escalates, "The planner takes the same work twice, or work that no one is at");
	// How near a breaker is shows only when it trips, which the move `stall` sees to.
	if (input.type !== "endRun" && input.type !== "endReply") {
		assert.equal(escalates, isPossible && isTrouble(world, input), "Escalation does not follow the trouble");
	}
	if (input.type === "detectLoop") assert(escalates || !mayEscalate(prewalk, workAtHand(outcome.before)));
	return escalates ? { ...prewalk, held: work, taken: [...prewalk.taken, work] } : prewalk;
}

function isTrouble({ ledger, maxAttempts }, { type, round, report }) {
	if (type === "reportAudit") return report.findings.some(({ met }) => met === false);
	if (type !== "reportChecks") return type === "detectLoop";
	return !hasPassed(round) && ledger.failures[ledger.claimed] >= Math.min(2, maxAttempts - 1);
}

function isOver({ plan: id, task, subject, phase }, { context: { plan }, hasOpenRun }, { input, before, entry }) {
	if (!hasOpenRun || plan.id !== id || input.edit) return true;
	if (entry && input.type === "startTaskPlan" && !(task && plan.tasks[task - 1]?.subject === subject)) return true;
	if (task) {
		const [was, now] = [before.context.plan, plan].map(({ tasks }) => tasks[task - 1]?.status);
		return now !== was && now !== "pending" && now !== "in_progress";
	}
	const isOverruled = entry?.events.some(({ type }) => type === "audit.accepted");
	const isApproved = isOverruled || input.report?.findings.every(({ met }) => met);
	const audited = workAtHand(before, 0).phase;
	return plan.phases[phase - 1]?.status === "done" || (isApproved && audited === phase);
}

export function assertWithinBudget(world, outcome) {
	const { input, before, actions } = outcome;
	const { session, isOverBudget } = world;
	assert.deepEqual(world.recordedCaps, world.caps, "A plan has the wrong budget");
	assert(!isOverBudget || !actions.some(({ type }) => ASKING.includes(type)), "The model is asked over budget");
	if (isOverBudget && input.type === "requestModel") assert(!session.live, "A request goes out over budget");
	if (session.status.pauseReason === "budget" && before.session.status.pauseReason !== "budget") {
		assert(isOverBudget, "A plan pauses within its budget");
	}
}
