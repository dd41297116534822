import { contentText } from "@earendil-works/pi-ai";
import { describePause, whyNoGraph } from "../../machines/decide-graph.ts";
import { type Plan, phaseById, taskById } from "../../machines/plan.ts";
import { noSuchPhase, noSuchTask } from "../../machines/plan-rules.ts";
import { isMask } from "../host/entry-types.ts";
import type { Host } from "../host/host.ts";
import { outputsOf } from "../host/outputs.ts";
import type { Services } from "../host/services.ts";
import { nextMoveText } from "../prompts/moves.ts";
import { goalView, phaseView, planView, taskView } from "../prompts/plan-view.ts";
import { NO_SUCH_OUTPUT } from "../prompts/tools.ts";
import { lines } from "../text.ts";
import type { ArgumentsOf } from "./declarations.ts";

export function planRead({ host }: Services, { target, id }: ArgumentsOf<"plan_read">): string {
	if (target === "output") return maskedOutput(host, id);
	const unavailable = whyNoGraph(host.state);
	if (unavailable) throw new Error(unavailable);
	const { plan, pause } = host.state.execution.context;
	return lines(view(plan, target, id), pause ? describePause(pause) : nextMoveText(plan));
}

function maskedOutput({ ctx }: Host, id = 0): string {
	const branch = ctx.sessionManager.getBranch();
	const output = outputsOf(branch)[id - 1];
	const edits = branch.filter((entry) => entry.type === "context_edit");
	// What another extension has taken out of the context is not ours to give back.
	const last = edits.findLast(({ targetId }) => targetId === output?.entryId);
	if (!output || !last || !isMask(last)) throw new Error(NO_SUCH_OUTPUT);
	const lostArguments = edits.some(({ targetId }) => targetId === output.reply?.entryId);
	return lines(
		lostArguments && `Arguments: ${JSON.stringify(output.call?.arguments)}`,
		contentText(output.result.content),
	);
}

function view(plan: Plan, target: ArgumentsOf<"plan_read">["target"], id: number | undefined): string {
	if (target === "plan") return planView(plan);
	if (target === "goal") return goalView(plan);
	const task = target === "task" && taskById(plan, id ?? 0);
	const phase = target === "phase" && phaseById(plan, id);
	if (task) return taskView(plan, task);
	if (phase) return phaseView(plan, phase);
	throw new Error(lines(target === "task" ? noSuchTask(plan, id) : noSuchPhase(plan, id), nextMoveText(plan)));
}
