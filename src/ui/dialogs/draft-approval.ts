import type { Draft } from "../../../machines/schemas.ts";
import { loadDmlConfig } from "../../dml/config.ts";
import { prepareLaunch } from "../../dml/launch.ts";
import { savePlan } from "../../dml/library.ts";
import { inspectDraft, preflight, prepareVerification } from "../../dml/preflight.ts";
import type { Host } from "../../host/host.ts";
import type { Services } from "../../host/services.ts";
import { errorMessage, oneLine, plainText } from "../../text.ts";
import { previewSteps } from "../preview.ts";
import type { Approval } from "./approval-flow.ts";
import { askText } from "./ask.ts";

/** The user's say on a generated program. */
export function draftApproval(services: Services, draft: Draft, signal: AbortSignal): Approval {
	const { host } = services;
	const { run } = host.state.planning.context;
	const save = (): void => host.demand({ type: "saveDraft", path: savePlan(host.ctx.cwd, draft.slug, draft.source) });
	const saveAndStart = (): Promise<void> => saveAndRun(services, draft, true, signal);
	return {
		preview: () => previewSteps(host, `Plan: ${oneLine(draft.title)}`, draft),
		approveUnseen: run ? () => saveAndRun(services, draft, false, signal) : save,
		choices: () => ({
			...(run ? { "Save and run": saveAndStart, Save: save } : { Save: save, "Save and run": saveAndStart }),
			Revise: async () => {
				const feedback = await askText(host, "What should change?", { signal });
				if (feedback && (await host.untilIdle(signal))) host.demand({ type: "reviseDraft", feedback });
			},
			Edit: () => editSource(host, draft, signal),
			Discard: () => host.demand({ type: "cancel" }),
		}),
	};
}

async function saveAndRun(
	{ host, runner, workspace }: Services,
	{ slug, source }: Draft,
	wasShown: boolean,
	signal: AbortSignal,
): Promise<void> {
	const config = loadDmlConfig(host.ctx.cwd);
	const checked = await preflight(host, { path: `plans/${slug}.dml`, source }, undefined);
	await prepareVerification({ host, workspace }, checked).catch((error: unknown) => {
		checked.engine.close();
		throw error;
	});
	runner.startOn(checked.engine, () => {
		if (signal.aborted) return;
		const { grants, verbose = false } = host.state.planning.context;
		const path = savePlan(host.ctx.cwd, slug, source);
		const launch = prepareLaunch(
			host,
			{ ...checked, file: { path, source } },
			{ ...config, verbose: config.verbose || verbose, debug: verbose },
			[],
			grants,
		);
		// A draft can wait for days. A tool that changed meanwhile is approved as the planner saw it, so its step asks.
		const approvedTools = checked.tools.map(
			(tool) => checked.changedTools.find(({ name }) => name === tool.name) ?? tool,
		);
		const approvedChecks = wasShown ? checked.terms.checks : [];
		host.demand({
			type: "saveDraft",
			path,
			run: { ...launch, approvedChecks, program: { ...launch.program, approvedTools } },
		});
		host.tell(`Saved as ${path}.`);
	});
}

/** Text that does not load goes back into the editor, so that the edit is not lost. */
async function editSource(host: Host, draft: Draft, signal: AbortSignal): Promise<void> {
	let title = `plans/${draft.slug}.dml`;
	let source: string | undefined = draft.source;
	while (!signal.aborted) {
		source = await host.ctx.ui.editor(title, source);
		if (source === undefined || signal.aborted) return;
		try {
			return host.demand({ type: "submitDraft", draft: await inspectDraft(host, draft.slug, source, signal) });
		} catch (error) {
			title = plainText(errorMessage(error));
			if (!signal.aborted) host.tell(title, "error");
		}
	}
}
