import type { ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import { currentTask } from "../../machines/plan.ts";
import type { Draft } from "../../machines/schemas.ts";
import { isInStep } from "../../machines/state.ts";
import { assemble } from "../dml/assembler.ts";
import { toSlug } from "../dml/library.ts";
import { specProblems } from "../dml/plan-spec.ts";
import { inspectDraft } from "../dml/preflight.ts";
import { knownTools, loadedSkills, modelLabel } from "../host/facts.ts";
import type { Host } from "../host/host.ts";
import type { Services } from "../host/services.ts";
import { traceStep } from "../host/step-trace.ts";
import { COMMIT_ACCEPTED, commitRefusal, REPORT_ACCEPTED, REPORT_TOO_EARLY } from "../prompts/tools.ts";
import { checkClaim, withAssurance } from "./claims.ts";
import type { ToolResult } from "./declarations.ts";
import type { PlanSpec, StepReport } from "./program-schemas.ts";

export async function reportStep(
	services: Services,
	report: StepReport,
	tool: ExtensionToolContext,
): Promise<ToolResult> {
	const { host, batch, delivery, workspace } = services;
	if (delivery.isSending) throw new Error(REPORT_TOO_EARLY);
	const { status, summary, outputs } = report;
	// Now, or a kill during the checks would make the step's own changes look like someone else's.
	if (isInStep(host.state)) await workspace.watch("afterWork");
	const tree = await workspace.checkpoint();
	const id = currentTask(host.state.execution.context.plan)?.id;
	const trace = traceStep(host);
	host.demand({
		type: "reportStep",
		status,
		summary,
		outputs,
		trace,
		tree,
		failedSibling: batch.failedTool,
		isUserWaiting: delivery.takeSteering(),
	});
	const failure = await checkClaim(services, tool);
	if (failure) return failure;
	batch.close();
	return withAssurance(host, id, REPORT_ACCEPTED);
}

export async function commitPlan({ host, batch }: Services, spec: PlanSpec): Promise<string> {
	host.demand({ type: "submitDraft", draft: await toDraft(host, spec, host.runSignal) });
	batch.close();
	return COMMIT_ACCEPTED;
}

function toDraft(host: Host, spec: PlanSpec, signal: AbortSignal): Promise<Draft> {
	const tools = knownTools(host);
	const problems = specProblems(spec, tools, loadedSkills(host));
	if (problems.length > 0) throw new Error(commitRefusal(problems));
	const slug = host.state.planning.context.slug ?? toSlug(spec.slug);
	const required = new Set(spec.steps.flatMap((step) => step.requiredTools));
	const source = assemble(spec, {
		createdAt: new Date().toISOString(),
		model: modelLabel(host),
		tools: tools.filter(({ name }) => required.has(name)),
		skills: [...new Set(spec.steps.flatMap((step) => step.relevantSkills ?? []))],
	});
	return inspectDraft(host, slug, source, signal);
}
