import { engineInput } from "../engine.ts";
import { requestAudit, taskPlan } from "../graph/inputs.ts";
import { arm, DC_PLAN, EDIT, LOOP, REQUEST } from "../handoff/inputs.ts";
import { startProgram } from "../inputs.ts";
import { CANCEL, PAUSE, RESUME_EDITED } from "./controls.ts";
import { begin, block, closePhase, editTask, finish, judge } from "./graph.ts";
import { confirmed, job, jobs } from "./plans.ts";
import { BLOCKED, DONE } from "./programs.ts";
import { found, foundAtLast, PASSES } from "./rounds.ts";
import { transcript } from "./transcript.ts";
import { BLANK, ONLY_LOOKS, ONLY_TALKS } from "./turns.ts";

const STEPS = [{ kind: "step" }, { kind: "step" }];
const FAILS_OF_FIVE = found({ unit: "fail" }, { maxAttempts: 5 });
const handoffOf = ({ handoff }) => [handoff.value, ...handoff.context.escalations];

transcript("the planner takes a task whose checks fail twice, and hands back when it is done", (t) => {
	t.given(arm(), jobs(job("A", "unit")), EDIT, finish(1), FAILS_OF_FIVE).note("once", handoffOf);
	t.given(finish(1)).when(FAILS_OF_FIVE);
	t.given(finish(1), FAILS_OF_FIVE, finish(1), PASSES).note("done", handoffOf);
});

transcript("with a low limit on attempts the planner still gets the last, and a pass is no trouble", (t) => {
	t.given(arm(), jobs(job("A", "unit")), EDIT, finish(1));
	t.aside()
		.given(found({ unit: "fail" }, { maxAttempts: 2 }))
		.note("first of two", handoffOf);
	t.aside()
		.given(foundAtLast({ unit: "pass" }))
		.note("passed", handoffOf);
});

transcript("the planner takes over one run before a breaker would trip", (t) => {
	t.given(arm(), taskPlan(), EDIT);
	t.aside().given(ONLY_TALKS).when(ONLY_TALKS);
	t.given(...Array(7).fill(ONLY_LOOKS)).when(ONLY_LOOKS);
});

transcript("the planner takes a step whose replies keep coming blank", (t) => {
	t.given(arm(), startProgram(STEPS), engineInput, EDIT, BLANK).when(BLANK);
	t.given(REQUEST).note("at work", handoffOf).given(DONE).note("reported", handoffOf);
});

transcript("a task is escalated once, and the next loop on it pauses", (t) => {
	t.given(arm(), taskPlan([{}, {}]), EDIT).when(LOOP);
	t.given(begin(1), editTask(1, { status: "pending" }), block(2)).note("still open", handoffOf);
	t.when(block(1)).given(begin(1));
	t.stored(...["id2 task 1 Do 1.", "id2 task 2 Do 2."].map((work) => ({ type: "handoff.escalated", work, why: "" })));
	t.when(LOOP);
});

transcript("a rejected phase goes to the planner until an audit approves it", (t) => {
	t.given(arm(), ...confirmed("goal", [[{}], [{}]]), EDIT, finish(1), requestAudit(1));
	t.aside().given(judge("approved")).note("approved", handoffOf);
	t.aside().given(judge("unsure")).note("not judged", handoffOf);
	t.when((session) => {
		const input = judge("rejected")(session);
		input.report.findings.push({ id: 3, met: false, evidence: "No." });
		return input;
	});
	t.given(requestAudit(1), judge("rejected")).note("rejected again", handoffOf);
	t.given(requestAudit(1), judge("approved")).note("approved at last", handoffOf);
});

transcript("a closing that was approved already stays with the planner until the phase is closed", (t) => {
	t.given(arm(), ...confirmed("goal"), EDIT, finish(1), requestAudit(1), judge("approved"), LOOP, REQUEST);
	t.note("approved before", handoffOf).given(closePhase(1, "f1")).note("closed", handoffOf);
	t.given(LOOP).note("the goal's closing", handoffOf);
});

transcript("the planner hands back when its plan ends or is edited", (t) => {
	t.given(arm(), startProgram(STEPS), engineInput, EDIT, LOOP);
	t.aside().given(CANCEL).note("cancelled", handoffOf);
	t.given(PAUSE, RESUME_EDITED).note("edited", handoffOf);
});

transcript("the planner hands back when the user's program supersedes its Task Plan", (t) => {
	t.given(arm(), taskPlan(), EDIT, LOOP, startProgram(STEPS)).note("superseded", handoffOf);
});

transcript("the planner keeps a task that a new Task Plan keeps, and another in its place can escalate too", (t) => {
	t.given(arm(), jobs(job("A"), job("B")), EDIT, LOOP);
	t.given(jobs(job("A"), job("C"))).note("kept", handoffOf);
	t.given(editTask(1, { subject: "Reworded" })).note("reworded", handoffOf);
	t.given(jobs(job("D"))).note("dropped", handoffOf);
	t.given(LOOP).note("its successor", handoffOf);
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
	t.given(arm(), startProgram(script), engineInput, EDIT, BLOCKED, engineInput, LOOP);
	t.note("the second step", handoffOf);
});
