import * as fc from "fast-check";
import { game, providerFailure, rarely } from "../game.ts";
import { reply } from "../inputs.ts";
import * as inputs from "./inputs.ts";
import { helpfulInput } from "./progress.ts";
import { isBusy, isUnfinished } from "./reference.ts";

const { attemptOf, planOf } = inputs;
const CLOSED = ["idle", "done", "failed", "cancelled"];
const AT_WORK = ["choosing", "silent", "waiting"];

const mostly = (usual, odd, weight = 5) => fc.oneof({ weight, arbitrary: usual }, { weight: 1, arbitrary: odd });
const seldom = (odd, usual) => mostly(fc.constant(usual), odd);
const times = (max) => fc.integer({ min: 1, max });
const ids = fc.uniqueArray(times(4), { minLength: 1, maxLength: 2 });
const text = mostly(fc.constant("Some words."), fc.constantFrom(" ", undefined));
const kind = fc.constantFrom("phase", "goal");
const failedSibling = mostly(fc.constant(undefined), fc.constant("bash"), 10);
const status = fc.constantFrom("in_progress", "in_progress", "done", "done", "blocked", "pending", "paused", undefined);
const description = seldom(fc.constantFrom("Reworded.", "Reworded again.", " "));

const shape = fc.record({
	blockedBy: mostly(fc.constant([]), ids, 2),
	targets: mostly(fc.subarray(["the notes", "the slides"]), fc.constant(["the notes", "the notes"]), 20),
	blank: mostly(fc.constant(false), fc.constant(true), 20),
});
const phases = fc.array(mostly(fc.array(shape, { minLength: 1, maxLength: 2 }), fc.constant([]), 20), {
	minLength: 1,
	maxLength: 3,
});
const shapes = fc.array(shape, { maxLength: 4 });

const helpful = (world, options) =>
	helpfulInput(world.session, { fingerprint: world.fingerprint, tree: world.tree, ...options });

/** Mostly one that exists, and now and then the one after the last. */
const pickId = (items, pick) => (pick === 11 ? items.length + 1 : 1 + (pick % Math.max(items.length, 1)));

function* onward(world, { steps, ...options }) {
	for (let step = 0; step < steps && isUnfinished(world.model); step++) {
		const input = helpful(world, options);
		yield input;
		// The verdict, and what follows an approval, are left open to other moves.
		if (input.type === "requestAudit" || input.type === "reportAudit") return;
	}
}

function updateTask({ session }, { pick, proof, failedSibling, ...fields }) {
	const { tasks } = planOf(session);
	const id = pickId(tasks, pick);
	const right = inputs.proofs((tasks[id - 1]?.deliverables ?? []).map(({ target }) => target));
	const deliverableEvidence = {
		right,
		short: right.slice(1),
		extra: [...right, ...inputs.proofs(["the rest"])],
		doubled: right.map(() => right[0]),
		blank: right.map(({ target }) => ({ target, evidence: " " })),
	}[proof];
	return { ...inputs.update({ target: "task", id, deliverableEvidence, ...fields }), failedSibling };
}

const openPhaseId = ({ session }) => planOf(session).phases.find(({ status }) => status !== "done")?.id;

function close(world) {
	const id = openPhaseId(world);
	const what = id ? { target: "phase", id } : { target: "goal", ...inputs.CLAIM };
	return inputs.update({ ...what, status: "done" }, world.fingerprint);
}

function* rejectRepeatedly(world, { rounds }) {
	for (let round = 0; round < rounds && world.model.phase === "auditing"; round++) {
		yield inputs.verdict(world.session, "rejected", world.fingerprint);
		yield inputs.requestAudit(openPhaseId(world), world.exactFingerprint);
		world.changeFiles("edit");
		yield inputs.requestAudit(openPhaseId(world), world.exactFingerprint);
	}
}

function* endRuns(world, { runs, usedTools, files, replaces }) {
	for (let run = 0; run < runs && (run === 0 || world.model.phase === "choosing"); run++) {
		world.changeFiles(files);
		if (replaces) yield inputs.taskPlan([{}], `Try again ${run}`);
		yield inputs.endRun(world.session, { usedTools, tree: world.tree, wrote: files === "edit" });
	}
}

/** It is made to fit, so only its attempt or its revision can give it away. */
function lateResult(world, { back, which, oldRevision }) {
	const { session, points, model, fingerprint } = world;
	const approval = inputs.verdict(session, "approved", fingerprint);
	const result = [
		approval,
		inputs.verdict(session, "failed"),
		inputs.endRun(session, { usedTools: false }),
		{ type: "retryProvider" },
	][which];
	if (oldRevision) return { ...(which < 2 ? result : approval), revision: approval.revision - 1 };
	const attempts = [...new Set(points.map((point) => point.model.attempt))].filter((id) => id !== model.attempt);
	return { ...result, attempt: attempts.at(-1 - (back % attempts.length)) ?? "unknown" };
}

const MOVES = {
	onward: { weight: 12, args: { steps: times(6), kind, shapes: phases }, play: onward },

	startGoal: {
		weight: 12,
		suits: CLOSED,
		args: { inTurn: rarely },
		play: (_, { inTurn }) => inputs.startGoal(inTurn),
	},
	propose: {
		weight: 6,
		suits: ["drafting"],
		args: { kind, phases, lacksCriteria: rarely },
		play: (_, { kind, phases, lacksCriteria }) => inputs.propose(kind, phases, { lacksCriteria }),
	},
	review: {
		weight: 6,
		suits: ["reviewing"],
		args: { items: fc.subarray(["It looks right.", "Try it on a phone."]), isLate: rarely },
		play: ({ session }, { items, isLate }) => ({
			...inputs.review(session, "approve", items),
			...(isLate && { planning: "earlier" }),
		}),
	},
	failReviews: {
		weight: 3,
		suits: ["reviewing"],
		args: { rounds: times(6), decision: fc.constantFrom("revise", "error") },
		*play(world, { rounds, decision }) {
			for (let round = 0; round < rounds; round++) {
				yield inputs.review(world.session, decision);
				if (world.model.phase !== "drafting") return;
				yield helpful(world);
			}
		},
	},
	plannerStops: {
		weight: 3,
		suits: ["drafting"],
		args: { asksQuestion: rarely, replies: times(3) },
		play: (_, { asksQuestion, replies }) => Array(replies).fill(reply("text", { asksQuestion })),
	},
	giveFeedback: {
		weight: 4,
		suits: ["confirming"],
		args: { kind: fc.constantFrom("phase", "goal", undefined) },
		play: (_, { kind }) => ({ type: "reviseDraft", feedback: "Shorter.", kind }),
	},
	confirm: { weight: 4, suits: ["confirming"], play: (world) => inputs.confirm(world.tree) },

	taskPlan: { weight: 8, suits: CLOSED, args: { shapes }, play: (_, { shapes }) => inputs.taskPlan(shapes) },
	replace: {
		weight: 2,
		suits: [...AT_WORK, "paused"],
		args: { shapes },
		play: (_, { shapes }) => inputs.taskPlan(shapes, "Start over"),
	},
	addTask: {
		weight: 3,
		suits: AT_WORK,
		args: { shape, phaseId: mostly(fc.constant(undefined), times(4), 1) },
		play: ({ session }, { shape, phaseId }) => ({
			type: "addTask",
			task: inputs.task(planOf(session).tasks.length + 1, shape),
			phaseId,
		}),
	},
	updateTask: {
		weight: 14,
		suits: AT_WORK,
		args: {
			pick: fc.nat(11),
			status,
			description,
			evidence: text,
			reason: text,
			failedSibling,
			proof: mostly(fc.constant("right"), fc.constantFrom("short", "extra", "doubled", "blank"), 1),
		},
		play: updateTask,
	},
	rewire: {
		weight: 5,
		suits: AT_WORK,
		args: { pick: fc.nat(11), addBlockedBy: ids, removeBlockedBy: seldom(ids) },
		play: updateTask,
	},
	linkInRing: {
		weight: 2,
		suits: AT_WORK,
		args: { size: fc.constantFrom(2, 3) },
		play({ session }, { size }) {
			const ring = planOf(session)
				.tasks.filter(({ status }) => status === "pending")
				.slice(0, size);
			return ring.map(({ id }, at) => inputs.update({ target: "task", id, addBlockedBy: [ring.at(at - 1).id] }));
		},
	},
	updatePhase: {
		weight: 5,
		suits: AT_WORK,
		args: { pick: fc.nat(11), status, description, reason: text },
		play: ({ session, fingerprint }, { pick, ...fields }) =>
			inputs.update({ target: "phase", id: pickId(planOf(session).phases, pick), ...fields }, fingerprint),
	},
	updateGoal: {
		weight: 3,
		suits: [...AT_WORK, "paused"],
		args: { status, description, reason: text, summary: text, verification: text },
		play: (world, fields) => inputs.update({ target: "goal", ...fields }, world.fingerprint),
	},
	close: {
		weight: 4,
		suits: [...AT_WORK, "paused"],
		args: { files: fc.constantFrom("edit", "deliverable", "none"), failedSibling },
		play(world, { files, failedSibling }) {
			world.changeFiles(files);
			return { ...close(world), failedSibling };
		},
	},

	requestAudit: {
		weight: 4,
		suits: AT_WORK,
		args: { phase: seldom(fc.nat(3)), failedSibling },
		play: (world, { phase = openPhaseId(world), failedSibling }) => ({
			...inputs.requestAudit(phase, world.exactFingerprint),
			failedSibling,
		}),
	},
	verdict: {
		weight: 14,
		suits: ["auditing"],
		args: { outcome: fc.constantFrom("approved", "approved", "rejected", "mixed", "unsure", "empty", "failed") },
		play: (world, { outcome }) => inputs.verdict(world.session, outcome, world.fingerprint),
	},
	rejectRepeatedly: { weight: 4, suits: ["auditing"], args: { rounds: times(4) }, play: rejectRepeatedly },
	lateResult: { weight: 4, args: { back: fc.nat(3), which: fc.nat(3), oldRevision: fc.boolean() }, play: lateResult },
	changeFiles: {
		weight: 2,
		args: { how: fc.constantFrom("edit", "undo", "deliverable") },
		play: (world, { how }) => world.changeFiles(how),
	},
	checkpoints: { args: { fail: rarely }, play: (world, { fail }) => void (world.hasCheckpoints = !fail) },
	markWorkspace: {
		suits: ["choosing"],
		play: ({ session, tree }) => tree && { type: "markWorkspace", attempt: attemptOf(session), tree },
	},

	endRuns: {
		weight: 5,
		suits: ["choosing"],
		args: {
			runs: mostly(times(3), fc.constant(9), 2),
			usedTools: fc.boolean(),
			files: fc.constantFrom("none", "none", "edit", "undo"),
			replaces: rarely,
		},
		play: endRuns,
	},
	failTurns: {
		weight: 2,
		suits: ["choosing", "drafting"],
		args: { failure: providerFailure, rounds: fc.constantFrom(1, 1, 6) },
		*play(world, { failure, rounds }) {
			// The review runs inside a tool call, where no request of the turn can fail.
			for (let round = 0; round < rounds && world.model.phase !== "reviewing"; round++) {
				if (round > 0) yield helpful(world);
				yield { type: "failTurn", failure };
				if (!isBusy(world.model)) return;
			}
		},
	},
	speak: { weight: 3, play: (world) => ({ type: "hearUser", text: "Mind the tests.", ...world.toolFacts }) },
	escape: { weight: 2, play: () => ({ type: "escape" }) },
	compact: { play: (world) => (isBusy(world.model) ? inputs.COMPACTION : undefined) },
	pause: {
		args: { reason: fc.constantFrom("user", "interrupted") },
		play: (_, { reason }) => ({ type: "pause", pause: { reason, detail: "" } }),
	},
	resume: { weight: 3, suits: ["paused", "draftPaused", "silent", "asking", "confirming"], play: () => inputs.RESUME },
	retry: { weight: 5, suits: ["paused"], play: () => ({ type: "retry", grants: [] }) },
	accept: {
		weight: 5,
		suits: ["paused"],
		play: ({ fingerprint }) => ({ type: "accept", grants: [], files: { fingerprint } }),
	},
	cancel: { suits: ["paused", "draftPaused", "silent"], play: () => ({ type: "cancel" }) },
	reload: { play: (world) => world.open({ branch: world.session.branch, model: world.model }) },
	fork: {
		args: { back: mostly(fc.nat(8), fc.nat(400), 2) },
		play: (world, { back }) => world.open(world.points.at(-1 - (back % world.points.length))),
	},
};

export const { histories, play } = game(MOVES);
