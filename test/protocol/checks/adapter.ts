// What the host, the engine and a willing model send next. Each generator yields inputs, and sees their outcome.

import { demandsOf, isApproved } from "../../../machines/checks.ts";
import { consentNeeded } from "../../../machines/consent.ts";
import { repeatsEarlier } from "../../../machines/program-edits.ts";
import { helpfulInput } from "../graph/progress.ts";
import { DRAFT, launch, report, TOOLS } from "../inputs.ts";
import { commandsIn, goal, POOR, replay, step, taskFor } from "./script.ts";

export const TOOL_FACTS = { tools: TOOLS, cheapToRedeclare: true };
export const PROTECT = ["guarded"];

const ok = (value = true) => ({ ok: true, value });
const NOT_OK = { ok: false, reason: "No." };

export const late = ({ context }, input) => ({ ...input, attempt: context.attempt });

export function start(script, { grants = ["yes"], shown = true, protect = [] } = {}) {
	const approvedChecks = shown ? commandsIn(script) : [];
	return { type: "startProgram", ...launch(script, { grants, approved: ["bash"], approvedChecks, protect }) };
}

export function edit({ context }, script) {
	const { type, grants, program, ...terms } = start(script, { protect: context.plan.protect });
	return { ...terms, program: { source: program.source, outline: [], approvedTools: program.approvedTools } };
}

function* watch(world, isAfterWork) {
	const { context, tree, session } = world;
	if (context.program.watch && session.live) yield late(world, { type: "seeWorkspace", tree, isAfterWork });
}

export function* work(world, how) {
	yield* watch(world, false);
	world.change({ work: world.files.work + 1, ...how });
	yield* watch(world, true);
}

function runRound({ context, files, facts, hasCheckpoints }, demands, { consented, cannotRun } = {}) {
	const { plan, trees } = context;
	const { atStart, trusted = atStart } = trees;
	const differs = (tree, name) => JSON.parse(tree)[name] !== files[name];
	const isGuarded = plan.protect.length > 0;
	const result = (command) => {
		const outcome = cannotRun ? "could_not_run" : files.broken.includes(command) ? "fail" : "pass";
		return { command, outcome, output: "Output.", approved: consented || isApproved(plan, command) };
	};
	return {
		results: demands.commands.map(result),
		missing: files.lacksDeliverable ? [...new Set(demands.files)] : [],
		changedProtected: isGuarded && (!hasCheckpoints || !trusted || differs(trusted, "guarded")) ? PROTECT : [],
		changedTests: atStart && differs(atStart, "tests") ? ["tests"] : [],
		files: facts,
	};
}

export function reportChecks(world, options) {
	const { plan, claim = { type: "plan.completed" } } = world.context;
	const demands = demandsOf(plan, claim, "task" in claim ? undefined : world.facts.stamp);
	return late(world, {
		type: "reportChecks",
		round: runRound(world, demands, options),
		maxAttempts: world.maxAttempts,
	});
}

export function* finishRestore(world) {
	world.files = JSON.parse(world.session.state.undo.context.last.to);
	yield { type: "endRestore" };
}

function* rollBack(world, checkpoint, settle, { dies }) {
	const { redo, effects, rollingBackTo } = world.context.program;
	if (redo === false && rollingBackTo === undefined) return yield settle("rollback", ok(false));
	const [from, to] = [world.tree, effects[checkpoint].result.value.tree];
	if (from !== to) {
		yield late(world, { type: "beginRollback", checkpoint, from, to, consented: false });
		if (world.phase !== "restoring") return;
		if (dies) return world.reload();
		yield* finishRestore(world);
	} else yield late(world, { type: "beginRollback", checkpoint, from: undefined, to, consented: false });
	yield settle("rollback", ok(checkpoint));
}

/** Gives true if the command is to be run now. */
function* begin(world, { index, hash }, settle, { dies }) {
	const question = consentNeeded(world.context, "allow-bash");
	if (question === "declined") {
		yield settle("exec", NOT_OK);
		return false;
	}
	const consented = question !== undefined && world.session.attended;
	yield late(world, { type: "beginEffect", intent: { index, label: hash, needs: "allow-bash" }, consented });
	if (dies) world.reload();
	return world.session.live;
}

function judge(world, { kind, checks }, settle, { verdict = true }) {
	const commands = checks.map(({ command }) => command);
	const round = { ...runRound(world, { commands, files: [] }, { consented: true }), changedProtected: [] };
	const passes = round.results.every(({ outcome }) => outcome === "pass");
	if (kind === "check" || !passes) return settle(kind === "check" ? "exec" : kind, passes ? ok() : NOT_OK, { round });
	const criteria = [{ criterion: "It works.", evidence: "Try it.", check: commands[0] }];
	const audit = { criteria, findings: [{ id: 1, met: verdict, evidence: "Seen." }], model: "auditor" };
	return settle("audit", verdict ? ok() : NOT_OK, { round, audit });
}

function* evaluate(world, faults = {}) {
	const next = replay(world.session);
	const { request, index, hash, ending } = next;
	const { tree, facts } = world;
	const settle = (kind, result, found) =>
		late(world, { type: "settleEffect", index, effect: { kind, hash, label: request.kind, result }, ...found });
	if (ending) {
		return yield late(world, {
			type: "endProgram",
			ending,
			text: "Over.",
			closing: { ...TOOL_FACTS, files: facts, changedTests: [] },
		});
	}
	if (repeatsEarlier(world.context.program, hash)) return yield late(world, { type: "reuseEffect", index, hash });
	switch (request.kind) {
		case "step":
			return yield late(world, { type: "requestStep", task: taskFor(next), ...TOOL_FACTS, tree });
		case "exec":
			if (!(yield* begin(world, next, settle, faults))) return;
			yield* work(world);
			return yield settle("exec", faults.verdict === false ? NOT_OK : ok());
		case "reject":
			return yield settle("reject", NOT_OK);
		case "check":
		case "audit":
			return yield judge(world, request, settle, faults);
		default:
			if (!tree) return yield settle("checkpoint", NOT_OK);
			yield late(world, { type: "seeWorkspace", tree, isAfterWork: false });
			if (request.kind === "rollback") return yield* rollBack(world, request.checkpoint, settle, faults);
			return yield settle("checkpoint", ok({ tree, time: world.ledger.time, trusted: world.ledger.trusted }));
	}
}

export const reportStep = ({ tree }, status, count = 3) => ({ ...report(status), outputs: { count }, tree });

export const reportPoorly = (world) => ({ ...reportStep(world, "done"), summary: POOR });

function draftAndRun({ planning }) {
	if (!planning.matches("confirming")) return { type: "submitDraft", draft: DRAFT };
	const { type, ...run } = start([goal(step("A")), goal(step("B"))]);
	return { type: "saveDraft", path: run.program.path, run };
}

/** The next thing that happens in a running plan. */
export function* goOn(world, faults) {
	const { phase, session, tree, facts, context } = world;
	if (phase === "planning" && !session.state.planning.context.goal) return yield draftAndRun(session.state);
	if (phase === "evaluating") return yield* evaluate(world, faults);
	if (phase === "working") return yield reportStep(world, "done");
	if (phase === "checking") return yield reportChecks(world);
	if (phase === "choosing" && tree && !context.trees.atStart) yield late(world, { type: "markWorkspace", tree });
	const input = helpfulInput(session, { fingerprint: facts.fingerprint });
	yield { ...input, tree, ...(input.type === "requestAudit" && { exactFingerprint: tree }) };
}
