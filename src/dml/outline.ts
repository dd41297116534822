import type { OutlineStep } from "../../machines/schemas.ts";
import type { StaticCall } from "./engine/types.ts";
import { intendedOperation, isOperation, nameArguments, STEP_OPERATION, unknownOperation } from "./operation-names.ts";
import { headingTitle, stepTitle, unknownStepArgument } from "./step-request.ts";

/** The steps that a program's source shows: every pi step, and every task that a numbered progress line announces. */
export function outlineOf(calls: readonly StaticCall[]): OutlineStep[] {
	const steps: OutlineStep[] = [];
	let heading: string | undefined;
	for (const call of calls) {
		if (call.kind === "output") {
			if (headingTitle(call.text)) heading = call.text;
		} else if (call.kind === "exec" ? call.operation === STEP_OPERATION : heading) {
			const args: Record<string, unknown> = call.kind === "exec" ? nameArguments(STEP_OPERATION, call.args) : {};
			steps.push({
				title: stepTitle(args.title, heading, args.instruction),
				...(heading && { heading }),
				executor: call.kind === "exec" ? "pi" : "dml",
				tools: literalNames(args.tools),
				skills: literalNames(args.skills),
			});
			heading = undefined;
		}
	}
	return steps;
}

/**
 * Mistakes in host calls, found before the steps ahead of them have cost anything. An operation that is nothing like
 * ours is only a warning: a program written for another host may well have a fallback for it.
 */
export function lintCalls(calls: readonly StaticCall[]): { problems: string[]; warnings: string[] } {
	const found = { problems: [] as string[], warnings: [] as string[] };
	for (const call of calls) {
		if (call.kind !== "exec") continue;
		const { operation, args } = call;
		const isKnown = isOperation(operation);
		const stepFault = operation === STEP_OPERATION && unknownStepArgument(nameArguments(operation, args));
		const fault = isKnown ? stepFault : unknownOperation(operation);
		const list = isKnown || intendedOperation(operation) ? found.problems : found.warnings;
		if (fault) list.push(`${call.file}:${call.line}:${call.column}: ${fault}`);
	}
	return found;
}

function literalNames(value: unknown): string[] {
	return Array.isArray(value) ? value.filter((item) => typeof item === "string") : [];
}
