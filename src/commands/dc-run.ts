import { whyBusy } from "../../machines/decide-planning.ts";
import type { Grants } from "../../machines/schemas.ts";
import { CONTEXT_MODES, loadDmlConfig } from "../dml/config.ts";
import { prepareLaunch } from "../dml/launch.ts";
import { readProgram } from "../dml/library.ts";
import { hasPiSteps, needsModel, type Preflight, preflight, prepareVerification } from "../dml/preflight.ts";
import { whyNoModel } from "../host/facts.ts";
import type { Host } from "../host/host.ts";
import type { Services } from "../host/services.ts";
import { lines, oneLine } from "../text.ts";
import { confirm } from "../ui/dialogs/ask.ts";
import { ROLLBACK_NOTE } from "../ui/format.ts";
import { previewSteps } from "../ui/preview.ts";
import { parseArguments, splitWords } from "./arguments.ts";
import { type Reply, refuseIf, STARTED, startForUser } from "./handler.ts";
import { intendedFlag } from "./help.ts";
import { COMMANDS, usageOf } from "./usage.ts";

export async function dcRun(services: Services, args: string): Promise<Reply> {
	const { host, runner, workspace } = services;
	const typed = splitWords(args);
	const { words, flags, grants } = parseArguments(typed, COMMANDS["dc-run"].flags);
	const [target, ...programArgs] = words;
	if (!target) throw new Error(`Say what to run: ${usageOf("dc-run")}`);
	refuseIf(whyBusy(host.state));
	const saved = loadDmlConfig(host.ctx.cwd);
	const config = {
		...saved,
		contextMode: CONTEXT_MODES.find((mode) => mode === flags.get("context")) ?? saved.contextMode,
		verbose: saved.verbose || flags.has("verbose") || flags.has("debug"),
		debug: flags.has("debug"),
	};

	const file = readProgram(host.ctx.cwd, target);
	if (!typed.includes("--")) warnOfSlips(host, programArgs);
	const checked = await host.prepare(async (signal) => {
		const loaded = await preflight(host, file, undefined);
		let isGoing = false;
		try {
			refuseIf(!signal.aborted && needsModel(loaded) && whyNoModel(host));
			await prepareVerification(services, loaded);
			// The first checkpoint is the slow one, and the dialog gives it time.
			if (hasPiSteps(loaded)) void workspace.tree();
			isGoing = !signal.aborted && (await isApproved(host, loaded, grants, args, signal));
			return isGoing ? loaded : undefined;
		} finally {
			if (!isGoing) loaded.engine.close();
		}
	});
	if (!checked) return { kind: "text", text: `${file.path} was not run.` };
	runner.startOn(checked.engine, () => {
		const launch = prepareLaunch(host, checked, config, programArgs, grants);
		const approvedChecks = hasPiSteps(checked) || grants.includes("yes") ? checked.terms.checks : [];
		startForUser(services, `/dc-run ${args}`, { type: "startProgram", ...launch, approvedChecks });
	});
	return STARTED;
}

/** An unknown flag is the program's own, so a mistyped one would pass unnoticed. */
function warnOfSlips(host: Host, programArgs: readonly string[]): void {
	for (const word of programArgs) {
		const meant = intendedFlag(word, COMMANDS["dc-run"].flags);
		if (meant) host.tell(`${word} goes to the program as an argument. Did you mean ${meant}?`, "warning");
	}
}

/** A program that starts no pi turn runs unasked: its commands and writes ask for themselves. */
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
		if (checked.terms.mayRollBack) host.tell(`${checked.file.path}: ${ROLLBACK_NOTE}`);
		return true;
	}
	const summary = lines(previewSteps(host, undefined, checked), ...warnings);
	refuseIf(
		!host.ctx.hasUI &&
			lines(
				`${checked.file.path} needs your approval.`,
				summary,
				`To approve it, run: /dc-run ${args.trim()} ${missing.join(" ")}`,
			),
	);
	return confirm(host, `Run "${oneLine(checked.title)}"?`, summary, { signal });
}
