import { TOOLS } from "./inputs.ts";

/**
 * What the DML runner would dispatch next, having replayed the journal. A script is a list of effects,
 * `{kind, tools?, prints?, optional?}`, and fails at the first failed one that is not optional.
 */
export function engineInput(session, options = {}) {
	const { tools = TOOLS, cheapToRedeclare = true, result = { ok: true, value: "result" } } = options;
	const { attempt, program } = session.state.execution.context;
	const script = JSON.parse(program.source || "[]");
	const index = program.effects.length;
	const hasFailed = program.effects.at(-1)?.result.ok === false && !script[index - 1].optional;

	const reached = script.slice(0, hasFailed ? index : index + 1);
	const printed = reached.flatMap(({ prints }, at) => (prints ? [`Reached ${at}`] : []));
	const lines = [...printed, ...(hasFailed ? ["Giving up"] : [])].slice(program.outputs.length);
	if (lines.length > 0) return { type: "print", attempt, lines };
	if (hasFailed) return { type: "endProgram", attempt, ending: "failed", text: "No way on." };

	const next = script[index];
	if (!next) return { type: "endProgram", attempt, ending: "answered", text: "The answer." };
	const [hash, label] = [`hash${index}`, `Effect ${index}`];
	if (next.kind !== "step") {
		return { type: "settleEffect", attempt, index, effect: { kind: next.kind, hash, label, result } };
	}
	const step = { effect: index, hash, tools: next.tools ?? [], skills: [], expected: "", context: [] };
	return { type: "requestStep", attempt, task: { subject: label, description: "", step }, tools, cheapToRedeclare };
}
