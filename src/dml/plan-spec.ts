import { isControlTool, type ToolFact, toolProblem } from "../../machines/scope.ts";
import { listOrNone } from "../text.ts";
import type { PlanSpec, StepSpec } from "../tools/program-schemas.ts";

const MAX_STEPS = 200;

/** Everything that is wrong, so that the model can mend it all in one try. */
export function specProblems(spec: PlanSpec, tools: readonly ToolFact[], skills: readonly string[]): string[] {
	if (spec.steps.length > MAX_STEPS) return [`There are ${spec.steps.length} steps, and the limit is ${MAX_STEPS}.`];
	const problems = [
		...blankFields(spec, ["title", "objective", "failureMessage"]),
		...(spec.steps.length === 0 ? ["steps is empty. A plan needs at least one."] : []),
		...spec.steps.flatMap((step, index) => {
			const isRepeat = spec.steps.findIndex(({ id }) => id === step.id) < index;
			const found = [
				...(isRepeat ? ["An earlier step has the same id."] : []),
				...stepProblems(step, tools, skills),
			];
			return found.map((problem) => `Step ${index + 1} (${step.id}): ${problem}`);
		}),
	];
	if (spec.steps.some((step) => step.requiredTools.some((name) => toolProblem(name, tools)))) {
		const usable = tools.filter(({ name, availability }) => availability !== "inactive" && !isControlTool(name));
		problems.push(`Steps can use only these tools: ${listOrNone(usable.map(({ name }) => name))}.`);
	}
	return problems;
}

function stepProblems(step: StepSpec, tools: readonly ToolFact[], skills: readonly string[]): string[] {
	const problems = blankFields(step, ["id", "title", "instruction", "expectedResult"]);
	if (step.executor === "dml" && step.requiredTools.length > 0) {
		problems.push('A "dml" step has no tools. Make it a "pi" step, or empty requiredTools.');
	}
	for (const name of step.requiredTools) {
		const problem = toolProblem(name, tools);
		const isIndirect = tools.some((tool) => tool.name === name && tool.availability === "indirect");
		if (problem) problems.push(problem.message);
		else if (isIndirect && !step.requiredTools.includes("codemode")) {
			problems.push(`"${name}" is reached through codemode, so list codemode too.`);
		}
	}
	for (const name of step.relevantSkills ?? []) {
		if (!skills.includes(name)) problems.push(`No skill "${name}" is loaded. Loaded skills: ${listOrNone(skills)}.`);
	}
	return problems;
}

function blankFields<Key extends string>(value: Record<NoInfer<Key>, string>, keys: readonly Key[]): string[] {
	return keys.filter((key) => !value[key].trim()).map((key) => `${key} is blank.`);
}
