import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import { demandsOf, isApproved } from "../../machines/checks.ts";
import type { CheckResult, Round } from "../../machines/schemas.ts";
import type { Site } from "../host/services.ts";
import { limitOf } from "../host/settings.ts";
import { runCheck } from "./checks.ts";

interface Demands {
	readonly commands: readonly string[];
	readonly files: readonly string[];
	/** The user has just agreed to these commands. */
	readonly consented?: boolean;
}

/** Runs the checks that the journal says have started, and records them unless the plan has moved on. */
export async function conductChecks(site: Site, tool: ExtensionToolContext | undefined): Promise<void> {
	const { host, workspace } = site;
	const { plan, claim, attempt } = host.state.execution.context;
	if (!claim || !host.state.execution.matches({ active: "checking" })) return;
	const signal = AbortSignal.any([host.runSignal, ...(tool?.signal ? [tool.signal] : [])]);
	const stamp = "task" in claim ? undefined : (await workspace.files()).stamp;
	const round = await runRound(site, demandsOf(plan, claim, stamp), tool, signal);
	if (!signal.aborted)
		host.demand({ type: "reportChecks", attempt, round, maxAttempts: limitOf(host, "maxAttempts") });
}

/** Every check of every kind of plan runs here. */
export async function runRound(
	{ host, workspace }: Site,
	{ commands, files, consented = false }: Demands,
	tool: ExtensionToolContext | undefined,
	signal: AbortSignal,
): Promise<Round> {
	const { plan } = host.state.execution.context;
	const { cwd } = host.ctx;
	const timeout = limitOf(host, "checkTimeoutSeconds");
	// Before the checks: a test script that has been tampered with could put itself right as it runs.
	const tampering = await workspace.tampering();
	const results: CheckResult[] = [];
	for (const command of commands) {
		if (signal.aborted) break;
		const approved = consented || isApproved(plan, command);
		results.push(await runCheck(host, { command, approved, timeout, signal, tool }));
	}
	const missing = [...new Set(files)].filter((path) => !existsSync(resolve(cwd, path)));
	// Checks can write files, so the results are bound to how the files stand afterwards.
	return { results, missing, ...tampering, files: signal.aborted ? { fingerprint: "" } : await workspace.files() };
}
