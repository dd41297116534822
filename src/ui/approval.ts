import type { Draft } from "../../machines/schemas.ts";
import { prepareLaunch } from "../dml/launch.ts";
import { savePlan } from "../dml/library.ts";
import { inspectDraft, preflight } from "../dml/preflight.ts";
import type { Host } from "../host/host.ts";
import type { Services } from "../host/services.ts";
import { loadDmlConfig } from "../host/settings.ts";
import { errorMessage, lines, oneLine, plainText } from "../text.ts";
import { previewSteps } from "./preview.ts";
import { describeStanding } from "./standing.ts";

const SAVE = "Save";
const SAVE_AND_RUN = "Save and run";
const OTHER_CHOICES = ["Revise", "Edit", "Discard"];

/** Shows the pending draft and does what the user chooses. Until a choice takes effect, the draft stays pending. */
export async function askApproval(services: Services): Promise<void> {
	const { host } = services;
	const signal = host.momentSignal;
	// After a reload, pi resets its UI once the extensions have started, and would close a dialog opened before that.
	await new Promise(setImmediate);
	if (!(await host.untilIdle(signal))) return;
	const { draft, grants, run } = host.state.planning.context;
	if (!draft) return;
	const preview = (): string => lines(`Plan: ${oneLine(draft.title)}`, previewSteps(host, draft.outline));
	const attempt = (choice: string): Promise<void> =>
		applyChoice(services, draft, choice, signal).catch((error: unknown) => {
			if (!signal.aborted) host.tell(errorMessage(error), "error");
		});

	if (grants.includes("yes") || !host.ctx.hasUI) host.tell(preview());
	if (grants.includes("yes")) await attempt(run ? SAVE_AND_RUN : SAVE);
	const choices = [...(run ? [SAVE_AND_RUN, SAVE] : [SAVE, SAVE_AND_RUN]), ...OTHER_CHOICES];
	while (!signal.aborted && host.ctx.hasUI) {
		const choice = await host.ctx.ui.select(plainText(preview()), choices, { signal });
		if (signal.aborted) return;
		if (choice === undefined) return host.tell(describeStanding(host));
		await attempt(choice);
	}
}

async function applyChoice(services: Services, draft: Draft, choice: string, signal: AbortSignal): Promise<void> {
	const { host } = services;
	switch (choice) {
		case SAVE:
			return host.demand({ type: "saveDraft", path: savePlan(host.ctx.cwd, draft.slug, draft.source) });
		case SAVE_AND_RUN:
			return saveAndRun(services, draft, signal);
		case "Revise": {
			const feedback = (await host.ctx.ui.input("What should change?", undefined, { signal }))?.trim();
			if (feedback && (await host.untilIdle(signal))) host.demand({ type: "reviseDraft", feedback });
			return;
		}
		case "Edit":
			return editSource(host, draft, signal);
		case "Discard":
			return host.demand({ type: "cancel" });
	}
}

async function saveAndRun({ host, runner }: Services, { slug, source }: Draft, signal: AbortSignal): Promise<void> {
	const config = loadDmlConfig(host.ctx.cwd);
	const checked = await preflight(host, { path: `plans/${slug}.dml`, source }, undefined);
	runner.startOn(checked.engine, () => {
		if (signal.aborted) return;
		const { grants, verbose = false } = host.state.planning.context;
		const path = savePlan(host.ctx.cwd, slug, source);
		const launch = prepareLaunch(
			host,
			{ ...checked, file: { path, source } },
			{ ...config, verbose: config.verbose || verbose },
			[],
			grants,
		);
		// A draft can wait for days. A tool that changed meanwhile is approved as the planner saw it, so its step asks.
		const approvedTools = checked.tools.map(
			(tool) => checked.changedTools.find(({ name }) => name === tool.name) ?? tool,
		);
		host.demand({ type: "saveDraft", path, run: { ...launch, program: { ...launch.program, approvedTools } } });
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
