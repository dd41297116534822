import { planSystemPrompt, synthesisTask } from "../prompts/assembled.ts";
import { lines, oneLine } from "../text.ts";
import type { PlanSpec } from "../tools/program-schemas.ts";
import { assembleStep, resultVariable } from "./assemble-step.ts";
import { dict, indent, literal } from "./assemble-terms.ts";
import { escapeBraces, quoteString } from "./engine/quote.ts";
import { type Provenance, writeHeader } from "./metadata.ts";

/** Writes the DML for a plan. Whatever the spec says stays text. */
export function assemble(spec: PlanSpec, provenance: Provenance): string {
	const { steps, finalSynthesis, acceptanceCriteria = [] } = spec;
	const lastReader = finalSynthesis ? steps.length : steps.findLastIndex((step) => step.executor === "dml");
	const blocks = [
		...(lastReader >= 0 ? [`system(${literal(planSystemPrompt(spec.objective))}),`] : []),
		...steps.map((step, index) => assembleStep({ steps, step, index }, index < lastReader)),
		...(acceptanceCriteria.length > 0 ? [audit(acceptanceCriteria)] : []),
		ending(spec),
	];
	return lines(
		writeHeader(spec, provenance),
		"",
		"agent_main :-",
		blocks.map(indent).join("\n\n"),
		"",
		"agent_main :-",
		indent(`give_up(${literal(spec.failureMessage)}).`),
		"",
	);
}

function audit(criteria: NonNullable<PlanSpec["acceptanceCriteria"]>): string {
	return lines(
		'output("Auditing the result"),',
		"exec(pi_audit(criteria: [",
		indent(criteria.map(dict).join(",\n")),
		"]), _),",
	);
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
