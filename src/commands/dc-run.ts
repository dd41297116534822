import { whyBusy } from "../../machines/decide.ts";
import type { Grants } from "../../machines/schemas.ts";
import { prepareLaunch } from "../dml/launch.ts";
import { readProgram } from "../dml/library.ts";
import { hasPiSteps, needsModel, type Preflight, preflight } from "../dml/preflight.ts";
import { whyNoModel } from "../host/facts.ts";
import type { Host } from "../host/host.ts";
import type { Services } from "../host/services.ts";
import { CONTEXT_MODES, loadDmlConfig } from "../host/settings.ts";
import { lines, oneLine, plainText } from "../text.ts";
import { previewSteps } from "../ui/preview.ts";
import { parseArguments, splitWords } from "./arguments.ts";
import { type Reply, refuseIf, STARTED } from "./handler.ts";
import { COMMANDS, usageOf } from "./usage.ts";

export async function dcRun({ host, runner }: Services, args: string): Promise<Reply> {
	const { words, flags, grants } = parseArguments(splitWords(args), COMMANDS["dc-run"].flags);
	const [target, ...programArgs] = words;
	if (!target) throw new Error(`Say what to run: ${usageOf("dc-run")}`);
	refuseIf(whyBusy(host.state));
	const saved = loadDmlConfig(host.ctx.cwd);
	const config = {
		...saved,
		contextMode: CONTEXT_MODES.find((mode) => mode === flags.get("context")) ?? saved.contextMode,
		verbose: saved.verbose || flags.has("verbose") || flags.has("debug"),
	};

	const signal = host.momentSignal;
	const checked = await preflight(host, readProgram(host.ctx.cwd, target), undefined);
	try {
		refuseIf(signal.aborted && (whyBusy(host.state) ?? "The session changed meanwhile. Run it again."));
		refuseIf(needsModel(checked) && whyNoModel(host));
		if (!(await isApproved(host, checked, grants, args, signal))) {
			checked.engine.close();
			return { kind: "text", text: `${checked.file.path} was not run.` };
		}
	} catch (error) {
		checked.engine.close();
		throw error;
	}
	runner.startOn(checked.engine, () => {
		const launch = prepareLaunch(host, checked, config, programArgs, grants);
		host.journal.ensureOnDisk(`/dc-run ${args}`);
		host.demand({ type: "startProgram", ...launch });
	});
	return STARTED;
}

/** A program that starts no pi turn can touch nothing, so it runs unasked. */
async function isApproved(
	host: Host,
	checked: Preflight,
	grants: Grants,
	args: string,
	signal: AbortSignal,
): Promise<boolean> {
	const { changedTools, missingSkills } = checked;
	const warnings = [
		changedTools.length > 0 &&
			`The schema of these tools changed since planning: ${changedTools.map(({ name }) => name).join(", ")}.`,
		missingSkills.length > 0 && `These skills are not loaded: ${missingSkills.join(", ")}.`,
	].filter((warning) => warning !== false);
	const missing = [
		hasPiSteps(checked) && !grants.includes("yes") && "--yes",
		changedTools.length > 0 && !grants.includes("allow-drift") && "--allow-drift",
	].filter(Boolean);
	if (missing.length === 0) {
		if (warnings.length > 0) host.tell(lines(...warnings), "warning");
		return true;
	}
	const summary = lines(previewSteps(host, checked.outline), ...warnings);
	refuseIf(
		!host.ctx.hasUI &&
			lines(
				`${checked.file.path} needs your approval.`,
				summary,
				`To approve it, run: /dc-run ${args.trim()} ${missing.join(" ")}`,
			),
	);
	return (
		(await host.ctx.ui.confirm(`Run ${oneLine(checked.title)}?`, plainText(summary), { signal })) && !signal.aborted
	);
}
