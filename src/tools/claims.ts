import type { ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import { assurance, describeFaults } from "../../machines/checks.ts";
import { taskById } from "../../machines/plan.ts";
import { isModelsTurn } from "../../machines/state.ts";
import type { Host } from "../host/host.ts";
import type { Services } from "../host/services.ts";
import { CHECKS_EXHAUSTED, CHECKS_REPAIR, CHECKS_STOPPED, roundReport } from "../prompts/checks.ts";
import { PLAN_PAUSED } from "../prompts/plan.ts";
import { lines } from "../text.ts";
import { describeAssurance } from "../ui/format.ts";
import type { ToolResult } from "./declarations.ts";

/** Runs the checks that a claim has just started, if it has. Gives the tool's result if they do not pass. */
export async function checkClaim(services: Services, tool: ExtensionToolContext): Promise<ToolResult | undefined> {
	const { host, batch } = services;
	if (!host.state.execution.matches({ active: "checking" })) return undefined;
	const before = host.state.execution.context.plan.checks;
	await (await import("../verify/round.ts")).conductChecks(services, tool);
	if (host.isClosed || host.state.execution.context.plan.checks === before) throw new Error(CHECKS_STOPPED);
	const { failedRound, pause } = host.state.execution.context;
	if (!failedRound) return undefined;
	// With a UI, the call's own row says it.
	if (!host.ctx.hasUI) host.tell(`A claim was not accepted. ${describeFaults(failedRound)}`);
	const mayRepair = isModelsTurn(host.state);
	if (!mayRepair) batch.close();
	const next = mayRepair ? CHECKS_REPAIR : pause ? PLAN_PAUSED : CHECKS_EXHAUSTED;
	return { text: lines(roundReport(failedRound), next), note: describeFaults(failedRound), isError: true };
}

/** The result of a claim that was recorded. Its row says how far it was checked. */
export function withAssurance(host: Host, id: number | undefined, text: string): ToolResult {
	const { plan } = host.state.execution.context;
	const task = taskById(plan, id ?? 0);
	const isChecked = task && (assurance(plan, task) ?? "claimed") !== "claimed";
	return isChecked ? { text, note: describeAssurance(plan, task) } : text;
}
