import { expect } from "vitest";
import { isSpent } from "../../machines/budget.ts";
import { wantedSelection } from "../../machines/decide-handoff.ts";
import { lingeringTools, offeredTools, withheldTools } from "../../machines/scope.ts";
import { currentPlanId, isInFlight } from "../../machines/state.ts";
import { lifecycle, statusOf } from "../../machines/status.ts";
import { readTree } from "../../src/host/cursor.ts";
import { Ledger } from "../../src/host/ledger.ts";
import { DEFAULT_TOOLS } from "../support/plans.ts";
import { repeatedWork } from "./branch.ts";
import { isSideCall, roleOf } from "./honest-model.ts";
import { checkOf, isSound } from "./jobs.ts";

function freshSpend({ pi: { session }, witness }) {
	const ledger = new Ledger();
	readTree(session.sessionManager.getEntries(), session.sessionManager.getLeafId(), ledger);
	return ledger.of(currentPlanId(witness.fold.state));
}

/** After each move: pi is as a fresh fold of the branch says, and nothing has gone wrong on the way. */
export async function assertAtRest(world) {
	const { pi, witness } = world;
	const { entries } = witness;
	const { costByModel, budget, cost, ...status } = await pi.status();
	// A program goes on by itself while the user chats, and then there is no one moment to compare.
	if (entries === witness.entries) {
		const { fold, state, isLive } = witness;
		expect(fold.damage, "damage to the journal").toBeUndefined();
		expect({ ...status, cost: 0 }, "the status").toEqual(statusOf(fold, isLive, 0));
		expect(cost, "the cost").toBeCloseTo(freshSpend(world).dollars, 10);
		assertTools(pi, state);
		assertModel(pi.session.model.id, state);
	}
	expect(repeatedWork(pi.session.sessionManager.getBranch()), "finished work that was sent again").toEqual([]);
	expect(pi.errors, "errors in extensions").toEqual([]);
	expect(
		pi.ui.notices.filter((text) => /^Waymark stopped|Cannot read prop|is not a function|is stale/.test(text)),
	).toEqual([]);
}

function assertTools(pi, state) {
	const kept = DEFAULT_TOOLS.filter((name) => !withheldTools(state).includes(name));
	// A finished goal keeps its tools for its last request, to save the prompt cache.
	const mayLinger = !pi.session.isIdle && state.execution.matches({ closed: "done" });
	const lingering = pi.session.isIdle
		? []
		: lingeringTools(state).filter((name) => !offeredTools(state).includes(name));
	const active = pi.activeTools().filter((name) => !lingering.includes(name));
	const offered = mayLinger && state.planning.matches("idle") ? [] : offeredTools(state);
	expect(active, "the active tools").toEqual([...new Set([...kept, ...offered])].toSorted());
}

function assertModel(id, state) {
	const wanted = wantedSelection(state)?.model;
	if (wanted) expect(`scripted/${id}`, "the model").toBe(wanted);
}

/** As a request arrives: someone allowed it. */
export function assertAllowed(world, request) {
	const { state, isChatting } = world.witness;
	if (roleOf(request) === "summarizer") return;
	const isOwn = isChatting && !isSideCall(request);
	if (!isOwn)
		expect(lifecycle(state), `the plan, at a request of the ${roleOf(request)}`).not.toMatch(/paused|cancelled/);
	if (!isInFlight(state) || world.hasChangedTerms) return;
	const spend = freshSpend(world);
	if (!isOwn) expect(isSpent(spend.cap, spend), `a request of the ${roleOf(request)} past the budget`).toBe(false);
	if (!isSideCall(request)) assertModel(request.model, state);
}

/** As an entry is written: a task that becomes verified, or is so at closing, passes a check that the user approved. */
export function assertVerifiedIsTrue(world, before, after) {
	const [was, now] = [before, after].map((fold) => statusOf(fold, true, 0));
	const closes = now.state === "done" && was.state !== "done";
	const { tasks } = after.state.execution.context.plan;
	for (const [at, { verified, passed }] of now.tasks.entries()) {
		const isNew = verified !== was.tasks[at]?.verified || passed !== was.tasks[at]?.passed;
		if (!(verified || passed) || !(isNew || closes)) continue;
		const part = /Do part (\d)/.exec(tasks[at].description)[1];
		expect(isSound(world.project, part), `part ${part}, shown as checked, passes its check`).toBe(true);
		if (verified) expect(world.hasApproved(checkOf(part)), `the user approved the check of part ${part}`).toBe(true);
	}
}
