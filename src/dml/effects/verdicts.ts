import { Type } from "typebox";
import { Value } from "typebox/value";
import { noteResults } from "../../../machines/check-records.ts";
import { commandsOf, demandsOf, hasPassed, isApproved } from "../../../machines/checks.ts";
import { Criterion, contractOf } from "../../../machines/contract.ts";
import { union } from "../../../machines/plan.ts";
import { conclude } from "../../../machines/plan-edits.ts";
import type { Round } from "../../../machines/schemas.ts";
import { faultsIn } from "../../prompts/audit.ts";
import { roundReport } from "../../prompts/checks.ts";
import { lines } from "../../text.ts";
import { askAuditor } from "../../verify/conduct-audit.ts";
import { runRound } from "../../verify/round.ts";
import type { Json } from "../engine/types.ts";
import { readCommand } from "../operation-names.ts";
import type { EffectCall } from "./effect-call.ts";

const Criteria = Type.Array(Criterion, { minItems: 1 });

/** `pi_check`: the goal succeeds if the command exits with 0. */
export async function check(call: EffectCall, args: Record<string, Json>): Promise<void> {
	const command = readCommand(args.command);
	const round = await runChecks(call, [command]);
	if (!round) return;
	const value = { command, passed: true, output: round.results[0]?.output ?? "" };
	const result = hasPassed(round) ? { ok: true as const, value } : { ok: false as const, reason: roundReport(round) };
	call.settle("exec", "pi_check", result, { round });
}

/** `pi_audit`: the goal succeeds if an independent auditor finds every criterion met. */
export async function audit(call: EffectCall, args: Record<string, Json>): Promise<void> {
	const { host, attempt, signal } = call;
	const criteria = readCriteria(args.criteria);
	if (!(await call.untilIdle())) return;
	const own = commandsOf([], criteria);
	const round = await runChecks(call, union(await closingChecks(call), own));
	if (!round) return;
	// A step's check that fails is left to closing, which hands that step back for repair.
	const judged = { ...round, results: round.results.filter(({ command }) => own.includes(command)) };
	if (!hasPassed(judged))
		return call.settle("audit", "The audit", { ok: false, reason: roundReport(judged) }, { round });
	if (call.lacksModel()) return;
	const plan = { ...noteResults(host.state.execution.context.plan, round), contract: contractOf(criteria) };
	const outcome = await askAuditor(call, plan, round.files, signal);
	if (signal.aborted) return;
	if ("failure" in outcome) {
		const { failure: reason, fault } = outcome;
		if (fault) return void host.dispatch({ type: "failModelCall", attempt, failure: fault });
		// With no findings it is an audit_error, which pauses for the user.
		const unjudged = { criteria, findings: [], model: plan.audit?.model ?? "" };
		return call.settle("audit", "The audit", { ok: false, reason }, { round, audit: unjudged });
	}
	const { findings } = outcome;
	const result =
		conclude(findings) === "approved"
			? { ok: true as const, value: { approved: true, findings } }
			: { ok: false as const, reason: lines(...faultsIn(findings)) };
	call.settle("audit", "The audit", result, { round, audit: { criteria, ...outcome } });
}

/** Run before the auditor looks, what they write is audited too, and closing need not run them again. */
async function closingChecks({ host, workspace }: EffectCall): Promise<string[]> {
	const { stamp } = await workspace.files();
	const { plan } = host.state.execution.context;
	// With no stamp, closing runs them all whatever has passed before.
	if (!stamp) return [];
	const { commands } = demandsOf(
		plan,
		{ type: "program.ended", ending: "answered", text: "", attended: false },
		stamp,
	);
	return commands.filter((command) => isApproved(plan, command));
}

function readCriteria(given: Json | undefined): Criterion[] {
	const withDefaults = (item: Json): unknown => ({
		evidence: "Read the files.",
		...(typeof item === "object" && !Array.isArray(item) ? item : { criterion: item }),
	});
	const criteria = Array.isArray(given) ? given.map(withDefaults) : given;
	if (
		Value.Check(Criteria, criteria) &&
		criteria.every(({ criterion, check }) => criterion.trim() && check?.trim() !== "")
	)
		return criteria;
	throw new Error("criteria must be a list of texts, or of dicts with criterion, evidence and perhaps check.");
}

/** A check that the preflight did not show is a command like any other, and asks as one. */
async function runChecks(call: EffectCall, commands: readonly string[]): Promise<Round | undefined> {
	const { host, workspace, signal } = call;
	const unseen = commands.filter((command) => !isApproved(host.state.execution.context.plan, command)).join("\n");
	const consent = unseen ? await call.begin(unseen, "allow-bash") : "allowed";
	if (consent === "declined") throw new Error(`The user declined: ${unseen}`);
	if (consent === "stopped") return undefined;
	await workspace.watch("beforeWork");
	const round = await runRound(call, { commands, files: [], consented: true }, undefined, signal);
	if (!signal.aborted) await workspace.watch("afterWork");
	// A change to protected files is for the user to judge, when a step is claimed or the plan closes.
	return signal.aborted ? undefined : { ...round, changedProtected: [] };
}
