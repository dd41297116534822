import { expect, test } from "vitest";
import {
	explainToUser,
	isControlTool,
	lingeringTools,
	offeredTools,
	toolProblem,
	whyBlocked,
	whyTooLate,
} from "../../../machines/scope.ts";
import { isClosedByModel } from "../../../machines/state.ts";
import { requestAudit, startGoal, taskPlan } from "../graph/inputs.ts";
import { DC_PLAN } from "../handoff/inputs.ts";
import { TOOLS } from "../inputs.ts";
import { CANCEL, CONSENT, PAUSE } from "./controls.ts";
import { closeGoal, closePhase, finish, judge } from "./graph.ts";
import { after, inContext, pauseOf } from "./notes.ts";
import { confirmed, run, SUBMIT } from "./plans.ts";
import { answerOn, DONE, step } from "./programs.ts";
import { transcript } from "./transcript.ts";

const DEAR = { cheapToRedeclare: false };
const scope = inContext((context) => context.scope);
const approved = inContext(({ program }) => program.approvedTools);
const changing = (names, change) => ({
	tools: TOOLS.map((tool) => (names.includes(tool.name) ? { ...tool, ...change } : tool)),
});
const gate =
	(...tools) =>
	(state) =>
		Object.fromEntries(tools.map((tool) => [tool, whyBlocked(state, tool) ?? "runs"]));

test("the tools that start or steer plans are control tools", () => {
	const names =
		"dc_plan_commit dc_step_report dc_run pi_agent_step task_plan plan_create plan_read plan_update phase_plan goal_plan phase_check goal_check";
	expect([...names.split(" "), "bash"].filter((name) => !isControlTool(name))).toEqual(["bash"]);
});

test("the user is told to take a control tool out of the plan", () => {
	expect(explainToUser("dc_run", toolProblem("dc_run", TOOLS))).toBe(
		'"dc_run" controls plans, so no step may use it. Take it out of the plan.',
	);
});

transcript("a plan that the model closes has an epilogue, in which audited work cannot change", (t) => {
	const closedTaskPlan = [taskPlan(), finish(1), closeGoal()];
	const closedGoal = [
		...confirmed("phase"),
		finish(1),
		closePhase(1),
		requestAudit(),
		judge("approved"),
		closeGoal("f1"),
	];
	after(t, "a Task Plan", closedTaskPlan, isClosedByModel);
	after(t, "an open one", [taskPlan()], isClosedByModel);
	after(t, "a cancelled one", [taskPlan(), CANCEL], isClosedByModel);
	after(t, "planning after one", [...closedTaskPlan, DC_PLAN, CANCEL], isClosedByModel);
	after(t, "a program", [run(), answerOn()], isClosedByModel);
	const late = (state) =>
		["read", "plan_read", "bash", "task_plan"].map((tool) => whyTooLate(state, tool, tool === "bash") ?? "runs");
	after(t, "after a Task Plan", closedTaskPlan, late);
	after(t, "after a goal", closedGoal, late);
});

transcript("the planner's tools linger while its draft waits, and the audit's once the plan is done", (t) => {
	after(t, "drafting", [DC_PLAN], lingeringTools);
	after(t, "a draft", [DC_PLAN, SUBMIT], lingeringTools);
	after(t, "done", [taskPlan(), finish(1), closeGoal()], lingeringTools);
	after(t, "cancelled", [taskPlan(), CANCEL], lingeringTools);
});

transcript("each kind of plan offers its own tools", (t) => {
	t.note("no plan", offeredTools);
	after(t, "/dc-plan", [DC_PLAN], offeredTools);
	after(t, "/dgoal", [startGoal()], offeredTools);
	after(t, "a Task Plan", [taskPlan()], offeredTools);
	after(t, "a cancelled Task Plan", [taskPlan(), CANCEL], offeredTools);
	after(t, "a Phase Plan", confirmed("phase"), offeredTools);
	after(t, "a Goal Plan", confirmed("goal"), offeredTools);
	after(t, "a program", [run()], offeredTools);
	after(t, "a step", [run(), step("A", { tools: ["read"] })], offeredTools);
	after(t, "a step among masks", [run(), step("A", { tools: ["read"], facts: { masks: true } })], offeredTools);
});

transcript("the gate stops a planner's edits, and what a step did not ask for", (t) => {
	t.note("no plan", gate("edit"));
	after(t, "/dc-plan", [DC_PLAN], gate("read", "edit"));
	after(t, "/dgoal", [startGoal()], gate("write"));
	t.given(run({ approved: ["read", "edit"] }), step("A", { tools: ["read"], facts: DEAR }));
	t.note("a step", gate("read", "dc_step_report", "edit"));
	after(t, "paused", [PAUSE], gate("edit"));
});

transcript("declarations follow each step while that is cheap, and otherwise widen once and stay", (t) => {
	t.given(run({ approved: ["search", "edit"] }));
	after(t, "dear from the start", [step("A", { facts: DEAR })], scope);
	t.given(step("A", { tools: ["search", "read"] }))
		.note("cheap", scope)
		.given(DONE);
	after(t, "cheap again", [step("B", { tools: ["read"] })], scope);
	after(t, "dear and covered", [step("B", { tools: ["read"], facts: DEAR })], scope);
	after(t, "dear and not covered", [step("B", { tools: ["read", "bash"], facts: DEAR })], scope);
	const facts = changing(["bash"], { availability: "indirect" });
	after(t, "only active tools are withheld", [step("B", { tools: ["search", "read"], facts })], scope);
	after(t, "the same are withheld", [step("B", { tools: ["search", "read"], facts: { masks: true } })], scope);
});

transcript("with no tools approved, a dear step declares its own", (t) => {
	after(t, "scope", [run(), step("A", { tools: ["read"], facts: DEAR })], scope);
});

transcript("a step waits for a tool that is missing or inactive", (t) => {
	const reading = (facts) => [step("A", { tools: ["bash", "read"], facts })];
	t.given(run());
	after(t, "missing", reading({ tools: TOOLS.slice(0, 1) }), pauseOf);
	after(t, "inactive", reading(changing(["read"], { availability: "inactive" })), pauseOf);
	after(t, "behind codemode", reading(changing(["read"], { availability: "indirect" })), pauseOf);
});

transcript("a step waits for consent to a schema that changed, which --yes does not give", (t) => {
	const facts = changing(["bash", "edit", "read", "search"], { schema: "v2" });
	const drifted = step("A", { tools: ["edit", "read", "search"], facts });
	const terms = { approved: ["bash", "edit", "read"] };
	after(t, "--allow-drift", [run({ ...terms, grants: ["yes", "allow-drift"] }), drifted], pauseOf);
	t.given(run(terms), drifted).note("--yes", pauseOf);
	t.given(CONSENT).note("approved", approved).given(drifted).note("then", pauseOf);
});

transcript("without --yes, a step waits for consent to tools that the user has not seen", (t) => {
	t.given(run({ grants: [] }), step("A")).note("the first step", pauseOf);
	t.given(CONSENT).note("approved", approved).given(step("A"), DONE);
	t.given(step("B", { tools: ["read"] }), CONSENT, step("B", { tools: ["read"] }), DONE);
	t.given(step("C", { tools: ["read", "edit"] })).note("a new tool", pauseOf);
});

transcript("a step waits for consent to its checks, unless --yes gave it bash", (t) => {
	const checked = (...tools) => step("A", { tools, checks: ["lint", "test"] });
	const terms = { approved: ["bash"], approvedChecks: ["lint"] };
	after(t, "--yes", [run(terms), checked()], pauseOf);
	after(t, "--yes and bash", [run(terms), checked("bash")], pauseOf);
	after(t, "bash alone", [run({ ...terms, grants: [] }), checked("bash")], pauseOf);
});
