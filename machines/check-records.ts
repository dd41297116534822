import { claimedTask, commandsOf, hasPassed, standingTasks } from "./checks.ts";
import { filesOf } from "./deliverables.ts";
import type { Execution } from "./execution-context.ts";
import { type KnownCheck, type Plan, type Task, taskById } from "./plan.ts";
import type { Round } from "./schemas.ts";

export function noteResults(plan: Plan, round: Round, isWaived = false): Plan {
	const { results, files, changedTests, changedProtected } = round;
	const isDoubtful = changedTests.length + changedProtected.length > 0;
	const known = results.map((result): [string, KnownCheck] => [
		`$ ${result.command}`,
		{ ...result, stamp: files.stamp, isDoubtful, ...(isWaived && result.outcome !== "pass" && { isWaived }) },
	]);
	return { ...plan, changedTests, checks: { ...plan.checks, ...Object.fromEntries(known) } };
}

/** Of the claim that is being checked, or that last was. */
export function failedAttempts({ breakers, claim }: Execution): number {
	return breakers.failedClaims[claimedTask(claim) ?? 0] ?? 0;
}

export function recordRound(context: Execution, round: Round): Execution {
	const { breakers, claim, trees } = context;
	const isPass = hasPassed(round);
	const attempts = isPass ? 0 : failedAttempts(context) + 1;
	return {
		...context,
		plan: noteResults(context.plan, round),
		failedRound: isPass ? undefined : round,
		breakers: { ...breakers, failedClaims: { ...breakers.failedClaims, [claimedTask(claim) ?? 0]: attempts } },
		// From here, a protected file that this work created is protected too.
		trees: isPass ? { ...trees, trusted: round.files.tree ?? trees.trusted } : trees,
	};
}

/** The tasks whose own checks or deliverables failed in the round. */
export function tasksAtFault({ plan, claim }: Execution, { results, missing }: Round): Task[] {
	const failed = new Set(results.filter(({ outcome }) => outcome !== "pass").map(({ command }) => command));
	const claimed = taskById(plan, claimedTask(claim) ?? 0);
	return (claimed ? [claimed] : standingTasks(plan)).filter(
		(task) =>
			commandsOf([task]).some((each) => failed.has(each)) || filesOf(task).some((path) => missing.includes(path)),
	);
}

/** The user accepts one thing at a time: first a change to protected files, and only then a failure. */
export function acceptRound(context: Execution, tree: string | undefined): Execution {
	const { plan, failedRound } = context;
	if (!failedRound) return context;
	if (failedRound.changedProtected.length > 0) {
		const rest = { ...failedRound, changedProtected: [] };
		return {
			...context,
			// With no checkpoint to compare against, every later claim would ask the same.
			plan: { ...noteResults(plan, rest), protect: tree ? plan.protect : [] },
			failedRound: hasPassed(rest) ? undefined : rest,
			trees: { ...context.trees, trusted: tree },
		};
	}
	const atFault = new Set(tasksAtFault(context, failedRound));
	const tasks = plan.tasks.map((task) => (atFault.has(task) ? { ...task, isAccepted: true } : task));
	return { ...context, plan: { ...noteResults(plan, failedRound, true), tasks }, failedRound: undefined };
}
