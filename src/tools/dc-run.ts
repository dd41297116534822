import type { ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import { NEEDS_USER_RUN } from "../../machines/program.ts";
import { loadDmlConfig } from "../dml/config.ts";
import { prepareLaunch } from "../dml/launch.ts";
import { listPrograms, readProgram } from "../dml/library.ts";
import { isModelToolEnabled } from "../dml/model-tool.ts";
import { hasPiSteps, preflight } from "../dml/preflight.ts";
import type { Services } from "../host/services.ts";
import { DC_RUN_RESULTS } from "../prompts/tools.ts";
import { clip, errorMessage, lines, listOrNone } from "../text.ts";
import type { ArgumentsOf } from "./declarations.ts";

/** As much as pi's own tools give the model. */
const MAX_RESULT_LENGTH = 50_000;

/** The model runs a skill, inside its own call. It gets no grants, so commands and writes still ask the user. */
export async function dcRunTool(
	{ host, runner }: Services,
	{ skill, args = [], context }: ArgumentsOf<"dc_run">,
	{ signal, cwd }: ExtensionToolContext,
): Promise<string> {
	if (!isModelToolEnabled(host.ctx)) throw new Error(DC_RUN_RESULTS.disabled);
	const saved = loadDmlConfig(cwd);
	const checked = await preflight(host, findProgram(cwd, skill), undefined);
	runner.startOn(checked.engine, () => {
		signal?.throwIfAborted();
		// Only a courtesy that saves tokens: the machine refuses the step itself, however the program arrives at it.
		if (hasPiSteps(checked)) throw new Error(NEEDS_USER_RUN);
		const launch = prepareLaunch(host, checked, { ...saved, contextMode: context ?? saved.contextMode }, args, []);
		host.demand({ type: "startProgram", ...launch, program: { ...launch.program, byModel: true } });
	});
	await host.until(() => !host.isLive || signal?.aborted === true);
	if (host.isLive) host.dispatch({ type: "cancel" });

	const { state, answer, error, outputs } = host.status;
	if (state === "done") return clip(answer || lines(...outputs, DC_RUN_RESULTS.noAnswer), MAX_RESULT_LENGTH);
	throw new Error(lines(DC_RUN_RESULTS.stopped(state), clip(error, MAX_RESULT_LENGTH) || undefined));
}

function findProgram(cwd: string, skill: string): ReturnType<typeof readProgram> {
	try {
		return readProgram(cwd, skill);
	} catch (error) {
		throw new Error(`${errorMessage(error)}\nAvailable: ${clip(listOrNone(listPrograms(cwd)), 2000)}`);
	}
}
