import { engineInput } from "../engine.ts";
import {
	attemptOf,
	confirm,
	endRun,
	finishTask,
	propose,
	RESUME,
	requestAudit,
	review,
	startGoal,
	task,
	taskPlan,
	update,
	verdict,
} from "../graph/inputs.ts";
import { arm, DC_PLAN, EDIT, LOOP, REQUEST } from "../handoff/inputs.ts";
import { launch, reply, report, startProgram } from "../inputs.ts";
import { transcript } from "./transcript.ts";

const CANCEL = { type: "cancel" };
const PAUSE = { type: "pause", pause: { reason: "user", detail: "" } };
const STEPS = [{ kind: "step" }, { kind: "step" }];
const CLAIM = finishTask({ id: 1 });
const CHECKED_PLAN = { ...taskPlan(), tasks: [{ ...task(1), checks: [{ command: "unit" }] }] };
const become = (status, id = 1) => update({ target: "task", id, status, reason: "Stuck." });
const judged = (outcome) => (session) => verdict(session, outcome, "files");
const stops = (usedTools) => (session) => endRun(session, { usedTools });
const closePhase = (id) => update({ target: "phase", id, status: "done" }, "files");
const goal = (kind, shapes) => [startGoal(), propose(kind, shapes), (session) => review(session, "approve"), confirm()];
const handoffOf = ({ handoff }) => [handoff.value, ...handoff.context.escalations];

const round = (outcome, maxAttempts) => (session) => {
	const results = [{ command: "unit", outcome, output: "", approved: false }];
	const found = { results, missing: [], changedProtected: [], changedTests: [], files: { fingerprint: "files" } };
	return { type: "reportChecks", attempt: attemptOf(session), round: found, maxAttempts };
};

transcript("the planner takes a task whose checks fail twice, and hands back when it is done", (t) => {
	t.given(arm(), CHECKED_PLAN, EDIT, CLAIM, round("fail", 5)).note("once", handoffOf);
	t.given(CLAIM).when(round("fail", 5));
	t.given(CLAIM, round("fail", 5), CLAIM, round("pass", 5)).note("done", handoffOf);
});

transcript("with a low limit on attempts the planner still gets the last, and a pass is no trouble", (t) => {
	t.given(arm(), CHECKED_PLAN, EDIT, CLAIM);
	t.aside().given(round("fail", 2)).note("first of two", handoffOf);
	t.aside().given(round("pass", 1)).note("passed", handoffOf);
});

transcript("the planner takes over one run before a breaker would trip", (t) => {
	t.given(arm(), taskPlan(), EDIT);
	t.aside().given(stops(false)).when(stops(false));
	t.given(...Array(7).fill(stops(true))).when(stops(true));
});

transcript("the planner takes a step whose replies keep coming blank", (t) => {
	t.given(arm(), startProgram(STEPS), engineInput, EDIT, reply("blank")).when(reply("blank"));
	t.given(REQUEST).note("at work", handoffOf).given(report("done")).note("reported", handoffOf);
});

transcript("a task is escalated once, and the next loop on it pauses", (t) => {
	t.given(arm(), taskPlan([{}, {}]), EDIT).when(LOOP);
	t.given(become("in_progress"), become("pending"), become("blocked", 2)).note("still open", handoffOf);
	t.when(become("blocked")).given(become("in_progress"));
	t.stored(...["id2 task 1", "id2 task 2"].map((work) => ({ type: "handoff.escalated", work, why: "" })));
	t.when(LOOP);
});

transcript("a rejected phase goes to the planner until an audit approves it", (t) => {
	t.given(arm(), ...goal("goal", [[{}], [{}]]), EDIT, CLAIM, requestAudit(1));
	t.aside().given(judged("approved")).note("approved", handoffOf);
	t.aside().given(judged("unsure")).note("not judged", handoffOf);
	t.when((session) => {
		const input = verdict(session, "rejected", "files");
		input.report.findings.push({ id: 3, met: false, evidence: "No." });
		return input;
	});
	t.given(requestAudit(1), judged("rejected")).note("rejected again", handoffOf);
	t.given(requestAudit(1), judged("approved")).note("approved at last", handoffOf);
});

transcript("a closing that was approved already stays with the planner until the phase is closed", (t) => {
	t.given(arm(), ...goal("goal"), EDIT, CLAIM, requestAudit(1), judged("approved"), LOOP, REQUEST);
	t.note("approved before", handoffOf).given(closePhase(1)).note("closed", handoffOf);
	t.given(LOOP).note("the goal's closing", handoffOf);
});

transcript("the planner hands back when its plan ends or is edited", (t) => {
	const { grants, program, ...terms } = launch(STEPS);
	const edit = { ...terms, program: { source: program.source, outline: [] } };
	t.given(arm(), startProgram(STEPS), engineInput, EDIT, LOOP);
	t.aside().given(CANCEL).note("cancelled", handoffOf);
	t.given(PAUSE, { ...RESUME, edit }).note("edited", handoffOf);
});

transcript("the planner hands back when the user's program supersedes its Task Plan", (t) => {
	t.given(arm(), taskPlan(), EDIT, LOOP, startProgram(STEPS)).note("superseded", handoffOf);
});

transcript("there is nothing to escalate while the engine computes, or before the hand-over", (t) => {
	t.aside().given(arm(), taskPlan(), LOOP).note("armed", handoffOf);
	t.given(arm(), startProgram(STEPS), EDIT, LOOP).note("evaluating", handoffOf);
});

transcript("only a new plan opens a closed gate", (t) => {
	t.given(arm(), DC_PLAN, CANCEL).note("no plan", handoffOf).given(taskPlan()).note("a plan", handoffOf);
});

transcript("in a program the work at hand is the step under way, not an earlier one that was left blocked", (t) => {
	const script = [{ kind: "step", optional: true }, { kind: "step" }];
	t.given(arm(), startProgram(script), engineInput, EDIT, report("blocked"), engineInput, LOOP);
	t.note("the second step", handoffOf);
});
