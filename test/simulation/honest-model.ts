import { approveProposal, goalCheck, goalDone, phaseDone, taskDone, update, verdict, write } from "../support/goals.ts";
import { done } from "../support/plans.ts";
import { call } from "../support/script.ts";
import { commitFor, fileOf, proposalFor, TASK_REQUEST, taskPlanFor } from "./jobs.ts";

export const CARRY_ON = "User: carry on.";

const readPlan = call("plan_read", { target: "plan" });
const lastMatch = (text, pattern) => [...text.matchAll(pattern)].at(-1);
const doPart = (part) => write(fileOf(part), "ok");

/** Whom a request is for, by the tools that it offers. */
export function roleOf({ tools }) {
	const roles = {
		review_verdict: "reviewer",
		audit_verdict: "auditor",
		finish: "thinker",
		dc_plan_commit: "planner",
		phase_plan: "proposer",
		dc_step_report: "stepper",
	};
	return tools.length === 0 ? "summarizer" : (roles[tools.find((name) => name in roles)] ?? "worker");
}

export const isSideCall = (request) => ["reviewer", "auditor", "thinker", "summarizer"].includes(roleOf(request));

/** What a capable model would answer, knowing only the job and the request. */
export function honestReply(job, request) {
	const { messages, text } = request;
	const lastReply = messages.findLastIndex(({ role }) => role === "assistant");
	const lastCalls = messages[lastReply]?.calls ?? [];
	const told = messages
		.slice(lastReply + 1)
		.map((message) => message.text)
		.join("\n");
	const repairs = [...told.matchAll(/The check `grep -q ok part-(\d)\.txt` failed/g)].map(([, part]) => doPart(part));
	switch (roleOf(request)) {
		case "summarizer":
			return "All of the work is finished and approved.";
		case "reviewer":
			return approveProposal();
		case "auditor":
			return verdict(true);
		case "thinker":
			return call("finish", { success: true, outputs: { [`Step${job.parts + 1}`]: "Fine." } });
		case "planner":
			return commitFor(job);
		case "proposer":
			return proposalFor(job, lastMatch(text, /Make it a (\w+) Plan/g)?.[1].toLowerCase() ?? ownKind(job));
		case "stepper":
			return [...repairs, doPart(lastMatch(text, /Do part (\d)/g)?.[1] ?? 1), done()];
		default:
			return told.includes(TASK_REQUEST) ? taskPlanFor(job) : work(told, lastCalls, repairs);
	}
}

const ownKind = ({ kind }) => (kind === "goal" ? "goal" : "phase");

function work(told, lastCalls, repairs) {
	const next = lastMatch(told, /^Next: (.*)/gm)?.[1];
	if (next) return [...repairs, ...follow(next)];
	if (repairs.length > 0 && lastCalls.at(-1)?.name === "plan_update") return [...repairs, lastCalls.at(-1)];
	const isOver = /plan is closed|paused/i.test(told) || lastCalls.some(({ name }) => name === "plan_read");
	const hasLostTrack = told.includes(CARRY_ON) || (lastCalls.length > 0 && !isOver);
	return repairs.length > 0 || hasLostTrack ? [...repairs, readPlan] : "That is where things stand.";
}

function follow(next) {
	const id = Number(/#(\d+)/.exec(next)?.[1]);
	if (next.startsWith("task #")) return [doPart(/Do part (\d)/.exec(next)[1]), taskDone(id)];
	if (next.includes("is blocked"))
		return [update(next.startsWith("phase") ? "phase" : "task", { id, status: "in_progress" })];
	// An audit's rejection stands until the files change.
	const mending = next.startsWith("fix what") ? [call("bash", { command: "echo mended >> notes.txt" })] : [];
	if (next.includes("phase_check")) return [...mending, call("phase_check", { phaseId: id })];
	if (next.includes("goal_check")) return [...mending, goalCheck()];
	return [next.includes("close phase") ? phaseDone(id) : goalDone()];
}
