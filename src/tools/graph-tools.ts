import type { ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import { whyNoGraph } from "../../machines/decide-graph.ts";
import type { EventOf } from "../../machines/events.ts";
import type { GraphInput } from "../../machines/inputs.ts";
import { type Plan, phaseById } from "../../machines/plan.ts";
import { latestAudit } from "../../machines/plan-edits.ts";
import { isRegistered } from "../host/facts.ts";
import type { Host } from "../host/host.ts";
import type { Services } from "../host/services.ts";
import { nextMoveText } from "../prompts/moves.ts";
import {
	AUDIT_DEFERRED,
	AUDIT_PAUSED,
	AUDIT_REPEATED,
	CHECKS_VOIDED_APPROVAL,
	PLAN_CLOSED,
	PLAN_PAUSED,
	PLAN_UNCHANGED,
} from "../prompts/plan.ts";
import { auditView } from "../prompts/plan-view.ts";
import { NO_UPDATE_TOOL } from "../prompts/tools.ts";
import { clip, lines } from "../text.ts";
import { checkClaim, withAssurance } from "./claims.ts";
import type { ArgumentsOf, ToolResult } from "./declarations.ts";

export function taskPlan({ host }: Services, args: ArgumentsOf<"task_plan">): string {
	if (!isRegistered(host, "plan_update")) throw new Error(NO_UPDATE_TOOL);
	apply(host, { type: "startTaskPlan", ...args });
	return lines(`Planned ${args.tasks.length} tasks.`, nextMoveText(planOf(host)));
}

export function planCreate({ host }: Services, { phaseId, ...task }: ArgumentsOf<"plan_create">): string {
	apply(host, { type: "addTask", task, phaseId });
	return lines(`Added task #${planOf(host).tasks.length}.`, nextMoveText(planOf(host)));
}

export async function planUpdate(
	services: Services,
	update: ArgumentsOf<"plan_update">,
	tool: ExtensionToolContext,
): Promise<ToolResult> {
	const { host, batch, workspace } = services;
	const isDone = update.status === "done";
	const isTask = update.target === "task";
	const fingerprint = isDone && !isTask && planOf(host).contract ? (await workspace.files()).fingerprint : undefined;
	if (isDone) await workspace.marked();
	const tree = isDone && isTask ? await workspace.checkpoint() : undefined;
	const changedTests = isDone && update.target === "goal" ? await workspace.changedTests() : undefined;
	const { revision } = planOf(host);
	const audit = latestAudit(planOf(host));
	const isVoid = fingerprint && audit?.result === "approved" && audit.fingerprint !== fingerprint;
	const changed = isVoid ? await workspace.changedSinceFingerprint(audit.fingerprint) : undefined;
	apply(
		host,
		{ type: "updatePlan", update, fingerprint, tree, changedTests, failedSibling: batch.failedTool },
		fingerprint,
		changed,
	);
	const failure = await checkClaim(services, tool);
	if (failure) return failure;
	const { execution } = host.state;
	if (execution.matches("closed")) return PLAN_CLOSED;
	if (!execution.matches("paused")) {
		if (isDone && update.target === "goal") throw new Error(CHECKS_VOIDED_APPROVAL);
		const text = lines(planOf(host).revision === revision && PLAN_UNCHANGED, nextMoveText(planOf(host)));
		return withAssurance(host, isDone && isTask ? update.id : undefined, text);
	}
	batch.close();
	return PLAN_PAUSED;
}

export async function auditWork(
	services: Services,
	audit: Omit<EventOf<"audit.started">, "type">,
	tool: ExtensionToolContext,
): Promise<ToolResult> {
	const { host, batch, workspace } = services;
	const [{ conductAudit }, files] = await Promise.all([import("../verify/conduct-audit.ts"), workspace.files()]);
	const exactFingerprint = files.tree && files.fingerprint;
	apply(host, { type: "requestAudit", audit, exactFingerprint, failedSibling: batch.failedTool });
	const hasChecks = host.state.execution.matches({ active: "checking" });
	const failure = await checkClaim(services, tool);
	if (failure) return failure;
	const isFresh = host.state.execution.matches({ active: "auditing" });
	if (isFresh) await conductAudit(services, tool, hasChecks ? await workspace.files() : files);
	if (!host.state.execution.matches({ active: "choosing" })) batch.close();
	if (host.state.execution.matches({ active: "waiting" })) return AUDIT_DEFERRED;
	const plan = planOf(host);
	const scope = phaseById(plan, audit.phase) ?? plan;
	const verdict = auditView(scope) ?? "";
	return {
		text: lines(verdict, !isFresh && AUDIT_REPEATED, host.isLive ? nextMoveText(plan) : AUDIT_PAUSED),
		note: verdict.replace(/^Audit: /, "").replace(/^audit_error/, "no verdict"),
	};
}

/** A refusal names the next legal move, if the model has one. */
function apply(host: Host, input: GraphInput, fingerprint?: string, changed: readonly string[] = []): void {
	const refusal = host.dispatch(input);
	if (!refusal) return;
	const canMove = !whyNoGraph(host.state) && !host.state.execution.context.pause;
	throw new Error(
		lines(
			refusal,
			changed.length > 0 && `Changed: ${clip(changed.join(", "), 500)}`,
			canMove && nextMoveText(planOf(host), fingerprint),
		),
	);
}

function planOf(host: Host): Plan {
	return host.state.execution.context.plan;
}
