import { setTimeout as sleep } from "node:timers/promises";
import type { Action, PlannerOccasion } from "../../machines/actions.ts";
import { REPORT_TOOL } from "../../machines/scope.ts";
import { listPrograms } from "../dml/library.ts";
import { continuation, planPrompt } from "../prompts/plan.ts";
import { plannerPrompt, plannerReminder, planningRules } from "../prompts/planner.ts";
import { EXECUTOR_CHECKLIST, escalationBrief, pushOn } from "../prompts/prewalk.ts";
import { stepNudge, stepPrompt } from "../prompts/step.ts";
import { briefPaths } from "../text.ts";
import { announceDropped, announceResult, announceStanding } from "../ui/announce.ts";
import { askApproval } from "../ui/approval.ts";
import { describeOutage } from "../ui/standing.ts";
import { NUDGE_MESSAGE } from "./entry-types.ts";
import { isRegistered, knownTools, loadedSkills, modelLabel } from "./facts.ts";
import type { Host } from "./host.ts";
import type { Services } from "./services.ts";

/** Carries out what a machine asked for. The decision is already in the journal. */
export function performAction(services: Services, action: Action): void {
	const { host, delivery, runner, workspace, models } = services;
	const { planning, execution } = host.state;
	const changedFiles = async (wasInterrupted: boolean): Promise<string[] | undefined> => {
		const changed = await workspace.changedSince(wasInterrupted ? execution.context.trees.atTask : undefined);
		// They may be another session's, which only the user can know.
		if (changed?.length && host.ctx.hasUI) host.tell(`Files changed since this task began: ${briefPaths(changed)}`);
		return changed;
	};
	switch (action.type) {
		case "promptPlanner":
			return promptPlanner(services, action.params.occasion);
		case "remindPlanner":
			return delivery.nudge(plannerReminder(planning.context));
		case "askApproval":
			return host.spawn(() => askApproval(services, "drafted"));
		case "evaluate":
			return runner.evaluate();
		case "promptStep": {
			const { occasion } = action.params;
			const canReport = isRegistered(host, REPORT_TOOL);
			return delivery.prompt(async () =>
				stepPrompt(execution.context, occasion, canReport, await changedFiles(occasion === "interrupted")),
			);
		}
		case "nudge":
			return delivery.nudge(stepNudge(action.params.why, isRegistered(host, REPORT_TOOL)));
		case "promptPlan": {
			const { occasion } = action.params;
			return delivery.prompt(async () =>
				planPrompt(execution.context, occasion, await changedFiles(occasion === "resume")),
			);
		}
		case "continuePlan":
			return delivery.nudge(continuation(execution.context, action.params.answered));
		case "markWorkspace":
			return workspace.mark();
		case "waitOutOutage":
			return host.spawn(() => waitOutOutage(host));
		case "selectModel":
			return void models.reconcile();
		case "nudgeToPlan":
			return host.pi.sendMessage(
				{ customType: NUDGE_MESSAGE, content: [], display: false },
				host.ctx.signal ? { deliverAs: "steer" } : { deliverAs: "nextTurn" },
			);
		case "pushOn":
			return delivery.nudge(pushOn(host.ctx.mode === "json"));
		case "briefExecutor":
			// The handoff may yet fail.
			return host.spawn(async () => {
				await models.settled;
				if (host.state.handoff.matches("handedOver")) delivery.note(EXECUTOR_CHECKLIST);
			});
		case "briefPlanner":
			host.tell(`The planner takes this task back. ${action.params.why}`, "warning");
			return delivery.note(escalationBrief(action.params.why));
		case "abortTurn":
			return delivery.abortTurn();
		case "syncJournal":
			return host.journal.sync();
		case "announceStanding":
			return host.spawn(() => announceStanding(services));
		case "announceResult":
			return announceResult(host);
		case "announceDropped":
			return announceDropped(host, action.params);
	}
}

function promptPlanner({ host, delivery, models }: Services, occasion: PlannerOccasion): void {
	const { context } = host.state.planning;
	const attended = host.ctx.hasUI;
	if (occasion === "join") return delivery.nudge(planningRules(context, attended));
	delivery.prompt(async () => {
		await models.settled;
		return plannerPrompt(context, occasion, {
			tools: knownTools(host),
			skills: loadedSkills(host),
			model: modelLabel(host),
			programs: listPrograms(host.ctx.cwd),
			attended,
		});
	});
}

async function waitOutOutage(host: Host): Promise<void> {
	const { planning, execution } = host.state;
	const isPlanning = planning.matches("waiting");
	const { outage } = isPlanning ? planning.context : execution.context;
	if (!outage) return;
	const signal = host.runSignal;
	host.tell(describeOutage(outage), "warning");
	await sleep(Math.max(0, outage.retryAt - Date.now()), undefined, { signal }).catch(() => {});
	if (signal.aborted || (isPlanning && !(await host.untilIdle(signal)))) return;
	host.dispatch(
		isPlanning ? { type: "retryPlanning" } : { type: "retryProvider", attempt: execution.context.attempt },
	);
}
