import { RESUME } from "../graph/inputs.ts";
import { DC_PLAN, LOOP, REQUEST, setBudget } from "../handoff/inputs.ts";
import { beginRestore, CANCEL, CONSENT, END_RESTORE, ESCAPE, PAUSE, pause, RESUME_EDITED, resume } from "./controls.ts";
import { ONE_JOB, RUN_WITH_CHECKS } from "./plans.ts";
import { step } from "./programs.ts";
import { transcript } from "./transcript.ts";
import { failTurn, QUESTION, RETRY_PLANNING } from "./turns.ts";

transcript("with no plan there is nothing to pause, resume or cancel", (t) => {
	t.either(PAUSE, pause("interrupted"), RESUME, CANCEL, ESCAPE);
});

transcript("a plan is paused once, and resumed once", (t) => {
	t.given(ONE_JOB).when(RESUME, PAUSE, PAUSE, resume({ grants: ["allow-bash"] }));
});

transcript("only the user's abort turns out to be an interruption", (t) => {
	t.given(ONE_JOB);
	t.aside().given(pause("budget")).when(pause("interrupted"));
	t.given(PAUSE).when(pause("interrupted"));
});

transcript("the user can pause a plan that was only interrupted, but not one that waits for more", (t) => {
	t.given(ONE_JOB);
	t.aside().given(pause("budget")).when(PAUSE);
	t.given(pause("interrupted")).either(pause("budget")).when(PAUSE);
});

transcript("Esc silences a Task Plan, which can still be paused, resumed or cancelled", (t) => {
	t.given(ONE_JOB).when(ESCAPE).either(PAUSE, RESUME, CANCEL);
});

transcript("Esc pauses a program, and cancelling leaves its step pending", (t) => {
	t.given(RUN_WITH_CHECKS, step("A")).when(ESCAPE, CANCEL);
});

transcript("planning is paused, resumed and cancelled in the same way", (t) => {
	t.given(DC_PLAN);
	t.aside().given(QUESTION).when(PAUSE);
	t.aside().given(failTurn("busy")).when(RETRY_PLANNING);
	t.either(CANCEL).when(ESCAPE, RESUME);
});

transcript("consent approves the tools and checks that the pause asked about", (t) => {
	const asked = { tools: [{ name: "bash", schema: "v1" }], checks: ["e2e"] };
	t.given(RUN_WITH_CHECKS, pause("approval", asked)).either(resume({ grants: ["yes"] }), CONSENT);
});

transcript("a rollback is allowed by consent or a fresh --yes, and not by one from the start", (t) => {
	t.given(RUN_WITH_CHECKS, pause("approval", { rollback: true }));
	t.either(RESUME, resume({ redo: false }), CONSENT, resume({ grants: ["yes"] }));
});

transcript("only a program is resumed with an edit", (t) => {
	t.aside().given(ONE_JOB, PAUSE).when(RESUME_EDITED);
	t.given(RUN_WITH_CHECKS, PAUSE).when(RESUME_EDITED);
});

transcript("files are restored only at rest, and only a rewind moves the start of an open plan's task", (t) => {
	t.aside().when(beginRestore("rewind"), END_RESTORE);
	t.given(ONE_JOB).when(beginRestore("rewind"));
	t.given(PAUSE).either(beginRestore("rewind"), beginRestore("undo"));
});

transcript("a budget is for the open plan, or else the next", (t) => {
	t.either(setBudget(5)).given(ONE_JOB).when(setBudget(5));
});

transcript("a request over the budget pauses a running plan, and so does a loop", (t) => {
	t.given(ONE_JOB).either(REQUEST, LOOP);
	t.facts = { overBudget: "It has spent $5." };
	t.when(REQUEST, REQUEST);
});
