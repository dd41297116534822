import assert from "node:assert/strict";
import { currentTask } from "../../machines/plan.ts";
import { offeredTools, whyBlocked, withheldTools } from "../../machines/scope.ts";
import { evolve } from "../../machines/state.ts";
import { TOOLS } from "./inputs.ts";
import { expectedStatus, isBusy, isPlanning, isUnfinished, REFUSED } from "./reference.ts";
import { refold } from "./session.ts";

const BOOKKEEPING = ["syncJournal", "announceStanding", "announceResult"];
const SPENDING = ["promptPlanner", "remindPlanner", "promptStep", "nudge", "evaluate", "promptPlan", "continuePlan"];

/** As JSON would hold it, since a field that is undefined and one that is absent mean the same. */
function contents({ nextCap, ...machines }) {
	return JSON.parse(JSON.stringify([nextCap, Object.values(machines).map(({ value, context }) => [value, context])]));
}

export function assertMatchesReference({ session, model }) {
	const { state, status, live } = session;
	const { error, cost: _, ...shown } = status;
	assert.deepEqual(shown, expectedStatus(model));
	assert(status.state !== "failed" || error !== "", "A failure gives no reason");
	assert.equal(live, isBusy(model), "A run is alive exactly while there is work in flight");

	const { plan } = state.execution.context;
	if (isPlanning(model)) assert.deepEqual(state.planning.context.grants, model.grants);
	if (model.run) assert.deepEqual([plan.grants, plan.guidance], [model.grants, model.run.guidance]);
	assertScope(state, model);
}

function assertScope(state, { phase, run }) {
	const names = TOOLS.map(({ name }) => name);
	const step = phase === "working" ? run.tasks.at(-1) : undefined;
	const callable = step?.tools ?? names.filter((name) => phase !== "drafting" || name !== "edit");
	assert.deepEqual(
		names.filter((name) => !whyBlocked(state, name)),
		callable,
	);
	assert.deepEqual(offeredTools(state), { drafting: ["dc_plan_commit"], working: ["dc_step_report"] }[phase] ?? []);
	assert(
		offeredTools(state).every((name) => !whyBlocked(state, name)),
		"A tool is offered but blocked",
	);

	// To spare the prompt cache, the model may also be shown the rest of the plan's tools.
	const withheld = withheldTools(state);
	const unneeded = step?.active.filter((name) => !step.tools.includes(name)) ?? [];
	const isDear = step && !step.cheapToRedeclare;
	const tolerated = isDear ? [...Object.keys(run.approved ?? {}), ...run.tasks.flatMap(({ tools }) => tools)] : [];
	assert.deepEqual(
		withheld,
		unneeded.filter((name) => withheld.includes(name) || !tolerated.includes(name)),
	);
}

/** What holds for a decision about any kind of plan. */
export function assertRecorded({ session }, { input, before, refusal, entry, actions, expectedWork }) {
	const types = actions.map(({ type }) => type);
	const work = refusal === undefined ? types.filter((type) => !BOOKKEEPING.includes(type)) : REFUSED;
	assert.deepEqual({ input, work }, { input, work: expectedWork });
	if (refusal !== undefined) assert.match(refusal, /\w.*\.$/, "A refusal gives no reason");
	if (refusal !== undefined || !entry) {
		assert.deepEqual([entry, actions], [undefined, []], "Nothing is done that is not recorded");
		return;
	}
	assert.equal(session.fold.damage, undefined);
	const unstored = evolve(before.fold.state, entry.events).state;
	assert.deepEqual(contents(session.fold.state), contents(unstored), "The entry reads back differently from JSON");
	assert(session.live || !types.some((type) => SPENDING.includes(type)), "Work is asked of a plan that is not live");
}

export function assertDecision(world, outcome) {
	assertRecorded(world, outcome);
	const { session } = world;
	const { before, actions } = outcome;
	const types = actions.map(({ type }) => type);
	const [was, now] = [before, session].map(({ state }) => state.execution.context.plan);
	const finished = (plan) => plan.tasks.filter(({ status }) => status === "done" || status === "skipped");
	if (!before.state.execution.hasTag("open")) return;
	assert.deepEqual(finished(now).slice(0, finished(was).length), finished(was), "A finished step changed");
	if (finished(now).some(({ id, status }) => status === "done" && was.tasks[id - 1].status !== "done")) {
		assert(types.includes("syncJournal"), "A finished step is not flushed to disk");
	}
	if (types.includes("promptStep")) {
		assert(!finished(was).some(({ id }) => id === currentTask(now).id), "A finished step is prompted again");
	}
}

export function assertRefolds({ branch, fold }) {
	const again = refold(branch);
	assert.deepEqual([again.seq, again.damage, contents(again.state)], [fold.seq, undefined, contents(fold.state)]);
}

export function assertCancels({ session, model }) {
	if (!isUnfinished(model)) return;
	const { state, status, live } = session.copy().given({ type: "cancel" });
	assert.equal(status.state, isPlanning(model) ? "idle" : "cancelled");
	assert.deepEqual([live, withheldTools(state), offeredTools(state)], [false, [], []]);
}
