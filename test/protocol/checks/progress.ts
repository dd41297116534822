import assert from "node:assert/strict";
import { lastFailure } from "../../../machines/program.ts";
import { isOpen } from "../../../machines/state.ts";
import { finishRestore, goOn } from "./adapter.ts";

const MAX_INPUTS_TO_FINISH = 200;

export const RETRY = { type: "retry", grants: [] };
export const accept = ({ facts }) => ({ type: "accept", grants: [], files: facts });

/** A user who `overrules` leaves the files broken for as long as accept or skip will do. */
function* getPast(world, overrules) {
	const { session, context } = world;
	const isTaken = (input) => session.copy().dispatch(input).refusal === undefined;
	const skip = { type: "skip", task: context.plan.tasks.length, grants: [] };
	const { reason, flag } = context.pause ?? {};
	if (reason === "approval")
		return yield { type: "resume", grants: [], consents: true, ...(flag === "--redo" && { redo: true }) };
	const needsConsent = context.failedRound?.changedProtected.length > 0;
	if ((overrules || needsConsent) && isTaken(accept(world))) return yield accept(world);
	if (overrules && world.phase === "stuck" && isTaken(skip)) return yield skip;
	if (!overrules || world.phase === "stuck") world.change({ broken: [], lacksDeliverable: false });
	yield world.phase === "planning" ? { type: "resume", grants: [] } : RETRY;
}

/** Carries the open plan to its end, with no more faults. */
export function finish(world, overrules) {
	const { session } = world;
	session.attended = true;
	for (let turns = 0; isOpen(session.state); turns++) {
		assert(turns < MAX_INPUTS_TO_FINISH, `The plan does not finish: ${JSON.stringify(session.status)}`);
		const isAtWork = session.live || session.state.planning.matches("confirming");
		const next = world.phase === "restoring" ? finishRestore : isAtWork ? goOn : () => getPast(world, overrules);
		for (const input of next(world)) {
			assert.equal(world.send(input).refusal, undefined, `${input.type} was refused`);
		}
	}
	// A failed command or pi_check gets no second try.
	const wasDoomed = lastFailure(world.context.program)?.effect.kind === "exec";
	assert(world.phase === "done" || (wasDoomed && world.phase === "failed"), "The plan did not end done");
}
