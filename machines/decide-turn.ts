import { checked } from "./checks.ts";
import { whyClaimIsEarly } from "./decide-graph.ts";
import { whyStepMustWait } from "./decide-program.ts";
import type { Facts, Proposal, TurnInput } from "./inputs.ts";
import { readOutputs } from "./outputs.ts";
import { currentTask } from "./plan.ts";
import { scopeStep } from "./scope.ts";
import { isModelsTurn, type State } from "./state.ts";
import { hasLostWork, stuckTask } from "./steps.ts";

/** The conversation keeps the whole message; this much of it survives a compaction. */
const MAX_GUIDANCE_LENGTH = 2000;
/** Within the 4 MB of one effect's result, whatever the characters. */
const MAX_SUMMARY_LENGTH = 500_000;
const USER_FIRST =
	"Not recorded: the user has just sent a message, which may unblock this. Read it, then go on or report again.";

export function proposeForTurn(state: State, input: TurnInput, facts: Facts): Proposal {
	const isPlanning = state.planning.matches("drafting");
	const isWorking = state.execution.matches({ active: "working" });
	switch (input.type) {
		case "reportStep":
			return reportStep(state, input);
		case "endReply":
			if (isPlanning)
				return [{ type: "planning.stopped", ...(input.asksQuestion && { question: input.reply.text }) }];
			return isWorking ? [{ type: "reply.ended", ...input.reply }] : [];
		case "failTurn":
			if (isPlanning) return [{ type: "planning.failed", failure: input.failure }];
			return isModelsTurn(state) ? [{ type: "provider.failed", failure: input.failure }] : [];
		case "hearUser":
			return hearUser(state, input, facts);
	}
}

function reportStep(state: State, input: Extract<TurnInput, { type: "reportStep" }>): Proposal {
	const { plan } = state.execution.context;
	const task = currentTask(plan);
	if (!task || !state.execution.matches({ active: "working" })) {
		return "No plan step is running, so there is nothing to report. Answer the user in plain text.";
	}
	const summary = input.summary.trim();
	if (!summary) return "The summary is blank. Say what was done, or what blocks the step, and report again.";
	if (summary.length > MAX_SUMMARY_LENGTH) return "The summary is too long. Put the details in a file, and name it.";
	const { status, trace, tree, failedSibling } = input;
	const report = { type: "task.reported" as const, task: task.id, status, summary, ...(tree && { tree }) };
	if (status === "blocked") return input.isUserWaiting ? USER_FIRST : [report];
	if (failedSibling) return whyClaimIsEarly(failedSibling);
	const declared = task.isRepair ? undefined : task.step?.outputs;
	const outputs = declared && readOutputs(declared, input.outputs);
	if (typeof outputs === "string") return `Not recorded, because of its outputs:\n${outputs}`;
	if (outputs && JSON.stringify(outputs).length > MAX_SUMMARY_LENGTH)
		return "The outputs are too long. Name a file instead.";
	return [checked(plan, { ...report, ...(outputs && { outputs }), ...(trace && { trace }) })];
}

function hearUser(state: State, input: Extract<TurnInput, { type: "hearUser" }>, facts: Facts): Proposal {
	if (state.planning.matches("awaitingAnswer")) return [{ type: "planning.answered" }];
	const spoke = { type: "user.spoke" as const, text: input.text.slice(0, MAX_GUIDANCE_LENGTH) };
	// The draft was written without it.
	if (state.planning.matches("confirming") && input.joinsPlanner)
		return [{ type: "planning.revised", feedback: spoke.text, inTurn: true }];
	if (state.execution.matches("active")) return [spoke];

	// The plan stopped to ask, so this message is the answer, and the work goes on in the user's own turn.
	const { context } = state.execution;
	const { plan, pause } = context;
	if (plan.kind !== "program") {
		const revives = pause?.reason === "blocked" || (pause?.reason === "model_error" && plan.kind === "task");
		return revives ? [{ type: "plan.resumed", attempt: facts.freshId, grants: [], inTurn: true }, spoke] : [];
	}
	const task = state.execution.matches({ paused: "stuck" }) ? stuckTask(context) : currentTask(plan);
	if (pause?.reason !== "blocked" || hasLostWork(context) || !task?.step || whyStepMustWait(context, task, input))
		return [];
	return [
		{ type: "plan.resumed", attempt: facts.freshId, grants: [] },
		...scopeStep(context, task.step.tools, input),
		{ type: "task.started", task: task.id, inTurn: true },
		spoke,
	];
}
