// What an onlooker knows of one branch, from the inputs that were taken and the files as they really were.

import { replay, termsOf } from "./script.ts";

export const NEW_LEDGER = {
	time: 0,
	/** What the user has approved. */
	approved: [],
	allowsBash: false,
	/** By command: how its last run went, and on which files. */
	runs: {},
	/** The checks whose last failure the user let stand. */
	waived: [],
	/** By task, or 0 for the plan: failed claims since the user last chose to go on. */
	failures: {},
	/** The task last claimed, or 0 for the plan, and the round in which that claim failed. */
	claimed: 0,
	failed: undefined,
	/** Steps whose work is in the files. One from before an edit has no `index` until it is asked for again. */
	steps: [],
	/** By effect: the steps that the program rejected. Only an edit that repeats that very effect gets one back. */
	rejected: {},
	/** The files that the program's last audit saw, unless the user overruled it. */
	audited: undefined,
	/** The command that began and never ended, with all that came before it. */
	unsettled: undefined,
};

const USERS_CHOICES = ["resume", "retry", "accept", "skip"];

export const hasPassed = ({ results, missing, changedProtected }) =>
	results.every(({ outcome }) => outcome === "pass") && missing.length + changedProtected.length === 0;

export const isPrompt = ({ type }) => type === "promptStep";

export const pathTo = ({ context }, label) =>
	JSON.stringify([...context.program.effects.map(({ hash }) => hash), label]);

/** The step to which this decision gave a result that the program can go on with. */
export function answeredStep({ context }, { before, input }) {
	const { effects } = context.program;
	const was = before.context.program.effects;
	const [index, effect] = [effects.length - 1, effects.at(-1)];
	const stood = was[index]?.result.ok && was[index + 1]?.kind !== "reject";
	if (input.edit || effect?.kind !== "step" || !effect.result.ok || stood) return undefined;
	const isReused = input.type === "reuseEffect" || input.type === "requestStep";
	return { index, terms: termsOf(JSON.parse(effect.hash)), isReused, value: effect.result.value };
}

/** The effect of the step that this decision rejected. */
export function rejectedStep({ context }, { input }) {
	const { effects } = context.program;
	const isAnswer = input.type === "settleEffect" || input.type === "reuseEffect";
	return isAnswer && effects.at(-1)?.kind === "reject" ? effects.length - 2 : undefined;
}

export const spareFor = ({ steps }, wanted) =>
	steps.find(({ index, terms }) => index === undefined && terms === wanted);

export function note(world, outcome) {
	const { input, entry } = outcome;
	// What was granted while a goal was planned holds for its run.
	const begins = input.type !== "confirmGoal" && entry.events.some(({ type }) => /^plan(ning)?\.started$/.test(type));
	const ledger = structuredClone(begins ? NEW_LEDGER : world.ledger);
	ledger.time++;
	if (["working", "choosing"].includes(world.phase)) ledger.atStart ??= world.files;
	if (input.restore?.cause === "rewind" && world.session.state.execution.hasTag("open"))
		ledger.atStart ??= JSON.parse(input.restore.to);
	noteApprovals(ledger, outcome);
	noteRounds(ledger, world, outcome);
	noteSteps(ledger, world, outcome);
	return ledger;
}

function noteApprovals(ledger, { input, before }) {
	const { proposal } = before.session.state.planning.context;
	const shown = input.checksShown && JSON.stringify(proposal).matchAll(/"(?:command|check)":"(\w+)"/g);
	const asked = input.consents && before.context.pause?.checks;
	ledger.approved.push(
		...((input.edit ?? input).approvedChecks ?? []),
		...Array.from(shown || [], ([, command]) => command),
		...(asked || []),
	);
	ledger.allowsBash ||= input.grants?.includes("allow-bash") ?? false;
}

function noteRounds(ledger, world, { input, before, entry }) {
	const { files, facts } = world;
	const { round } = input;
	// To go on after a crash is no decision about the work.
	const isChoice = USERS_CHOICES.includes(input.type) || (!before.session.live && input.type !== "startTaskPlan");
	if (isChoice && world.session.live && before.session.status.pauseReason !== "interrupted") ledger.failures = {};
	const started = entry.events.find(({ type }) => type === "checks.started");
	if (started) {
		const claimed = started.claim.task ?? 0;
		Object.assign(ledger, { claimed, failed: claimed === ledger.claimed ? ledger.failed : undefined });
	}
	for (const { command, outcome } of round?.results ?? []) {
		ledger.runs[command] = {
			passed: outcome === "pass",
			fingerprint: facts.fingerprint,
			approved: input.type === "settleEffect" || ledger.allowsBash || ledger.approved.includes(command),
			testsChanged: world.hasCheckpoints && files.tests !== (ledger.atStart ?? files).tests,
			guardedChanged: round.changedProtected.length > 0,
		};
		ledger.waived = ledger.waived.filter((other) => other !== command);
	}
	if (input.effect?.kind === "audit") ledger.audited = facts.fingerprint;
	if (entry.events.some(({ type }) => type === "audit.accepted")) ledger.audited = undefined;
	if (input.type === "reportChecks") {
		ledger.failed = hasPassed(round) ? undefined : round;
		ledger.failures[ledger.claimed] = ledger.failed ? (ledger.failures[ledger.claimed] ?? 0) + 1 : 0;
	}
	if (entry.events.some(({ type }) => type === "checks.accepted")) noteAccept(ledger, files);
}

function noteAccept(ledger, files) {
	const { results = [], changedProtected = [] } = ledger.failed ?? {};
	if (changedProtected.length > 0) {
		for (const { command } of results) ledger.runs[command].guardedChanged = false;
		Object.assign(ledger, { trusted: files, failed: { ...ledger.failed, changedProtected: [] } });
	} else ledger.waived.push(...results.filter(({ outcome }) => outcome !== "pass").map(({ command }) => command));
}

function noteSteps(ledger, world, outcome) {
	const { input, before } = outcome;
	const answered = answeredStep(world, outcome);
	if (input.edit) for (const step of ledger.steps) step.index = undefined;
	const revived = input.type === "reuseEffect" && answered && ledger.rejected[answered.index];
	if (answered) delete ledger.rejected[answered.index];
	if (revived) ledger.steps.push(revived);
	else if (answered?.isReused) Object.assign(spareFor(ledger, answered.terms) ?? {}, { index: answered.index });
	else if (answered) ledger.steps.push({ index: answered.index, terms: answered.terms, time: ledger.time });
	const rejected = rejectedStep(world, outcome);
	if (rejected !== undefined) {
		ledger.rejected[rejected] = ledger.steps.find(({ index }) => index === rejected);
		ledger.steps = ledger.steps.filter(({ index }) => index !== rejected);
	}

	const checkpoint = input.type === "beginRollback" && world.session.live ? input.checkpoint : undefined;
	if (checkpoint !== undefined) {
		const taken = world.context.program.effects[checkpoint].result.value;
		ledger.steps = ledger.steps.filter(({ index = -1, time }) => index < checkpoint && time <= taken.time);
		// A protected change that the user accepted since is undone with the rest.
		ledger.trusted = taken.trusted;
	}
	if (input.type === "beginEffect" && world.session.live) ledger.unsettled = pathTo(before, input.intent.label);
	if (input.type === "settleEffect" && ledger.unsettled === pathTo(before, replay(before.session).hash)) {
		ledger.unsettled = undefined;
	}
}
