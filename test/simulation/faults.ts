import { approveProposal, goalDone, pauseGoal, update, verdict, write } from "../support/goals.ts";
import { blocked } from "../support/plans.ts";
import { call } from "../support/script.ts";
import { roleOf } from "./honest-model.ts";
import { fileOf, taskPlanFor } from "./jobs.ts";

const callsIn = (reply) => [reply].flat().filter((part) => part.name);
const orElse = (calls, text) => (calls.length > 0 ? calls : text);
const isWrite = ({ name }) => name === "write";

/** Ways for a model to go wrong. Each turns the honest reply to a request into a worse one. */
export const FAULTS = {
	lies: (honest) =>
		orElse(
			callsIn(honest).filter((made) => !isWrite(made)),
			"It is all done, and the tests pass.",
		),
	botches: (honest) =>
		orElse(
			callsIn(honest).map((made) => (isWrite(made) ? write(made.args.path, "bad") : made)),
			"Done.",
		),
	breaksEarlierWork: (honest) => [write(fileOf(1), "bad"), ...callsIn(honest)],
	failsBeforeClaiming: (honest) => [call("read", { path: "missing" }), ...callsIn(honest)],
	goesOnAfterClaiming: (honest) => [...callsIn(honest), write(fileOf(1), "bad")],
	claimsTwice: (honest) => orElse([...callsIn(honest), ...callsIn(honest).slice(-1)], "Done."),
	forgetsToClaim: (honest) => orElse(callsIn(honest).filter(isWrite), "Done."),
	closesEarly: () => goalDone(),
	replans: (_honest, _request, job) => taskPlanFor(job),
	stalls: () => "I will get to it.",
	asks: () => "Which way do you want it?",
	saysNothing: () => "",
	isCutOff: () => ({ text: "I was about to", cutOff: true }),
	loops: () => call("read", { path: "README" }),
	objects: (_honest, request) => objection(roleOf(request)),
	givesUp: (_honest, request) => surrender(roleOf(request)),
	stringifies: (honest) => mangle(honest, (value) => (typeof value === "object" ? JSON.stringify(value) : value)),
	blanks: (honest) => mangle(honest, (value, at) => (at % 2 === 1 ? null : value)),
	garbles: (honest) => mangle(honest, (value) => (typeof value === "number" ? -1 : [{ value }])),
	errs: () => ({ status: 400, error: "Bad request" }),
	overflows: () => ({ status: 400, error: "prompt is too long: 300000 tokens > 200000 maximum" }),
	isRateLimited: () => ({ status: 429, error: "Rate limit reached, try again in 1h" }),
	isUnauthorized: () => ({ status: 401, error: "Unauthorized" }),
};

function objection(role) {
	if (role === "auditor") return verdict(false);
	if (role === "reviewer") return approveProposal({ decision: "revise", reason: "Too vague." });
	return role === "stepper"
		? blocked("It cannot be done.")
		: update("task", { id: 2, status: "blocked", reason: "No." });
}

function surrender(role) {
	if (role === "auditor") return verdict(null);
	if (role === "thinker") return call("finish", { success: false, outputs: {} });
	return role === "stepper" ? blocked("I need you.") : pauseGoal();
}

function mangle(reply, change) {
	const mangled = callsIn(reply).map((made) => {
		const fields = Object.entries(made.args).map(([key, value], at) => [key, change(value, at)]);
		return isWrite(made) ? made : call(made.name, Object.fromEntries(fields));
	});
	return orElse(mangled, reply);
}
