import { isSameSelection } from "../../machines/handoff.ts";
import type { Selection } from "../../machines/schemas.ts";
import { errorMessage } from "../text.ts";
import type { Host } from "./host.ts";
import { activeSelection, findModel, selectionOf } from "./models.ts";
import { confirmProjectSettings, PREWALK_SETTINGS, setting } from "./settings.ts";

const NO_TARGET = `Prewalk has no target. Put {"target": {"model": "provider/model"}} in ${PREWALK_SETTINGS.name} in pi's agent directory, or start pi with --prewalk-into provider/model.`;

interface Arming {
	readonly by: "command" | "flag" | "settings";
	readonly into?: string | undefined;
	readonly planner?: Selection | undefined;
}

/** Throws why it cannot. */
export function arm(host: Host, { by, into, planner = activeSelection(host) }: Arming): void {
	if (!planner) throw new Error("No model is selected.");
	host.demand({
		type: "arm",
		terms: { by, planner, target: targetFor(host, planner, into), isPinned: into !== undefined },
	});
}

function targetFor({ ctx }: Host, planner: Selection, into: string | undefined): Selection {
	const configured = setting(ctx, PREWALK_SETTINGS, "target");
	const name = into ?? configured?.model;
	if (name === undefined) throw new Error(NO_TARGET);
	const found = findModel(ctx, name, configured?.thinking ?? planner.thinking);
	if (!found) throw new Error(`Prewalk's target, ${name}, is not a known provider/model with credentials.`);
	return selectionOf(found);
}

export async function confirmTarget(host: Host, occasion: "asked" | "unasked"): Promise<void> {
	const ignored = await confirmProjectSettings(host.ctx, PREWALK_SETTINGS, ["target"], host.momentSignal, occasion);
	if (ignored) host.tell(ignored, "warning");
}

/** Applies prewalk.json as it reads now. Only a session in which nothing has been said arms itself. Gives what is wrong. */
export async function followSettings(host: Host, mayArm: boolean, mayAsk: boolean): Promise<string | undefined> {
	try {
		const { handoff } = host.state;
		const { terms } = handoff.context;
		const isNew = !terms && !host.ctx.sessionManager.getEntries().some(({ type }) => type === "message");
		if (!handoff.matches("armed") && !(mayArm && isNew)) return undefined;
		const isEnabled = setting(host.ctx, PREWALK_SETTINGS, "enabled");
		if (!terms) {
			if (isEnabled && mayAsk) await confirmTarget(host, "unasked");
			if (isEnabled) arm(host, { by: "settings" });
		} else if (terms.by === "settings" && !isEnabled) {
			host.dispatch({ type: "disarm", why: `It was turned off in ${PREWALK_SETTINGS.name}.` });
		} else if (!terms.isPinned) {
			const target = targetFor(host, terms.planner, undefined);
			const isPlanner = isSameSelection(target, terms.planner);
			host.dispatch(
				isPlanner ? { type: "disarm", why: "Its target is the active model." } : { type: "retarget", target },
			);
		}
		return undefined;
	} catch (error) {
		return errorMessage(error);
	}
}
