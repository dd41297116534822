import { RESUME } from "../graph/inputs.ts";
import { PAUSE, RESUME_EDITED, RETRY, skip } from "./controls.ts";
import { after, inContext, standing } from "./notes.ts";
import { RUN_WITH_CHECKS, run } from "./plans.ts";
import {
	BLOCKED,
	beginEffect,
	brokenAtClosing,
	COUNT,
	COUNTED,
	DONE,
	GIVE_UP,
	print,
	REJECT,
	reuse,
	settle,
	settleAudit,
	step,
} from "./programs.ts";
import { FAILS_AT_LAST, PASSES } from "./rounds.ts";
import { transcript } from "./transcript.ts";

const EDITED = [PAUSE, RESUME_EDITED];
const setAside = inContext(({ program: { earlier } }) => ({
	effects: earlier.effects.map(({ label }) => label),
	tasks: earlier.tasks.map(({ id, subject, status }) => `${id} ${subject} ${status}`),
}));
const summaries = inContext(({ plan }) => plan.tasks.map(({ id, status, summary }) => [id, status, summary].join(" ")));

transcript("an edit sets the work aside, and the program takes it back in order", (t) => {
	t.given(run(), print("Hello"), beginEffect(), settle("exec"), step("A"), DONE, PAUSE).when(RESUME_EDITED);
	t.when(reuse("A"), reuse("exec"), reuse("A"), reuse("A"));
});

transcript("nothing is taken back without an edit, or once the program has gone another way", (t) => {
	t.given(run(), settle("exec"), settle("file")).when(reuse("exec"));
	t.given(...EDITED, settle("clock")).when(reuse("file"));
});

transcript("a finished step is reused once, under its new title, even over budget", (t) => {
	t.given(run(), step("A"), DONE, step("B"), DONE, ...EDITED);
	t.aside().given(step("B"), step("B")).note("asked for twice", standing);
	t.facts = { overBudget: "$5 is spent." };
	t.when(step("B", { title: "Renamed", hash: "other" }));
});

transcript("a step is the same work if its instruction, tools, checks and outputs are", (t) => {
	const terms = { tools: ["read", "edit"], checks: ["unit"], outputs: COUNT };
	t.given(RUN_WITH_CHECKS, step("A", terms), COUNTED, PASSES);
	t.given(step("B"), DONE, ...EDITED);
	after(t, "its tools in another order", [step("A", { ...terms, tools: ["edit", "read"] })]);
	after(t, "another instruction", [step("C", terms)]);
	after(t, "other tools", [step("A", { ...terms, tools: ["read"] })]);
	after(t, "other checks", [step("A", { ...terms, checks: [] })]);
	after(t, "other outputs", [step("A", { ...terms, outputs: [] })]);
	after(t, "empty lists for none", [step("B", { checks: [], outputs: [] })]);
});

transcript("a step that was begun goes on, and a blocked one only if the user retried it", (t) => {
	t.given(run(), step("A"));
	t.aside()
		.given(...EDITED)
		.when(step("A"));
	const starts = inContext(({ plan }) => plan.tasks[0].starts);
	after(t, "starts, once retried", [BLOCKED, GIVE_UP, RESUME_EDITED, step("A")], starts);
	after(t, "starts, once passed over", [BLOCKED, ...EDITED, step("A")], starts);
	after(t, "skipped", [PAUSE, skip(1), ...EDITED, step("A")]);
});

transcript("a finished step is reused before a begun one, and only for the awaited step", (t) => {
	t.given(run(), step("A"), DONE, step("A"), ...EDITED, step("A")).note("the first", standing);
	t.given(step("A"), ...EDITED, step("B"), ...EDITED).note("set aside", setAside);
	const reused = (task, from) => ({ type: "task.reused", task, from });
	t.given(step("C"), PAUSE, RESUME).stored(reused(2, 1), reused(2, 2));
});

transcript("a second edit keeps what the first had not taken back, until the program goes another way", (t) => {
	t.given(run(), step("A"), DONE, settle("exec"), step("B"), DONE, ...EDITED, reuse("A"));
	after(t, "while catching up", EDITED, setAside);
	after(t, "after a new effect", [settle("file"), ...EDITED], setAside);
});

transcript("a retry after an edit does not get the old failure back", (t) => {
	t.given(run(), settle("exec"), step("A"), BLOCKED, ...EDITED, reuse("exec"), reuse("A"), GIVE_UP, RETRY);
	t.note("set aside", setAside).when(reuse("A"));
});

transcript("a retry from where an edit's reuse ended keeps the effects for the next edit", (t) => {
	t.given(run(), settle("exec"), ...EDITED, reuse("exec"), step("A"), BLOCKED, GIVE_UP, RESUME_EDITED);
	t.note("set aside", setAside);
});

transcript("equal steps are taken back each in its own place", (t) => {
	t.given(run(), step("A"), BLOCKED, step("A"), DONE, ...EDITED, reuse("A"), ...EDITED, reuse("A"), reuse("A"));
	t.note("tasks", summaries);
});

transcript("an effect is not taken for a step that once had its place", (t) => {
	t.given(run(), step("A"), DONE, ...EDITED, settle("exec"), ...EDITED, reuse("exec")).note("taken back", standing);
});

transcript("an edited program judges a rejected step afresh, but not one that failed its checks", (t) => {
	t.given(RUN_WITH_CHECKS);
	after(t, "failed", [step("A", { checks: ["unit"] }), DONE, FAILS_AT_LAST, ...EDITED, reuse("A")], summaries);
	after(t, "blocked, then rejected", [step("A"), BLOCKED, REJECT, ...EDITED, reuse("A")], summaries);
	t.given(step("A"), DONE, REJECT);
	const better = { ...DONE, summary: "It is better." };
	after(t, "redone since", [GIVE_UP, RETRY, step("A"), better, ...EDITED, reuse("A")], summaries);
	t.given(...EDITED, reuse("A")).note("taken back", summaries);
	t.given(reuse("reject")).note("rejected again", summaries);
});

transcript("an audit's verdict comes back only with the audit, even after two edits", (t) => {
	const verdict = inContext(({ plan }) => [plan.audit?.result, plan.contract?.verification]);
	t.given(run(), settle("exec"), settleAudit(true), ...EDITED, reuse("exec")).note("before it", verdict);
	after(t, "with it", [reuse("audit")], verdict);
	after(t, "after a second edit", [...EDITED, reuse("exec"), reuse("audit")], verdict);
});

transcript("an edit remembers an interrupted command", (t) => {
	t.given(run(), settle("exec"), beginEffect(), ...EDITED).note(
		"intent",
		inContext(({ program }) => program.intent),
	);
});

transcript("an edit ends a repair, and forgets the failed closing", (t) => {
	t.given(RUN_WITH_CHECKS, ...brokenAtClosing(), ...EDITED);
	t.note(
		"claim and round",
		inContext(({ claim, failedRound }) => [claim, failedRound]),
	);
	t.given(reuse("A")).note("taken back", standing);
});

transcript("a step that was under way is taken up again, though a finished one is also set aside", (t) => {
	t.given(run(), step("A"), DONE, step("B"), PAUSE, RESUME_EDITED).either(step("B"));
});
