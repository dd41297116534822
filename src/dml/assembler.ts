import { planSystemPrompt, reasoningStepTask, stepResultNote, synthesisTask } from "../prompts/assembled.ts";
import { lines, oneLine } from "../text.ts";
import type { PlanSpec, StepSpec } from "../tools/program-schemas.ts";
import { escapeBraces, quoteString } from "./engine/quote.ts";
import { type Provenance, writeHeader } from "./metadata.ts";

const INDENT = "    ";

/** Writes the DML for a plan. All quoting happens here: whatever the spec says stays text. */
export function assemble(spec: PlanSpec, provenance: Provenance): string {
	const { steps, finalSynthesis } = spec;
	const lastReader = finalSynthesis ? steps.length : steps.findLastIndex((step) => step.executor === "dml");
	const blocks = [
		...(lastReader >= 0 ? [`system(${literal(planSystemPrompt(spec.objective))}),`] : []),
		...steps.map((step, index) =>
			lines(
				`% Step ${index + 1} (${oneLine(step.id)}): ${step.executor === "pi" ? "a normal pi turn" : "one model call, no tools"}`,
				`output(${literal(`Step ${index + 1}/${steps.length}: ${oneLine(step.title)}`)}),`,
				step.executor === "pi" ? piStep(steps, step, index) : reasoningStep(step, index),
				// A task sees only DML memory, and a pi turn leaves nothing there by itself.
				step.executor === "pi" &&
					index < lastReader &&
					`user(${withResult(stepResultNote(index + 1, oneLine(step.title)), index)}),`,
			),
		),
		ending(spec),
	];
	return lines(
		writeHeader(spec.title, spec.objective, spec.assumptions ?? [], provenance),
		"",
		"agent_main :-",
		blocks.map(indent).join("\n\n"),
		"",
		"agent_main :-",
		indent(`give_up(${literal(spec.failureMessage)}).`),
		"",
	);
}

function piStep(steps: readonly StepSpec[], step: StepSpec, index: number): string {
	// The conversation holds what earlier pi steps did, but not what the tasks since then found.
	const sincePiStep = steps.slice(0, index).findLastIndex(({ executor }) => executor === "pi") + 1;
	const unseen = steps.slice(sincePiStep, index).map((_, offset) => resultVariable(sincePiStep + offset));
	const args = [
		`instruction: ${quoteString(step.instruction)}`,
		`tools: ${stringList(step.requiredTools)}`,
		`expected: ${quoteString(step.expectedResult)}`,
		`skills: ${stringList(step.relevantSkills ?? [])}`,
		...(unseen.length > 0 ? [`context: [${unseen.join(", ")}]`] : []),
	];
	return lines("once(exec(pi_agent_step(", indent(args.join(",\n")), `), ${resultVariable(index)})),`);
}

function reasoningStep(step: StepSpec, index: number): string {
	const text = reasoningStepTask(step.instruction, step.expectedResult);
	return lines("once(task(", indent(`${literal(text)},\nstring(${resultVariable(index)})`), ")),");
}

function ending({ steps, finalSynthesis }: PlanSpec): string {
	const summaries = steps.map(
		(step, index) => `${escapeBraces(`${index + 1}. ${oneLine(step.title)}: `)}{${resultVariable(index)}}`,
	);
	const plainAnswer = `answer(${quoteString(summaries.join("\n"))})`;
	if (!finalSynthesis) return `${plainAnswer}.`;
	return lines(
		"% The work is done by now, so a report that fails falls back to the steps' own summaries.",
		'output("Writing the final report"),',
		`(   task(${literal(synthesisTask(finalSynthesis))}, string(Report))`,
		"->  answer(Report)",
		`;   ${plainAnswer}`,
		").",
	);
}

function resultVariable(index: number): string {
	return `Step${index + 1}`;
}

/** For the arguments that DML interpolates. */
function literal(text: string): string {
	return quoteString(escapeBraces(text));
}

function withResult(text: string, index: number): string {
	return quoteString(`${escapeBraces(text)}{${resultVariable(index)}}`);
}

function stringList(items: readonly string[]): string {
	return `[${[...new Set(items)].map(quoteString).join(", ")}]`;
}

function indent(block: string): string {
	return INDENT + block.replaceAll("\n", `\n${INDENT}`);
}
