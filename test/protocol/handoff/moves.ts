import assert from "node:assert/strict";
import * as fc from "fast-check";
import { goOn } from "../checks/adapter.ts";
import { MOVES as CHECK_MOVES } from "../checks/moves.ts";
import { game, rarely } from "../game.ts";
import { endRun, RESUME, startGoal, verdict } from "../graph/inputs.ts";
import { reply } from "../inputs.ts";
import { arm, DC_PLAN, EDIT, LOOP, REQUEST, SELECTIONS, setBudget, turn } from "./inputs.ts";
import { mayEscalate, workAtHand } from "./invariants.ts";

const CLOSED = ["idle", "done", "failed", "cancelled"];
const IN_TURN = ["working", "choosing"];
const selection = fc.constantFrom(...SELECTIONS);
const dollars = fc.integer({ min: 1, max: 4 });

/** The model gets nowhere, run after run. */
function* stall(world, { runs, usedTools }) {
	const { breakers, turn } = world.context;
	const work = workAtHand(world);
	const isFresh = breakers.runsWithoutTools + breakers.runsWithoutProgress + turn.emptyReplies === 0;
	for (let run = 0; run < runs && IN_TURN.includes(world.phase); run++) {
		yield world.phase === "working" ? reply("blank") : endRun(world.session, { usedTools });
		const hasTripped = world.context.pause?.reason === "no_progress";
		assert(
			!(isFresh && hasTripped && mayEscalate(world.prewalk, work)),
			"A breaker trips before the planner has tried",
		);
	}
}

const plan = (world) => (world.session.status.state === "paused" ? RESUME : goOn(world));

/** All goes well until an audit, which rejects. */
function* failAudit(world) {
	for (let steps = 0; steps < 12 && ["choosing", "checking"].includes(world.phase); steps++) yield* goOn(world);
	if (world.phase === "auditing") yield verdict(world.session, "rejected", world.facts.fingerprint);
}

function* request(world, { dollars }) {
	yield REQUEST;
	if (world.session.live) world.spend(dollars);
}

function* spendAll(world) {
	if (!world.session.live) return;
	yield setBudget((world.spent[world.planId] ?? 0) + 1);
	world.spend(1);
}

const MOVES = {
	...CHECK_MOVES,
	startTaskPlan: { ...CHECK_MOVES.startTaskPlan, weight: 10 },
	startGoal: { ...CHECK_MOVES.startGoal, weight: 10 },
	dcPlan: { weight: 4, suits: CLOSED, play: () => DC_PLAN },
	dgoal: { weight: 3, suits: CLOSED, play: () => startGoal() },
	plannerStops: { weight: 8, suits: ["planning"], play: () => reply("text") },
	plan: { weight: 30, play: (world) => (world.isPlanning ? plan(world) : undefined) },

	arm: {
		weight: 8,
		args: { by: fc.constantFrom("command", "flag", "settings"), isPinned: rarely, again: rarely },
		play: (world, { again, ...terms }) => (again || world.prewalk.stage === "off" ? arm(terms) : undefined),
	},
	disarm: { play: () => ({ type: "disarm", why: "" }) },
	retarget: { weight: 2, args: { target: selection }, play: (_, { target }) => ({ type: "retarget", target }) },
	chooseModel: { weight: 2, args: { selection }, play: (_, { selection }) => ({ type: "chooseModel", selection }) },
	chat: {
		weight: 10,
		args: {
			turns: fc.array(fc.record({ usedTools: fc.boolean(), listedTodos: rarely, edited: rarely }), {
				minLength: 2,
				maxLength: 5,
			}),
			canList: fc.boolean(),
			arms: fc.boolean(),
		},
		play: ({ hasOpenRun }, { turns, canList, arms }) => [
			arms && !hasOpenRun ? arm() : undefined,
			{ type: "beginRun" },
			...turns.map((facts) => turn({ ...(facts.usedTools ? facts : { usedTools: false }), canList })),
		],
	},
	edit: { weight: 4, play: () => EDIT },
	handOver: { weight: 16, suits: IN_TURN, play: ({ prewalk }) => [prewalk.stage === "off" ? arm() : undefined, EDIT] },
	stall: { weight: 14, args: { runs: fc.constantFrom(2, 3, 9), usedTools: fc.boolean() }, play: stall },
	failAudit: { weight: 8, play: (world) => (world.context.plan.contract ? failAudit(world) : undefined) },
	loop: { weight: 4, play: ({ phase }) => (IN_TURN.includes(phase) ? LOOP : undefined) },

	spendAll: { weight: 7, play: spendAll },
	request: { weight: 10, args: { dollars }, play: request },
	setBudget: {
		weight: 10,
		args: { dollars },
		play: ({ spent, planId }, { dollars }) => setBudget((spent[planId] ?? 0) + dollars),
	},
	changeSettings: {
		args: { cap: fc.option(fc.record({ dollars }, { noNullPrototype: true }), { nil: undefined }) },
		play: (world, { cap }) => void (world.standingCap = cap),
	},
};

export const { histories, play } = game(MOVES);
