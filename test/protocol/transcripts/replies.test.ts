import { confirm, propose, review, startGoal, taskPlan, update } from "../graph/inputs.ts";
import { DC_PLAN } from "../handoff/inputs.ts";
import { failure, reply } from "../inputs.ts";
import {
	after,
	BLOCKED,
	CHECKPOINT,
	DONE,
	GIVE_UP,
	inContext,
	NO,
	PAUSE,
	RETRY,
	rollBack,
	run,
	say,
	settle,
	skip,
	standing,
	step,
} from "./programs.ts";
import { transcript } from "./transcript.ts";

const [TEXT, BLANK, CUT_OFF] = ["text", "blank", "cut_off"].map((ending) => reply(ending));
const NO_CREDENTIALS = { type: "failTurn", failure: failure("credentials") };
const ASK = update({ target: "goal", status: "paused", reason: "Which one?" });
const GOAL = [startGoal(), propose("phase"), (session) => review(session, "approve"), confirm()];

transcript("plain text earns one reminder, and then counts as the summary", (t) => {
	t.given(run(), step("A")).when(TEXT, TEXT);
});

transcript("plain text cannot end a step with outputs, or take back that it is blocked", (t) => {
	t.given(run());
	t.aside()
		.given(step("A", { outputs: [{ name: "count", type: "integer" }] }), TEXT)
		.when(TEXT);
	t.given(step("A"), BLOCKED, GIVE_UP, RETRY, step("A"), TEXT, TEXT).note("after a retry", standing);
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
	t.given(run(), step("A")).either(PAUSE, { type: "cancel" });
});

transcript("turns that are not the plan's change nothing", (t) => {
	t.either(TEXT, NO_CREDENTIALS, say("Hello."));
	t.given(run()).either(TEXT, NO_CREDENTIALS);
	t.given(step("A"), PAUSE).either(TEXT, say("Hello."));
});

transcript("a planner's question waits for the user's answer, and its other endings are its own", (t) => {
	t.given(DC_PLAN).either(TEXT, NO_CREDENTIALS);
	t.when(reply("text", { asksQuestion: true }), say("The first."));
});

transcript("a message answers a blocked step, which goes on in the user's turn", (t) => {
	t.given(run(), step("A", { tools: ["read"] }));
	t.aside()
		.given(BLOCKED, GIVE_UP)
		.when(say("Try the other key.", { masks: true }));
	t.given(DONE, step("B", { outputs: [{ name: "count", type: "integer" }] }), TEXT, TEXT);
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
	after(t, "a silent Task Plan", [taskPlan(), { type: "escape" }, say("Again.")], ({ execution }) => execution.value);
	after(t, "a Phase Plan that asked", [...GOAL, ASK, say("The first.")]);
	after(t, "a Phase Plan after an error", [...GOAL, NO_CREDENTIALS, say("Again.")]);
});

transcript("skipping a task of a graph counts as finishing it, in its phase too", (t) => {
	t.given(...GOAL.with(-1, confirm("t1")), PAUSE).when(skip(1));
});

transcript("a blank reply is no answer, no summary, and no word on a block", (t) => {
	const emptyReplies = inContext(({ turn }) => turn.emptyReplies);
	after(t, "to the user", [run(), step("A"), say("Why?"), BLANK], emptyReplies);
	after(t, "with checks", [run({ approvedChecks: ["test"] }), step("A", { checks: ["test"] }), BLANK], emptyReplies);
	after(t, "after a block", [run(), step("A"), BLOCKED, GIVE_UP, RETRY, step("A"), BLANK], emptyReplies);
});
