import type { EffectRecord } from "../../machines/schemas.ts";
import { toolFacts, whyNoModel } from "../host/facts.ts";
import type { Host } from "../host/host.ts";
import { missingModel } from "../host/provider-failure.ts";
import { headline } from "../text.ts";
import type { Effect, EffectResult } from "./engine/types.ts";
import { unknownOperation } from "./outline.ts";
import { readStepArguments, STEP_OPERATION, stepTitle } from "./step-request.ts";
import { runTask } from "./task-loop.ts";

const MAX_LABEL_LENGTH = 60;

/** Does what the engine asked for. The result goes to the journal, and reaches the engine only from there. */
export async function performEffect(host: Host, effect: Effect, attempt: string, signal: AbortSignal): Promise<void> {
	const { index, hash, request } = effect;
	const settle = (kind: EffectRecord["kind"], label: string, result: EffectResult): void => {
		if (signal.aborted) return;
		if (!result.ok) host.tell(`${label} failed: ${result.reason}`, "warning");
		host.dispatch({ type: "settleEffect", attempt, index, effect: { kind, hash, label, result } });
	};
	const lacksModel = (): boolean => {
		const reason = whyNoModel(host);
		if (reason) host.dispatch({ type: "failModelCall", attempt, failure: missingModel(reason) });
		return reason !== undefined;
	};

	if (request.kind === "clock") return settle("clock", "get_time", { ok: true, value: Date.now() / 1000 });
	if (request.kind === "task") {
		if (lacksModel()) return;
		const outcome = await runTask(host, request, signal);
		if ("ok" in outcome) settle("task", `Task "${headline(request.text, MAX_LABEL_LENGTH)}"`, outcome);
		else if (!signal.aborted) host.dispatch({ type: "failModelCall", attempt, failure: outcome });
		return;
	}

	const args =
		request.operation === STEP_OPERATION ? readStepArguments(request.args) : unknownOperation(request.operation);
	if (typeof args === "string") return settle("exec", request.operation, { ok: false, reason: args });
	if (!(await host.untilIdle(signal)) || lacksModel()) return;
	const { instruction, title, tools = [], skills = [], expected = "", context = [] } = args;
	const heading = host.state.execution.context.program.outputs.findLast((line) => line.afterEffects === index)?.text;
	const step = { effect: index, hash, tools, skills, expected, context };
	const task = { subject: stepTitle(title, heading, instruction), description: instruction, step };
	host.dispatch({ type: "requestStep", attempt, task, ...toolFacts(host) });
}
