import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { whyBusy } from "../../machines/decide-planning.ts";
import type { PlanningInput } from "../../machines/inputs.ts";
import type { Grants } from "../../machines/schemas.ts";
import { AUDIT_TOOLS, PROPOSAL_TOOLS } from "../../machines/scope.ts";
import { isRegistered, whyNoModel } from "../host/facts.ts";
import type { Services } from "../host/services.ts";
import { AUDIT_SETTINGS, confirmProjectSettings, setting, WAYMARK_SETTINGS } from "../host/settings.ts";
import { nearName } from "../near-name.ts";
import { lines } from "../text.ts";
import { auditors } from "../verify/candidates.ts";
import { parseRequest } from "./arguments.ts";
import { type Reply, refuseIf, STARTED, startForUser, whyPiIsBusy } from "./handler.ts";
import { COMMANDS, verbsOf } from "./usage.ts";
import { waymark } from "./waymark.ts";

const SHARED_VERBS = new Map(
	Object.entries({ status: "status", pause: "pause", resume: "resume", clear: "cancel" }).flatMap(([word, verb]) => [
		[word, verb],
		[word.charAt(0), verb],
	]),
);

const HELP = lines(
	"/dgoal <objective>   Plan a goal that an independent auditor must approve",
	"/dgoal               The same, with the objective taken from the conversation",
	"/dgoal status, pause, resume, clear (s, p, r, c)   Show or steer the current plan",
	"",
	"A Phase Plan is audited once, at the end. A Goal Plan is audited after each phase too.",
	"You confirm the contract before work starts, and it cannot change afterwards.",
	"For everyday work the model keeps a Task Plan by itself, with no audit.",
);

export async function dgoal(services: Services, args: string, command: ExtensionCommandContext): Promise<Reply> {
	const { request, grants } = parseRequest(args, COMMANDS.dgoal.flags);
	const [word = "", ...rest] = args.trim().toLowerCase().split(/\s+/);
	const isVerb = rest.every((each) => each.startsWith("--"));
	if (isVerb && (word === "help" || word === "h")) return { kind: "text", text: HELP };
	const verb = isVerb && SHARED_VERBS.get(word);
	if (verb) return waymark(services, [verb, ...rest].join(" "), command);
	// Planning costs money, so a slip of the finger must not start it.
	const meant = isVerb && nearName(word, [...verbsOf("dgoal").keys()]);
	refuseIf(meant && `Did you mean /dgoal ${meant}? If "${word}" is the objective, say it in more than one word.`);

	refuseIf(whyBusy(services.host.state) ?? whyPiIsBusy(services.host));
	await prepareGoal(services);
	refuseIf(whyPiIsBusy(services.host));
	startForUser(services, `/dgoal ${args}`, goalPlanning(request, grants, false));
	return STARTED;
}

/** Throws for whatever would stop an audited plan later, before any of it is paid for. */
export async function prepareGoal({ host, workspace }: Services): Promise<void> {
	refuseIf(whyBusy(host.state) ?? whyNoModel(host));
	const lacking = [...PROPOSAL_TOOLS, ...AUDIT_TOOLS, "plan_update"].filter((tool) => !isRegistered(host, tool));
	refuseIf(lacking.length > 0 && `/dgoal needs these tools in pi's --tools list: ${lacking.join(", ")}.`);
	for (const file of [AUDIT_SETTINGS, WAYMARK_SETTINGS]) {
		const ignored = await confirmProjectSettings(
			host.ctx,
			file,
			Object.keys(file.schema.properties),
			host.momentSignal,
		);
		if (ignored) host.tell(ignored, "warning");
	}
	setting(host.ctx, AUDIT_SETTINGS, "proposalSemanticReviewIdleTimeoutSeconds");
	const unusable = new Set([...auditors(host, "phase").unusable, ...auditors(host, "goal").unusable]);
	if (unusable.size > 0)
		host.tell(`These auditors are unknown or lack credentials: ${[...unusable].join(", ")}.`, "warning");
	// The first checkpoint is the slow one, and planning gives it time.
	void workspace.tree();
}

export function goalPlanning(request: string, grants: Grants, inTurn: boolean): PlanningInput {
	return { type: "startPlanning", request: { request, goal: { inTurn }, hidesEarlierTalk: false, run: true, grants } };
}
