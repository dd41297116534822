import { contentText } from "@earendil-works/pi-ai";
import type { InputEvent } from "@earendil-works/pi-coding-agent";
import { isOpen } from "../../machines/state.ts";
import { ordersGoal } from "../commands/goal-order.ts";
import { BUDGET_SPENT } from "../prompts/plan.ts";
import { errorMessage } from "../text.ts";
import { toolFacts } from "./facts.ts";
import type { Services } from "./services.ts";

/** Tells the user's messages from Waymark's and other extensions'. Returns the handler for pi's `input` event. */
export function watchVoices(services: Services): (event: InputEvent) => void {
	const { host, delivery } = services;
	let typed: string | undefined;
	const typedWhileBusy = new Set<string>();
	const queuedByExtensions = new Set<string>();
	// The core can load in mid-run, after the message that opened it.
	let hasOpened = !host.ctx.isIdle();
	let isPlannersRun = false;

	const hearUser = async (text: string, asTyped: string): Promise<void> => {
		try {
			if (ordersGoal(asTyped) && !host.state.planning.hasTag("open")) {
				const { goalPlanning, prepareGoal } = await import("../commands/dgoal.ts");
				await prepareGoal(services);
				return host.demand(goalPlanning(text, [], true));
			}
		} catch (error) {
			host.tell(errorMessage(error), "error");
		}
		if (isOpen(host.state))
			host.dispatch({ type: "hearUser", text, joinsPlanner: isPlannersRun, ...toolFacts(host) });
		if (host.status.pauseReason !== "budget" || !host.isOverBudget) return;
		// A bare "continue" would otherwise carry on with the work, outside the plan and its budget.
		delivery.note(BUDGET_SPENT);
		host.tell(
			"The plan is paused at its budget. This message is ordinary chat, which the budget does not cover.",
			"warning",
		);
	};

	host.pi.on("before_agent_start", async (event) => {
		const prompt = event.messageType === "user" ? event.prompt : undefined;
		const asTyped = typed;
		typed = undefined;
		hasOpened = prompt === undefined;
		if (prompt === undefined) return;
		if (asTyped === undefined) delivery.receive(prompt, "opens");
		else await hearUser(prompt, asTyped);
	});
	// A queued message counts when it reaches the model: until then the user can take it back.
	host.pi.on("message_start", async ({ message }) => {
		if (message.role !== "user") return;
		const text = contentText(message.content);
		const isQueued = hasOpened;
		hasOpened = true;
		if (!isQueued || delivery.receive(text, "follows") || queuedByExtensions.delete(text)) return;
		await hearUser(text, typedWhileBusy.delete(text) ? text : "");
	});
	host.pi.on("tool_execution_start", () => {
		isPlannersRun ||= host.state.planning.hasTag("plannersTurn");
	});
	host.pi.on("agent_settled", () => {
		isPlannersRun = false;
		queuedByExtensions.clear();
		typedWhileBusy.clear();
	});

	return ({ text, source, streamingBehavior }) => {
		if (streamingBehavior) (source === "extension" ? queuedByExtensions : typedWhileBusy).add(text);
		else typed = source === "extension" ? undefined : text;
	};
}
