import { commandsOf } from "../../machines/checks.ts";
import { filesOf } from "../../machines/deliverables.ts";
import type { Execution } from "../../machines/execution-context.ts";
import type { CheckResult, Round, TaskSpec } from "../../machines/schemas.ts";
import { clip, lines } from "../text.ts";

const OUTCOMES = { pass: "passed", fail: "failed", could_not_run: "could not run" };

export const CHECKS_STOPPED = "The checks were stopped, so nothing is recorded.";
export const CHECKS_EXHAUSTED = "That was the last attempt. Stop here.";
export const CHECKS_REPAIR =
	"Not recorded as done. Fix the cause without weakening tests or checks, then claim it again.";

export function checkReport({ command, outcome, output }: CheckResult): string {
	return `The check \`${clip(command, 200)}\` ${OUTCOMES[outcome]}.\n${output}`.trimEnd();
}

export function roundReport({ results, missing, changedProtected }: Round): string {
	return lines(
		changedProtected.length > 0 &&
			`These protected files were changed, which only the user can accept: ${changedProtected.join(", ")}`,
		...missing.map((path) => `The deliverable ${path} does not exist.`),
		...results.filter(({ outcome }) => outcome !== "pass").map(checkReport),
	);
}

/** For a model that is sent back to work whose checks failed. */
export function openFailure({ failedRound }: Execution): string | undefined {
	return failedRound && `The last claim did not pass. Put this right first:\n${roundReport(failedRound)}`;
}

export function checkTerms(task: TaskSpec): string | false {
	const terms = [
		...commandsOf([task]).map((command) => `\`${command}\` exits 0`),
		...filesOf(task).map((path) => `${path} exists`),
	];
	return terms.length > 0 && `When you report it done, Waymark checks that ${terms.join("; ")}.`;
}

export function protectTerms(globs: readonly string[]): string | false {
	return globs.length > 0 && `Do not change or delete existing files that match: ${globs.join(", ")}`;
}
