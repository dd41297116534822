import { setTimeout as sleep } from "node:timers/promises";
import type { Action } from "../../machines/actions.ts";
import { REPORT_TOOL } from "../../machines/scope.ts";
import { listPrograms } from "../dml/library.ts";
import { PLANNER_REMINDER, plannerPrompt } from "../prompts/planner.ts";
import { stepNudge, stepPrompt } from "../prompts/step.ts";
import { announceResult, announceStanding } from "../ui/announce.ts";
import { askApproval } from "../ui/approval.ts";
import { describeOutage } from "../ui/standing.ts";
import { isRegistered, knownTools, loadedSkills, modelLabel } from "./facts.ts";
import type { Host } from "./host.ts";
import type { Services } from "./services.ts";

/** Carries out what a machine asked for. The decision is already in the journal. */
export function performAction(services: Services, action: Action): void {
	const { host, delivery, runner } = services;
	const { planning, execution } = host.state;
	switch (action.type) {
		case "promptPlanner":
			return delivery.prompt(
				plannerPrompt(planning.context, action.params.occasion, {
					tools: knownTools(host),
					skills: loadedSkills(host),
					model: modelLabel(host),
					programs: listPrograms(host.ctx.cwd),
					attended: host.ctx.hasUI,
				}),
			);
		case "remindPlanner":
			return delivery.nudge(PLANNER_REMINDER);
		case "askApproval":
			return host.spawn(() => askApproval(services));
		case "evaluate":
			return runner.evaluate();
		case "promptStep":
			return delivery.prompt(stepPrompt(execution.context, action.params.occasion, isRegistered(host, REPORT_TOOL)));
		case "nudge":
			return delivery.nudge(stepNudge(action.params.why, isRegistered(host, REPORT_TOOL)));
		case "waitOutOutage":
			return host.spawn(() => waitOutOutage(host));
		case "abortTurn":
			return delivery.abortTurn();
		case "syncJournal":
			return host.journal.sync();
		case "announceStanding":
			return host.spawn(() => announceStanding(host));
		case "announceResult":
			return announceResult(host);
	}
}

async function waitOutOutage(host: Host): Promise<void> {
	const { outage, attempt } = host.state.execution.context;
	if (!outage) return;
	const signal = host.runSignal;
	host.tell(describeOutage(outage), "warning");
	await sleep(Math.max(0, outage.retryAt - Date.now()), undefined, { signal }).catch(() => {});
	if (!signal.aborted) host.dispatch({ type: "retryProvider", attempt });
}
