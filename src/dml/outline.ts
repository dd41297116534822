import { union } from "../../machines/plan.ts";
import type { OutlineStep, Terms } from "../../machines/schemas.ts";
import { errorMessage } from "../text.ts";
import type { StaticCall } from "./engine/types.ts";
import {
	intendedOperation,
	isOperation,
	nameArguments,
	type OperationName,
	STEP_OPERATION,
	unknownOperation,
} from "./operation-names.ts";
import { headingTitle, readStep, stepTitle } from "./step-request.ts";

const ALTERNATIVE = /\(alternative \d+\)$/;

/** The steps that a program's source shows: every pi step, and every task that a numbered progress line announces. */
export function outlineOf(calls: readonly StaticCall[]): OutlineStep[] {
	const steps: OutlineStep[] = [];
	let heading: string | undefined;
	for (const call of calls) {
		if (call.kind === "output") {
			if (headingTitle(call.text)) heading = call.text;
		} else if (call.kind === "exec" ? call.operation === STEP_OPERATION : call.kind === "task" && heading) {
			const args: Record<string, unknown> = call.kind === "exec" ? nameArguments(STEP_OPERATION, call.args) : {};
			const checks = literalFields(args.checks, "command");
			const step: OutlineStep = {
				title: stepTitle(args.title, heading, args.instruction),
				...(heading && { heading }),
				executor: call.kind === "exec" ? "pi" : "dml",
				tools: literalNames(args.tools),
				skills: literalNames(args.skills),
				...(checks.length > 0 && { checks }),
			};
			const first = !heading && ALTERNATIVE.test(String(args.title)) ? steps.pop() : undefined;
			steps.push(first ? withAlternative(first, step) : step);
			heading = undefined;
		}
	}
	return steps;
}

function withAlternative(first: OutlineStep, other: OutlineStep): OutlineStep {
	const checks = union(first.checks ?? [], other.checks);
	const alternatives = (first.alternatives ?? 0) + 1;
	return { ...first, alternatives, tools: union(first.tools, other.tools), ...(checks.length > 0 && { checks }) };
}

export function termsOf(calls: readonly StaticCall[], protect: string[]): Terms {
	const argumentsOf = (name: OperationName): Record<string, unknown>[] =>
		calls.flatMap((call) =>
			call.kind === "exec" && call.operation === name ? [nameArguments(name, call.args)] : [],
		);
	const criteria = argumentsOf("pi_audit").flatMap((args): unknown[] =>
		Array.isArray(args.criteria) ? args.criteria : [],
	);
	const checks = [
		...argumentsOf(STEP_OPERATION).flatMap((args) => literalFields(args.checks, "command")),
		...literalNames(argumentsOf("pi_check").map(({ command }) => command)),
		...literalFields(
			criteria.filter((item) => typeof item === "object"),
			"check",
		),
	];
	const mayRollBack = calls.some(({ kind }) => kind === "rollback");
	return { checks: [...new Set(checks)], protect, criteria: literalFields(criteria, "criterion"), mayRollBack };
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
		const fault = isKnown
			? operation === STEP_OPERATION && stepFault(nameArguments(operation, args))
			: unknownOperation(operation);
		const list = isKnown || intendedOperation(operation) ? found.problems : found.warnings;
		if (fault) list.push(`${call.file}:${call.line}:${call.column}: ${fault}`);
	}
	return found;
}

function literalNames(value: unknown): string[] {
	return Array.isArray(value) ? value.filter((item) => typeof item === "string") : [];
}

/** Each item is the text itself, or a dict that has it. */
function literalFields(list: unknown, field: string): string[] {
	const items: unknown[] = Array.isArray(list) ? list : [];
	return literalNames(
		items.map((item) => (typeof item === "object" ? (item as Record<string, unknown> | null)?.[field] : item)),
	);
}

/** An argument that is not a literal comes as null, and is judged when the step is reached. */
function stepFault(args: Record<string, unknown>): string | undefined {
	const literals = Object.entries(args).map(([name, value]) => [name, value ?? undefined]);
	try {
		readStep(
			{ ...Object.fromEntries(literals), instruction: args.instruction ?? "computed" },
			{ index: 0, hash: "" },
			undefined,
		);
		return undefined;
	} catch (error) {
		return errorMessage(error);
	}
}
