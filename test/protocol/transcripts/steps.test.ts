import { lastFailure } from "../../../machines/program.ts";
import { RESUME } from "../graph/inputs.ts";
import { report } from "../inputs.ts";
import { accept, PAUSE, RETRY, skip } from "./controls.ts";
import { after, inContext, standing } from "./notes.ts";
import { RUN_BY_MODEL, RUN_WITH_CHECKS, run } from "./plans.ts";
import {
	answerOn,
	BLOCKED,
	beginEffect,
	brokenAtClosing,
	CHECKPOINT,
	COUNT,
	DONE,
	GIVE_UP,
	NO,
	passed,
	print,
	REJECT,
	settle,
	step,
} from "./programs.ts";
import { FAILS_AT_LAST, PASSES } from "./rounds.ts";
import { transcript } from "./transcript.ts";
import { failTurn, RETRY_PROVIDER, TEXT } from "./turns.ts";

const TRACE = { toolsUsed: ["read"], errors: [], turnEntryIds: ["e1"] };
const lastResult = inContext(({ program }) => program.effects.at(-1)?.result);
const lastTask = inContext(({ plan }) => ({ ...plan.tasks.at(-1), step: undefined }));

transcript("a step becomes a task, and its report becomes the program's result", (t) => {
	t.given(run()).when(step("A", { tools: ["read"], facts: { tree: "t1" } }));
	t.when({ ...report("done", { summary: " Read it. " }), tree: "t2", trace: TRACE });
});

transcript("a report is refused unless a step is running and the report is sound", (t) => {
	t.when(DONE).given(run(), step("A", { outputs: COUNT }));
	t.aside().given(PAUSE).when(DONE);
	t.either(
		report("blocked", { summary: " \n" }),
		report("blocked", { summary: "x".repeat(500_001) }),
		report("done", { failedSibling: "bash" }),
		{ ...DONE, outputs: { count: 3.7 } },
	);
	after(t, "blocked after a failed call, with no outputs", [report("blocked", { failedSibling: "bash" })], lastResult);
});

transcript("a summary and the outputs may each have 500,000 characters", (t) => {
	const withText = (length) => ({ ...DONE, outputs: { text: "x".repeat(length - '{"text":""}'.length) } });
	t.given(run(), step("A", { outputs: [{ name: "text", type: "string" }] })).when(withText(500_001));
	t.given({ ...withText(500_000), summary: "x".repeat(500_000) }).note("at the limit", standing);
});

transcript("a program that wants a dict gets the outputs and the trace", (t) => {
	t.given(run());
	const counted = { ...DONE, outputs: { count: "3", more: 1 }, trace: TRACE };
	after(t, "done", [step("A", { wantsDict: true, outputs: COUNT }), counted], lastResult);
	t.given(step("A", { wantsDict: true }));
	after(t, "with none declared", [counted], lastResult);
	after(t, "skipped", [PAUSE, skip(1)], lastResult);
	after(t, "blocked", [BLOCKED], lastResult);
	const words = { ...TEXT, reply: { ending: "text", text: "Words.", couldReport: false, trace: TRACE } };
	after(t, "in plain text", [words], lastResult);
});

transcript("a step is taken up again as the same task, and told why", (t) => {
	t.given(run(), step("A", { facts: { tree: "t1" } }));
	const again = step("A", { facts: { tree: "t2" } });
	t.aside().given(PAUSE, RESUME).when(again);
	t.aside().given(BLOCKED, GIVE_UP, RETRY).when(again);
	t.given(TEXT, failTurn("busy"), RETRY_PROVIDER).when(again);
	t.given(DONE).note(
		"the outage",
		inContext(({ outage }) => outage),
	);
});

transcript("a retried step that is interrupted is no longer a retry, and its reminder is new", (t) => {
	t.given(run(), step("A"), BLOCKED, GIVE_UP, RETRY, step("A"), PAUSE, RESUME).when(step("A"));
	t.given(TEXT, DONE, step("B")).note(
		"the next step's turn",
		inContext(({ turn }) => turn),
	);
});

transcript("only the awaited step can start or be reported", (t) => {
	const started = (task) => ({ type: "task.started", task });
	const reported = (task) => ({ type: "task.reported", task, status: "done", summary: "Done." });
	t.given(run(), step("A"), DONE).stored(started(1), { ...started(1), inTurn: true }, reported(1));
	t.given(step("B")).stored(reported(1), reported(2));
	t.given(PAUSE, RESUME).stored(started(1), started(2), reported(2));
	t.when(step("A", { effect: 0 }));
});

transcript("a step that is never started is failed, stopped or held, and adds no task", (t) => {
	t.aside().given(RUN_BY_MODEL).when(step("A"));
	t.given(run()).either(step("A", { tools: ["absent", "read", "dc_run"] }));
	t.facts = { overBudget: "$5 is spent." };
	t.when(step("A"));
});

transcript("a step whose checks keep failing has failed, and the next one starts clean", (t) => {
	t.given(RUN_WITH_CHECKS, step("A", { checks: ["unit"] }), DONE, FAILS_AT_LAST);
	const hasFailedRound = inContext(({ failedRound }) => failedRound !== undefined);
	t.note("result", lastResult);
	after(t, "a failed round at the next step", [step("B")], hasFailedRound);
	after(t, "at its own retry", [GIVE_UP, RETRY, step("A", { checks: ["unit"] })], hasFailedRound);
	after(t, "once it is skipped", [GIVE_UP, skip(1)], hasFailedRound);
	after(t, "once it is rejected", [REJECT], hasFailedRound);
	t.given(GIVE_UP).when(accept({ fingerprint: "f1" }));
	after(t, "accepted, then rejected and retried", [REJECT, GIVE_UP, RETRY, step("A", { checks: ["unit"] })]);
});

transcript("a repair needs no outputs, gives the program no second result, and stands however it ends", (t) => {
	t.given(RUN_WITH_CHECKS, ...brokenAtClosing({ outputs: COUNT }));
	after(t, "skipped", [PAUSE, skip(1)]);
	t.when(answerOn());
	after(t, "blocked", [BLOCKED]);
	after(t, "done", [DONE, PASSES], lastTask);
});

transcript("a repair of an earlier step leaves that step's place among the checkpoints", (t) => {
	t.given(RUN_WITH_CHECKS, ...passed("A"));
	t.given(CHECKPOINT, step("B"), DONE, answerOn(), FAILS_AT_LAST, RETRY, answerOn());
	t.note("repairing", standing);
	t.note(
		"checkpoints before each",
		inContext(({ plan }) => plan.tasks.map((task) => task.checkpointsBefore)),
	);
});

transcript("a retry forgets the failed step and what followed it", (t) => {
	t.given(run(), beginEffect(), settle("exec"), print("Step A"), step("A"), BLOCKED, print("Giving up"));
	t.when(GIVE_UP).either(RETRY);
	after(t, "skipped", [skip(1)], lastResult);
	after(t, "the skipped task", [skip(1)], lastTask);
});

transcript("the user is asked only about a failure that a second try could mend", (t) => {
	after(t, "a model task in a skill", [run({ path: "skills/work.dml" }), settle("task", NO), GIVE_UP]);
	after(t, "a model task of the model's own run", [RUN_BY_MODEL, settle("task", NO), GIVE_UP]);
	t.given(run());
	after(t, "no effect", [GIVE_UP]);
	after(t, "a rejection of nothing", [REJECT, GIVE_UP]);
	t.given(step("A"), DONE);
	after(t, "no failure", [GIVE_UP]);
	after(t, "a command", [settle("exec", NO), GIVE_UP]);
	after(t, "a model task in a plan", [settle("task", NO), GIVE_UP]);
	after(t, "and its retry", [settle("task", NO), GIVE_UP, RETRY]);
	t.session.attended = false;
	after(t, "a step, with no one there", [step("B"), BLOCKED, GIVE_UP]);
});

transcript("a rejection fails the last step or model task, whatever came between", (t) => {
	t.given(run(), step("A"), DONE);
	after(t, "a model task", [settle("task"), REJECT, GIVE_UP]);
	after(t, "and its retry", [settle("task"), REJECT, GIVE_UP, RETRY]);
	t.given(settle("exec")).when(REJECT);
	after(t, "rejected twice", [REJECT], lastTask);
	after(t, "retried", [GIVE_UP, RETRY]);
});

transcript("a rejection with no step before it changes no task", (t) => {
	after(t, "a model task", [run(), settle("task"), REJECT]);
	after(
		t,
		"nothing",
		[run(), REJECT],
		inContext(({ program }) => lastFailure(program)),
	);
});
