import { taskPlan } from "../graph/inputs.ts";
import { DC_PLAN } from "../handoff/inputs.ts";
import { CANCEL, ESCAPE, PAUSE, RETRY, say, skip } from "./controls.ts";
import { editGoal } from "./graph.ts";
import { after, inContext, standing } from "./notes.ts";
import { confirmed, RUN_WITH_CHECKS, run } from "./plans.ts";
import { BLOCKED, CHECKPOINT, COUNT, DONE, GIVE_UP, NO, rollBack, settle, step } from "./programs.ts";
import { transcript } from "./transcript.ts";
import { BLANK, CUT_OFF, failTurn, QUESTION, TEXT } from "./turns.ts";

const NO_CREDENTIALS = failTurn("credentials");
const ASK = editGoal({ status: "paused", reason: "Which one?" });

transcript("plain text earns one reminder, and then counts as the summary", (t) => {
	t.given(run(), step("A")).when(TEXT, TEXT);
});

transcript("plain text cannot end a step with outputs, or take back that it is blocked", (t) => {
	t.given(run());
	t.aside()
		.given(step("A", { outputs: COUNT }), TEXT)
		.when(TEXT);
	t.given(step("A"), BLOCKED, GIVE_UP, RETRY, step("A"), TEXT, TEXT).note("after a retry", standing);
});

transcript("a step is not blocked while a message from the user waits, but it can be done", (t) => {
	t.given(run(), step("A")).either(...[BLOCKED, DONE].map((report) => ({ ...report, isUserWaiting: true })));
});

transcript("the third blank or cut-off reply pauses", (t) => {
	t.given(run(), step("A")).when(BLANK, CUT_OFF, BLANK);
});

transcript("a message in mid-step is kept and answered, and the answer does not end the step", (t) => {
	t.given(run(), step("A"), TEXT).when(say("Use tabs."), TEXT);
	const lengths = inContext(({ plan }) => plan.guidance.map(({ length }) => length));
	after(t, "kept of a long one", [say("x".repeat(2001))], lengths);
});

transcript("pausing or cancelling in mid-step aborts the turn, and gives the tools back", (t) => {
	t.given(run(), step("A")).either(PAUSE, CANCEL);
});

transcript("turns that are not the plan's change nothing", (t) => {
	t.either(TEXT, NO_CREDENTIALS, say("Hello."));
	t.given(run()).either(TEXT, NO_CREDENTIALS);
	t.given(step("A"), PAUSE).either(TEXT, say("Hello."));
});

transcript("a planner's question waits for the user's answer, and its other endings are its own", (t) => {
	t.given(DC_PLAN).either(TEXT, NO_CREDENTIALS);
	t.when(QUESTION, say("The first."));
});

transcript("a message answers a blocked step, which goes on in the user's turn", (t) => {
	t.given(run(), step("A", { tools: ["read"] }));
	t.aside()
		.given(BLOCKED, GIVE_UP)
		.when(say("Try the other key.", { masks: true }));
	t.given(DONE, step("B", { outputs: COUNT }), TEXT, TEXT);
	t.given(say("Go on.")).note("a step that lacked its report", standing);
});

transcript("a message is only chat if the blocked step could not go on", (t) => {
	t.given(run());
	t.aside().given(settle("task", NO), GIVE_UP).when(say("A model task is no step."));
	t.aside()
		.given(step("A", { tools: ["read"] }), BLOCKED, GIVE_UP)
		.when(say("Its tool is gone.", { tools: [] }));
	t.given(CHECKPOINT, step("A"), DONE, step("B"), BLOCKED, ...rollBack(0), GIVE_UP).when(say("A is undone too."));
});

transcript("a message revives a plan that paused to ask, and only a Task Plan after a provider's error", (t) => {
	t.aside().given(taskPlan(), ASK).when(say("The first."));
	after(t, "a Task Plan after an error", [taskPlan(), NO_CREDENTIALS, say("Again.")]);
	after(t, "a Task Plan that the user paused", [taskPlan(), PAUSE, say("Again.")]);
	after(t, "a silent Task Plan", [taskPlan(), ESCAPE, say("Again.")], ({ execution }) => execution.value);
	after(t, "a Phase Plan that asked", [...confirmed("phase"), ASK, say("The first.")]);
	after(t, "a Phase Plan after an error", [...confirmed("phase"), NO_CREDENTIALS, say("Again.")]);
});

transcript("skipping a task of a graph counts as finishing it, in its phase too", (t) => {
	t.given(...confirmed("phase", [[{}]], { tree: "t1" }), PAUSE).when(skip(1));
});

transcript("a blank reply is no answer, no summary, and no word on a block", (t) => {
	const emptyReplies = inContext(({ turn }) => turn.emptyReplies);
	after(t, "to the user", [run(), step("A"), say("Why?"), BLANK], emptyReplies);
	after(t, "with checks", [RUN_WITH_CHECKS, step("A", { checks: ["unit"] }), BLANK], emptyReplies);
	after(t, "after a block", [run(), step("A"), BLOCKED, GIVE_UP, RETRY, step("A"), BLANK], emptyReplies);
});
