import type { Criterion } from "./contract.ts";
import { filesOf } from "./deliverables.ts";
import type { Event, WorkClaim } from "./events.ts";
import { type KnownCheck, type Plan, phaseById, type Task, taskById } from "./plan.ts";
import type { Round, TaskSpec } from "./schemas.ts";

/**
 * How far "done" can be trusted. `verified`: checks that the user approved passed. `passed`: the model's own did.
 * `doubtful`: they passed, but tests had been changed. `failing`: they no longer pass.
 */
export type Assurance = "verified" | "passed" | "doubtful" | "claimed" | "accepted" | "failing";

export function isApproved({ approvedChecks, grants }: Plan, command: string): boolean {
	return grants.includes("allow-bash") || approvedChecks.includes(command);
}

export function knownCheck({ checks }: Plan, command: string): KnownCheck | undefined {
	return checks[`$ ${command}`];
}

export function commandsOf(tasks: readonly TaskSpec[], criteria: readonly Criterion[] = []): string[] {
	const ofTasks = tasks.flatMap(({ checks = [] }) => checks.map(({ command }) => command));
	return [...new Set([...ofTasks, ...criteria.flatMap(({ check }) => check ?? [])])];
}

export function assurance(plan: Plan, task: Task): Assurance | undefined {
	if (task.status !== "done") return undefined;
	if (task.isAccepted) return "accepted";
	const results = commandsOf([task]).map((command) => knownCheck(plan, command));
	if (results.length === 0) return "claimed";
	if (results.some((result) => result?.outcome !== "pass")) return "failing";
	if (results.some((result) => result?.isDoubtful)) return "doubtful";
	return results.every((result) => result?.approved) ? "verified" : "passed";
}

export function hasPassed({ results, missing, changedProtected }: Round): boolean {
	return missing.length + changedProtected.length === 0 && results.every(({ outcome }) => outcome === "pass");
}

export function claimedTask(claim: WorkClaim | undefined): number | undefined {
	return claim && "task" in claim ? claim.task : undefined;
}

/** The finished tasks whose checks must still pass when the plan closes. */
export function standingTasks({ tasks }: Plan): Task[] {
	return tasks.filter(({ status, isAccepted }) => status === "done" && !isAccepted);
}

/** What a claim must pass. A command that has passed on the files named by `stamp` is not run again at closing. */
export function demandsOf(plan: Plan, claim: WorkClaim, stamp?: string): { commands: string[]; files: string[] } {
	const task = taskById(plan, claimedTask(claim) ?? 0);
	if (task) return { commands: commandsOf([task]), files: filesOf(task) };
	const phase = claim.type === "audit.started" ? phaseById(plan, claim.phase) : undefined;
	const tasks = standingTasks(plan).filter((each) => !phase || each.phase === phase.id);
	const lasting = tasks.map((each) => ({ ...each, checks: each.checks?.filter(({ once }) => !once) ?? [] }));
	const isDue = (command: string): boolean => {
		const known = knownCheck(plan, command);
		return !known?.isWaived && !(stamp && known?.stamp === stamp && known.outcome === "pass");
	};
	const commands = commandsOf(lasting, phase?.acceptanceCriteria ?? standingCriteria(plan));
	return { commands: commands.filter(isDue), files: tasks.flatMap(filesOf) };
}

/** A program may go another way after a failed audit, and then its criteria are no promise. */
function standingCriteria({ kind, contract, phases, audit }: Plan): Criterion[] {
	if (kind === "program" && (audit?.result !== "approved" || audit.acceptedByUser)) return [];
	return [...phases, ...(contract ? [contract] : [])].flatMap(({ acceptanceCriteria }) => acceptanceCriteria);
}

export function needsChecks(plan: Plan, claim: WorkClaim): boolean {
	const { commands, files } = demandsOf(plan, claim);
	return commands.length + files.length + plan.protect.length > 0;
}

/** The claim itself if there is nothing to check, and otherwise the start of its checks. */
export function checked(plan: Plan, claim: WorkClaim): Event {
	return needsChecks(plan, claim) ? { type: "checks.started", claim } : claim;
}

/** What failed, without the output. */
export function describeFaults({ results, missing, changedProtected }: Round): string {
	const failed = results.filter(({ outcome }) => outcome !== "pass");
	return [
		...(changedProtected.length > 0 ? [`Protected files were changed: ${changedProtected.join(", ")}`] : []),
		...missing.map((path) => `The deliverable ${path} does not exist`),
		...failed.map(
			({ command, outcome }) => `The check ${outcome === "fail" ? "failed" : "could not run"}: ${command}`,
		),
	].join("\n");
}
