import assert from "node:assert/strict";
import { nextMove } from "../../../machines/graph.ts";
import { offeredTools } from "../../../machines/scope.ts";
import { briefAfterCompaction } from "../../../src/prompts/brief.ts";
import { planOf } from "./inputs.ts";
import { expectedStatus, isBusy, isPlanning, isUnderWay, isUnfinished } from "./reference.ts";
import { canBeOrdered } from "./reference-plan.ts";

const isDone = ({ status }) => status === "done";

export function assertMatchesReference({ session, model }) {
	const { error, cost: _, ...shown } = session.status;
	assert.deepEqual(shown, expectedStatus(model));
	assert.equal(session.live, isBusy(model), "A run is alive exactly while there is work in flight");
	assert(error !== "" || !model.breaker, "A breaker gives no reason");
	if (!isUnderWay(model)) return;

	const outline = ({ objective, contract, phases, tasks }) => [
		objective,
		contract,
		phases.map(({ status, description }) => [status, description]),
		tasks.map(({ phase, description, blockedBy }) => [phase, description, blockedBy]),
	];
	const plan = planOf(session);
	assert.deepEqual([outline(plan), plan.guidance], [outline(model.plan), model.guidance]);
}

/** The promises about any two states in a row. They hold whatever the reference says. */
export function assertPromisesKept({ session }, { before, input }) {
	const [was, now] = [before, session].map(planOf);
	assert(canBeOrdered(now.tasks), "The graph has a cycle");
	if (!before.state.execution.hasTag("open") || input.type === "startPlanning") return;
	assert.equal(now.id, was.id, "Spend is summed by plan id, so the id must last");
	if (input.type === "startTaskPlan") return assert.equal(was.kind, "task", "An audited plan was replaced");

	const contractOf = ({ kind, objective, description, contract, phases }) => [
		[kind, objective, description, contract],
		phases.map(({ acceptanceCriteria }) => acceptanceCriteria),
	];
	assert.deepEqual(contractOf(now), contractOf(was), "The contract changed");
	for (const task of was.tasks.filter(isDone)) assert.deepEqual(now.tasks[task.id - 1], task, "Done is not final");
	for (const task of now.tasks.filter((task) => isDone(task) && !isDone(was.tasks[task.id - 1]))) {
		const earlier = [
			...task.blockedBy.map((id) => was.tasks[id - 1]),
			...was.phases.filter(({ id }) => id < task.phase),
		];
		assert(earlier.every(isDone), "A task is done before its dependencies or an earlier phase");
	}
	for (const phase of was.phases.filter((phase) => !isDone(phase) && isDone(now.phases[phase.id - 1]))) {
		assert(now.tasks.filter((task) => task.phase === phase.id).every(isDone), "A phase closed with work open");
		if (was.kind === "goal") assertApproved(phase, input);
	}
	if (!session.state.execution.matches({ closed: "done" })) return;
	assert([...now.tasks, ...now.phases].every(isDone), "The goal closed with work open");
	if (was.kind !== "task") assertApproved(was, input);
}

function assertApproved({ audit, revision }, { fingerprint }) {
	assert.deepEqual([audit?.result, audit?.revision, audit?.fingerprint], ["approved", revision, fingerprint]);
}

export function assertBriefs({ session, model }) {
	if (!isUnderWay(model)) return;
	const brief = briefAfterCompaction(session.state);
	const { task } = nextMove(planOf(session));
	assert(brief.includes(model.plan.objective), `The brief lacks the objective: ${brief}`);
	assert(!task || brief.includes(task.subject), `The brief lacks the current task: ${brief}`);
}

export function assertCancels({ session, model }) {
	if (!isUnfinished(model)) return;
	const { state, status, live } = session.copy().given({ type: "cancel" });
	assert.deepEqual([status.state, live, offeredTools(state)], [isPlanning(model) ? "idle" : "cancelled", false, []]);
}
