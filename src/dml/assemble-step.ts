import { reasoningStepTask, stepResultNote } from "../prompts/assembled.ts";
import { headline, lines, oneLine } from "../text.ts";
import type { Condition, StepSpec } from "../tools/program-schemas.ts";
import { dict, indent, list, literal, template } from "./assemble-terms.ts";
import { quoteString } from "./engine/quote.ts";
import { toTerm } from "./engine/terms.ts";
import { comparedValue } from "./plan-spec.ts";

const COMPARISONS = { eq: "=:=", ne: "=\\=", lt: "<", le: "=<", gt: ">", ge: ">=" };

interface Place {
	readonly steps: readonly StepSpec[];
	readonly step: StepSpec;
	readonly index: number;
}

/** One step's goals. `once/1` keeps a later failure from entering it, or its alternatives, again. */
export function assembleStep(place: Place, hasReader: boolean): string {
	const { steps, step, index } = place;
	const title = oneLine(step.title);
	const attempts = [step.instruction, ...(step.alternatives ?? [])].map((instruction, number) => {
		const goals = [
			...(step.executor === "pi" ? piGoals(place, instruction, number) : reasoningGoals(place, instruction)),
			...(step.continueWhen ? condition(place, step.continueWhen) : []),
		];
		return step.rollback ? [`with_rollback(${group([goals])})`] : goals;
	});
	const outputs = step.outputs?.length ? [[" Outputs: ", outputsVariable(index)] as const] : [];
	return lines(
		`% Step ${index + 1} (${oneLine(step.id)}): ${step.executor === "pi" ? "a normal pi turn" : "one model call, no tools"}`,
		`output(${literal(`Step ${index + 1}/${steps.length}: ${title}`)}),`,
		`once(${group(attempts)}),`,
		// A task sees only DML memory, and a pi turn leaves nothing there by itself.
		step.executor === "pi" &&
			hasReader &&
			`user(${template([stepResultNote(index + 1, title), resultVariable(index)], ...outputs)}),`,
	);
}

export function resultVariable(index: number): string {
	return `Step${index + 1}`;
}

function outputsVariable(index: number): string {
	return `${resultVariable(index)}Outputs`;
}

/** A disjunction of conjunctions, as one argument. */
function group(attempts: readonly (readonly string[])[]): string {
	const [only, ...others] = attempts.flat();
	if (only && others.length === 0) return only;
	return lines("(", attempts.map((goals) => indent(goals.join(",\n"))).join("\n;\n"), ")");
}

function piGoals(place: Place, instruction: string, alternative: number): string[] {
	const { step, index } = place;
	const { checks = [], outputs = [] } = step;
	const context = contextFor(place, instruction);
	const args = [
		alternative > 0 && `title: ${quoteString(`${headline(step.title, 100)} (alternative ${alternative})`)}`,
		`instruction: ${quoteString(instruction)}`,
		`tools: ${list(step.requiredTools.map(quoteString))}`,
		`expected: ${quoteString(step.expectedResult)}`,
		`skills: ${list((step.relevantSkills ?? []).map(quoteString))}`,
		context.length > 0 && `context: ${list(context)}`,
		checks.length > 0 &&
			`checks: ${list(checks.map((check) => (check.once ? dict(check) : quoteString(check.command))))}`,
		outputs.length > 0 && `outputs: ${list(outputs.map(dict))}`,
		outputs.length > 0 && "result: dict",
	];
	const summary = resultVariable(index);
	const result = outputs.length > 0 ? `${summary}Result` : summary;
	const call = lines("exec(pi_agent_step(", indent(args.filter(Boolean).join(",\n")), `), ${result})`);
	if (outputs.length === 0) return [call];
	return [call, `get_dict(summary, ${result}, ${summary})`, `get_dict(outputs, ${result}, ${outputsVariable(index)})`];
}

/** The conversation lacks what the tasks since the last pi step found, and a compaction can lose any output. */
function contextFor({ steps, index }: Place, instruction: string): string[] {
	const lastPiStep = steps.slice(0, index).findLastIndex(({ executor }) => executor === "pi");
	return steps
		.slice(0, index)
		.flatMap(({ outputs = [] }, at) => [
			...(at > lastPiStep ? [resultVariable(at)] : []),
			...(outputs.some(({ name }) => at >= lastPiStep || instruction.includes(name)) ? [outputsVariable(at)] : []),
		]);
}

function reasoningGoals({ step, index }: Place, instruction: string): string[] {
	const { outputs = [] } = step;
	const summary = resultVariable(index);
	const args = [
		literal(reasoningStepTask(instruction, step.expectedResult)),
		`string(${summary})`,
		...outputs.map(({ name, type }) => `${type}(${summary}_${name})`),
	];
	const fields = outputs.map(({ name }) => `'${name}': ${summary}_${name}`);
	return [
		lines("task(", indent(args.join(",\n")), ")"),
		...(fields.length > 0 ? [`${outputsVariable(index)} = _{${fields.join(", ")}}`] : []),
	];
}

function condition({ step, index }: Place, { output, op }: Condition): string[] {
	const variable = `${resultVariable(index)}_${output}`;
	const value = comparedValue(step) ?? "";
	const term = toTerm(value);
	const isList = step.outputs?.some(({ name, type }) => name === output && type === "list");
	const isEquality = typeof value !== "number" && `${variable} ${op === "eq" ? "==" : "\\=="} ${term}`;
	// A list's items have no declared type, so they are compared as text.
	const contains = isList
		? `member(${variable}_item, ${variable}), format(string(${variable}_text), "~w", [${variable}_item]), ${variable}_text == ${term}`
		: `sub_string(${variable}, _, _, _, ${term})`;
	const test = op === "contains" ? contains : isEquality || `${variable} ${COMPARISONS[op]} ${term}`;
	const complaint = `${quoteString(`${output} must be ${op} ${JSON.stringify(value)}, and is `)}, ${variable}`;
	const why = `${resultVariable(index)}Fault`;
	return [
		`get_dict('${output}', ${outputsVariable(index)}, ${variable})`,
		lines(
			`(   ${test}`,
			"->  true",
			`;   format(string(${why}), "~w~w", [${complaint}]),`,
			`    exec(pi_reject(${why}), _)`,
			")",
		),
	];
}
