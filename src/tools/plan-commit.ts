import type { Draft } from "../../machines/schemas.ts";
import { COMMIT_TOOL } from "../../machines/scope.ts";
import { assemble } from "../dml/assembler.ts";
import { toSlug } from "../dml/library.ts";
import { PlanSpec, specProblems } from "../dml/plan-spec.ts";
import { inspectDraft } from "../dml/preflight.ts";
import type { Batch } from "../host/batch.ts";
import { knownTools, loadedSkills, modelLabel } from "../host/facts.ts";
import type { Host } from "../host/host.ts";
import { COMMIT_ACCEPTED, COMMIT_DESCRIPTION, commitRefusal } from "../prompts/tools.ts";
import { definePlanTool } from "./define.ts";

export function registerPlanCommit(host: Host, batch: Batch): void {
	host.pi.registerTool(
		definePlanTool({
			name: COMMIT_TOOL,
			label: "Plan",
			description: COMMIT_DESCRIPTION,
			parameters: PlanSpec,
			summarize: ({ title = "" }) => title,
			run: async (spec) => {
				host.demand({ type: "submitDraft", draft: await toDraft(host, spec, host.runSignal) });
				batch.close();
				return COMMIT_ACCEPTED;
			},
		}),
	);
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
