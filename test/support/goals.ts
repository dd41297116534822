import { call } from "./script.ts";

export const task = (name, overrides = {}) => ({ subject: `Task ${name}`, description: `Why ${name}`, ...overrides });
export const taskPlan = (...tasks) => call("task_plan", { objective: "Tidy up", description: "Because", tasks });
export const update = (target, fields) => call("plan_update", { target, ...fields });
export const taskDone = (id, fields = {}) => update("task", { id, status: "done", evidence: `Saw ${id}`, ...fields });
export const phaseDone = (id) => update("phase", { id, status: "done" });
export const goalDone = () => update("goal", { status: "done", summary: "All done.", verification: "Looked." });
export const pauseGoal = (reason = "Over to you") => update("goal", { status: "paused", reason });
export const goalCheck = () => call("goal_check", { summary: "All done.", verification: "Looked." });
export const write = (path, content = "x") => call("write", { path, content });

export const criterion = (text, overrides = {}) => ({ criterion: text, evidence: "Read the files", ...overrides });
export const approveProposal = (fields = {}) => call("review_verdict", { decision: "approve", ...fields });

/** One finding for each value: true, false or null. */
export function verdict(...met) {
	return call("audit_verdict", {
		criteria: met.map((value, at) => ({ id: at + 1, met: value, evidence: `Found ${value}` })),
	});
}

/** `kind` is "phase" or "goal". There is one phase for each list of tasks. */
export function proposal(kind, taskLists = [[task("a")]], overrides = {}) {
	const phases = taskLists.map((tasks, at) => ({
		subject: `Phase ${at + 1}`,
		description: "Because",
		tasks,
		...(kind === "goal" && { acceptanceCriteria: [criterion(`Phase ${at + 1} works`)] }),
	}));
	const contract = { verification: "By reading", acceptanceCriteria: [criterion("It works")] };
	return call(`${kind}_plan`, { objective: "Ship it", description: "Because", ...contract, phases, ...overrides });
}

export const isAudit = (request) => request.tools.includes("audit_verdict");

/** The results of the calls in the reply before this request. */
export function resultsIn({ messages }) {
	return messages
		.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1)
		.filter(({ role }) => role === "tool");
}
