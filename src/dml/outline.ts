import type { OutlineStep } from "../../machines/schemas.ts";
import type { StaticCall } from "./engine/types.ts";
import { headingTitle, nameStepArguments, STEP_OPERATION, stepTitle, unknownStepArgument } from "./step-request.ts";

/** The steps that a program's source shows: every pi step, and every task that a numbered progress line announces. */
export function outlineOf(calls: readonly StaticCall[]): OutlineStep[] {
	const steps: OutlineStep[] = [];
	let heading: string | undefined;
	for (const call of calls) {
		if (call.kind === "output") {
			if (headingTitle(call.text)) heading = call.text;
		} else if (call.kind === "exec" ? call.operation === STEP_OPERATION : heading) {
			const args = call.kind === "exec" ? nameStepArguments(call.args) : {};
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

/** Mistakes in host calls, found before the steps ahead of them have cost anything. */
export function callProblems(path: string, calls: readonly StaticCall[]): string[] {
	return calls.flatMap((call) => {
		if (call.kind !== "exec") return [];
		const problem =
			call.operation === STEP_OPERATION
				? unknownStepArgument(nameStepArguments(call.args))
				: unknownOperation(call.operation);
		return problem ? [`${path}:${call.line}: ${problem}`] : [];
	});
}

export function unknownOperation(name: string): string {
	return `There is no host operation ${name}. exec/2 offers ${STEP_OPERATION}.`;
}

function literalNames(value: unknown): string[] {
	return Array.isArray(value) ? value.filter((item) => typeof item === "string") : [];
}
