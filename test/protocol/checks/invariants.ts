// The promises of checks, repair, undo and edits. They hold between any two states in a row.

import assert from "node:assert/strict";
import { answeredStep, hasPassed, isPrompt, pathTo, rejectedStep, spareFor } from "./ledger.ts";
import { effectsIn, replay, scriptOf, termsOf } from "./script.ts";

const commandsOf = ({ checks = [] }) => checks.map(({ command }) => command);
const lastingOf = ({ checks = [] }) => commandsOf({ checks: checks.filter(({ once }) => !once) });
const hasDemands = (task) => commandsOf(task).length > 0 || task.deliverables?.length > 0;
const standing = ({ tasks }) => tasks.filter(({ status, isAccepted }) => status === "done" && !isAccepted);

export function assertPromisesKept(world, outcome) {
	assert.equal(world.session.fold.damage, undefined, "An entry does not read back");
	restoresAreSafe(world, outcome);
	if (!world.session.state.planning.matches("idle")) return;
	const promises = [
		doneIsChecked,
		verifiedIsEarned,
		onlyTheUserApproves,
		attemptsAreCapped,
		closesOnPassingChecks,
		stepsAreDoneOnce,
		rejectionsShow,
		closesOnAuditedFiles,
	];
	for (const promise of promises) promise(world, outcome);
}

function doneIsChecked({ context: { plan } }, { input, before }) {
	if (["reuseEffect", "requestStep"].includes(input.type)) return;
	const { failed, claimed } = before.ledger;
	for (const task of plan.tasks) {
		const was = before.context.plan.tasks[task.id - 1];
		if (task.isAccepted && !was.isAccepted) {
			assert(input.type === "accept" && failed, "A task is shown as accepted, and the user accepted no failure");
		}
		if (task.status !== "done" || was.status === "done" || was.isRepair) continue;
		if (task.isAccepted) assert.equal(input.type, "accept", "A task whose checks passed is shown as accepted");
		if (!hasDemands(task) && plan.protect.length === 0) continue;
		assert.equal(claimed, task.id, "A task is done that was not the one checked");
		const round = input.type === "accept" ? failed : input.round;
		assert(round, "A task is done, and its checks never ran");
		assert.deepEqual(new Set(round.results.map(({ command }) => command)), new Set(commandsOf(task)));
		if (input.type !== "accept") assert(hasPassed(round), "A task is done although its checks failed");
		else
			assert(task.isAccepted || hasPassed({ ...round, changedProtected: [] }), "An overruled failure is not shown");
	}
}

function verifiedIsEarned({ session, context, ledger }) {
	for (const { id } of session.status.tasks.filter(({ verified }) => verified)) {
		const task = context.plan.tasks[id - 1];
		assert(task.status === "done" && commandsOf(task).length > 0, "A task is verified by nothing");
		for (const command of commandsOf(task)) {
			const { fingerprint: _, ...run } = ledger.runs[command];
			assert.deepEqual(run, { passed: true, approved: true, testsChanged: false, guardedChanged: false });
		}
	}
}

function onlyTheUserApproves({ context: { plan }, ledger, phase }, { input, before, actions }) {
	const isApproved = (command) => ledger.allowsBash || ledger.approved.includes(command);
	assert(plan.approvedChecks.every(isApproved), "A check is approved that the user never saw");
	assert(ledger.allowsBash || !plan.grants.includes("allow-bash"), "A grant came from nowhere");
	if (actions.some(isPrompt)) {
		const task = plan.tasks.find(({ status }) => status === "in_progress");
		assert(task.step.tools.includes("bash") || commandsOf(task).every(isApproved), "A step's checks gain it bash");
	}
	if (input.type === "beginEffect" && phase === "evaluating" && !input.consented) {
		const isRepeat = before.ledger.unsettled === pathTo(before, input.intent.label);
		assert(before.context.program.redo || (ledger.allowsBash && !isRepeat), "A command runs, or runs again, unasked");
	}
}

function attemptsAreCapped({ ledger, phase, maxAttempts, context }, { input }) {
	if (input.type !== "reportChecks" || hasPassed(input.round)) return;
	const failures = ledger.failures[ledger.claimed];
	const isProgramsEnd = context.plan.kind === "program" && ledger.claimed === 0;
	const needsUser = isProgramsEnd || input.round.changedProtected.length > 0;
	const goesOn = ["working", "choosing"].includes(phase);
	assert.equal(goesOn, !needsUser && failures < maxAttempts, `After ${failures} of ${maxAttempts} failed claims`);
}

function criteriaChecks({ session, context: { plan } }) {
	if (plan.kind === "program")
		return effectsIn(scriptOf(session)).flatMap((each) => (each.kind === "audit" ? commandsOf(each) : []));
	return [plan.contract, ...plan.phases]
		.flatMap((scope) => scope?.acceptanceCriteria ?? [])
		.flatMap(({ check }) => check ?? []);
}

function closesOnPassingChecks(world, { input, before }) {
	const { context, ledger, files, facts, phase } = world;
	const { plan } = context;
	const lasting = standing(plan).flatMap(lastingOf);
	if (input.type === "reportChecks" && ledger.claimed === 0) {
		const due = [...lasting, ...criteriaChecks(world)];
		const ran = input.round.results.map(({ command }) => command);
		assert(
			ran.every((command) => due.includes(command)),
			"Closing runs a check that the plan does not hold",
		);
		assert.equal(new Set(ran).size, ran.length, "Closing runs a check twice");
	}
	if (phase !== "done" || before.session.status.state === "done") return;
	const promised = plan.kind === "program" && plan.audit?.acceptedByUser ? [] : criteriaChecks(world);
	for (const command of [...lasting, ...promised].filter((each) => !ledger.waived.includes(each))) {
		const { passed, fingerprint } = ledger.runs[command] ?? {};
		assert(passed && fingerprint === facts.fingerprint, `The plan closed while ${command} fails or is stale`);
	}
	const delivers = standing(plan).some(({ deliverables = [] }) => deliverables.length > 0);
	assert(!delivers || !files.lacksDeliverable, "The plan closed without a deliverable");
	if (plan.protect.length > 0) {
		assert.equal(
			files.guarded,
			(ledger.trusted ?? ledger.atStart).guarded,
			"The plan closed over a protected change",
		);
	}
}

function stepsAreDoneOnce(world, outcome) {
	const { session, context, ledger, phase } = world;
	const { input, before, actions } = outcome;
	if (context.plan.kind !== "program") return;
	if (actions.some(isPrompt)) {
		const task = context.plan.tasks.find(({ status }) => status === "in_progress");
		const isFinished = ledger.steps.some(({ index }) => index === task.step.effect);
		assert.equal(isFinished, task.isRepair ?? false, "A finished step is prompted again");
		assert(isFinished || !spareFor(ledger, termsOf(JSON.parse(task.step.hash))), "An edit lost a finished step");
	}
	for (const { id, isRepair } of context.plan.tasks) {
		assert(
			!isRepair || before.context.plan.tasks[id - 1].isRepair || input.type === "retry",
			"Only retry hands back",
		);
	}
	const answered = answeredStep(world, outcome);
	if (answered && input.type === "requestStep") {
		assert(spareFor(before.ledger, answered.terms), "A step is reused that is unfinished, undone or reused already");
	}
	if (answered && JSON.parse(context.program.effects.at(-1).hash).counts) {
		assert.equal(answered.value.outputs.count, 3, "The program goes on without a step's typed output");
	}
	if (phase !== "done" || before.session.status.state === "done") return;
	for (const relied of replay(session).relied.filter((index) => context.program.effects[index].kind === "step")) {
		assert(
			ledger.steps.some(({ index }) => index === relied),
			"The plan is done, and a step's work is gone",
		);
	}
}

function rejectionsShow(world, outcome) {
	const { session, context, phase } = world;
	const statusOf = (effect) => context.plan.tasks.find(({ step }) => step?.effect === effect)?.status;
	const rejected = rejectedStep(world, outcome);
	if (rejected !== undefined) assert.equal(statusOf(rejected), "failed", "A rejected step still stands");
	if (phase !== "done" || context.plan.kind !== "program") return;
	assert(!replay(session).relied.map(statusOf).includes("failed"), "The plan relies on a step shown as failed");
}

function closesOnAuditedFiles({ context, ledger, facts, hasCheckpoints }, { input, before }) {
	const { kind, result } = before.context.program.effects.at(-1) ?? {};
	if (input.type !== "endProgram" || input.ending !== "answered" || kind !== "audit" || !result.ok) return;
	if (context.plan.tasks.some(({ isRepair }) => isRepair)) return;
	const isStale = hasCheckpoints && (ledger.audited ?? facts.fingerprint) !== facts.fingerprint;
	assert.equal(context.pause?.reason === "audit", isStale, "An audit lapses exactly if the files have changed");
}

function restoresAreSafe({ session, phase }, { input, before }) {
	if (before.phase === "restoring") {
		assert(before.session.live || !session.live, "Work starts while a restore is unfinished");
	}
	if (input.type === "beginRestore") assert(!session.live, "Files are rewound under a running plan");
	if (input.type === "beginRollback" && phase === "restoring" && !before.context.program.redo) {
		assert.equal(
			JSON.parse(input.from).byUser,
			JSON.parse(input.to).byUser,
			"A rollback takes the user's edit unasked",
		);
	}
}
