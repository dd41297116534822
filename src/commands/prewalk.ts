import { wantedSelection } from "../../machines/decide-handoff.ts";
import type { Selection } from "../../machines/schemas.ts";
import { arm, confirmTarget } from "../host/arming.ts";
import { listTool } from "../host/facts.ts";
import type { Host } from "../host/host.ts";
import { findModel, selectionOf } from "../host/models.ts";
import type { Services } from "../host/services.ts";
import { PREWALK_SETTINGS, setting } from "../host/settings.ts";
import { errorMessage, lines } from "../text.ts";
import { type Reply, refuseIf } from "./handler.ts";
import { unknownVerb } from "./help.ts";
import { verbsOf } from "./usage.ts";

export async function prewalk({ host, models, startup }: Services, args: string): Promise<Reply> {
	const verb = args.trim().toLowerCase();
	refuseIf(verb && !verbsOf("prewalk").has(verb) && unknownVerb("prewalk", verb));
	if (verb === "status") await startup.readSettings();
	else if (verb === "off") {
		startup.stayOff();
		host.demand({ type: "disarm", why: "" });
	} else {
		const { terms } = host.state.handoff.context;
		const into = terms?.isPinned ? `${terms.target.model}:${terms.target.thinking}` : undefined;
		if (!into) await confirmTarget(host, "asked");
		arm(host, {
			by: "command",
			into,
			planner: verb === "restart" ? (savedDefault(host) ?? terms?.planner) : undefined,
		});
		host.journal.ensureOnDisk(`/prewalk ${verb}`.trim());
		await models.settled;
	}
	return { kind: "text", text: lines(describeHandoff(host), verb === "status" && describeSettings(host)) };
}

function savedDefault({ pi, ctx }: Host): Selection | undefined {
	const { defaultProvider, defaultModel, defaultThinkingLevel = "medium" } = pi.getSettings();
	const found = findModel(ctx, `${defaultProvider}/${defaultModel}`, defaultThinkingLevel);
	return found && selectionOf(found);
}

function describeHandoff(host: Host): string {
	const { state } = host;
	const { handoff } = state;
	const { terms, why } = handoff.context;
	if (handoff.matches("off") || !terms) return `Prewalk is off. ${why}`.trim();
	const [planner, target] = [terms.planner, terms.target].map(
		({ model, thinking }) => `${model} (thinking ${thinking})`,
	);
	if (handoff.matches("handedOver")) {
		const isEscalated = wantedSelection(state) === terms.planner;
		return isEscalated
			? `Prewalk: ${planner} has taken one task back from ${target}.`
			: `Prewalk has handed over from ${planner} to ${target}.`;
	}
	const gate = handoff.matches({ armed: "gateClosed" }) && listTool(host) ? " after a plan or to-do list" : "";
	return `Prewalk is armed: ${planner} hands over to ${target} at the first edit${gate}.`;
}

function describeSettings({ ctx }: Host): string {
	try {
		const target = setting(ctx, PREWALK_SETTINGS, "target")?.model ?? "none";
		return `${PREWALK_SETTINGS.name}: ${setting(ctx, PREWALK_SETTINGS, "enabled") ? "enabled" : "not enabled"}, target ${target}.`;
	} catch (error) {
		return errorMessage(error);
	}
}
