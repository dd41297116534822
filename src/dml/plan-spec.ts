import { readOutputs } from "../../machines/outputs.ts";
import { criteriaProblems } from "../../machines/plan-structure.ts";
import { isControlTool, type ToolFact, toolProblem } from "../../machines/scope.ts";
import { listOrNone } from "../text.ts";
import type { PlanSpec, StepSpec } from "../tools/program-schemas.ts";

const MAX_STEPS = 200;
/** `task/N` takes four outputs, and one is the summary. */
const MAX_DML_OUTPUTS = 3;
const NUMERIC_OPERATORS = ["eq", "ne", "lt", "le", "gt", "ge"];
const OPERATORS = {
	integer: NUMERIC_OPERATORS,
	number: NUMERIC_OPERATORS,
	string: ["eq", "ne", "contains"],
	boolean: ["eq", "ne"],
	list: ["contains"],
	object: [] as string[],
};

/** Everything that is wrong, so that the model can mend it all in one try. */
export function specProblems(spec: PlanSpec, tools: readonly ToolFact[], skills: readonly string[]): string[] {
	if (spec.steps.length > MAX_STEPS) return [`There are ${spec.steps.length} steps, and the limit is ${MAX_STEPS}.`];
	const problems = [
		...blankFields(spec, ["title", "objective", "failureMessage"]),
		...(spec.steps.length === 0 ? ["steps is empty. A plan needs at least one."] : []),
		...(spec.acceptanceCriteria?.length ? criteriaProblems(spec.acceptanceCriteria, "acceptanceCriteria: ") : []),
		...spec.steps.flatMap((step, index) => {
			const isRepeat = spec.steps.findIndex(({ id }) => id === step.id) < index;
			const found = [
				...(isRepeat ? ["An earlier step has the same id."] : []),
				...stepProblems(step, tools, skills),
				...branchingProblems(step),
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

function branchingProblems(step: StepSpec): string[] {
	const { checks = [], outputs = [], alternatives = [], continueWhen } = step;
	const names = outputs.map(({ name }) => name);
	const type = outputs.find(({ name }) => name === continueWhen?.output)?.type;
	const problems = [
		checks.some(({ command }) => !command.trim()) && "A check is blank.",
		step.executor === "dml" &&
			checks.length > 0 &&
			'A "dml" step changes no files, so it has no checks. Put them on a "pi" step.',
		alternatives.some((text) => !text.trim()) && "An alternative is blank.",
		names.some((name) => !/^[a-z_]\w*$/i.test(name)) &&
			"An output's name may have only letters, digits and underscores.",
		new Set(names).size < names.length && "Two outputs have the same name.",
		step.executor === "dml" &&
			names.length > MAX_DML_OUTPUTS &&
			`A "dml" step has at most ${MAX_DML_OUTPUTS} outputs.`,
		continueWhen && !type && `continueWhen must name one of this step's outputs: ${listOrNone(names)}.`,
		continueWhen &&
			type &&
			!OPERATORS[type].includes(continueWhen.op) &&
			`For an output of type ${type}, op is one of: ${listOrNone(OPERATORS[type])}.`,
		type &&
			comparedValue(step) === undefined &&
			`continueWhen's value cannot be compared with an output of type ${type}.`,
	];
	return problems.filter((problem) => typeof problem === "string");
}

/** The value in `continueWhen`, in the type of its output. */
export function comparedValue({ outputs, continueWhen }: StepSpec): string | number | boolean | undefined {
	const declared = outputs?.find(({ name }) => name === continueWhen?.output)?.type;
	if (declared !== "integer" && declared !== "number" && declared !== "boolean") return `${continueWhen?.value}`;
	const read = readOutputs([{ name: "value", type: declared === "boolean" ? declared : "number" }], continueWhen);
	return typeof read === "string" ? undefined : (read.value as number | boolean);
}

function blankFields<Key extends string>(value: Record<NoInfer<Key>, string>, keys: readonly Key[]): string[] {
	return keys.filter((key) => !value[key].trim()).map((key) => `${key} is blank.`);
}
