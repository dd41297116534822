import { RESUME } from "../graph/inputs.ts";
import { DC_PLAN, LOOP, REQUEST, setBudget } from "../handoff/inputs.ts";
import { failure, reply } from "../inputs.ts";
import { CANCEL, EDIT, ESCAPE, job, jobs, PAUSE, pause, program, resume, step } from "./rounds.ts";
import { transcript } from "./transcript.ts";

const PLAN = jobs(job("A"));
const restore = (cause) => ({ type: "beginRestore", restore: { cause, from: "new", to: "old" } });

transcript("with no plan there is nothing to pause, resume or cancel", (t) => {
	t.either(PAUSE, pause("interrupted"), RESUME, CANCEL, ESCAPE);
});

transcript("a plan is paused once, and resumed once", (t) => {
	t.given(PLAN).when(RESUME, PAUSE, PAUSE, resume({ grants: ["allow-bash"] }));
});

transcript("only the user's abort turns out to be an interruption", (t) => {
	t.given(PLAN);
	t.aside().given(pause("budget")).when(pause("interrupted"));
	t.given(PAUSE).when(pause("interrupted"));
});

transcript("Esc silences a Task Plan, which can still be paused, resumed or cancelled", (t) => {
	t.given(PLAN).when(ESCAPE).either(PAUSE, RESUME, CANCEL);
});

transcript("Esc pauses a program, and cancelling leaves its step pending", (t) => {
	t.given(program(), step(job("A"))).when(ESCAPE, CANCEL);
});

transcript("planning is paused, resumed and cancelled in the same way", (t) => {
	t.given(DC_PLAN);
	t.aside()
		.given(reply("text", { asksQuestion: true }))
		.when(PAUSE);
	t.aside()
		.given({ type: "failTurn", failure: failure("busy") })
		.when({ type: "retryPlanning" });
	t.either(CANCEL).when(ESCAPE, RESUME);
});

transcript("consent approves the tools and checks that the pause asked about", (t) => {
	const asked = { tools: [{ name: "bash", schema: "v1" }], checks: ["e2e"] };
	t.given(program(), pause("approval", asked)).either(resume({ grants: ["yes"] }), resume({ consents: true }));
});

transcript("a rollback is allowed by consent or a fresh --yes, and not by one from the start", (t) => {
	t.given(program(), pause("approval", { rollback: true }));
	t.either(RESUME, resume({ redo: false }), resume({ consents: true }), resume({ grants: ["yes"] }));
});

transcript("only a program is resumed with an edit", (t) => {
	t.aside()
		.given(PLAN, PAUSE)
		.when(resume({ edit: EDIT }));
	t.given(program(), PAUSE).when(resume({ edit: EDIT }));
});

transcript("files are restored only at rest, and only a rewind moves the start of an open plan's task", (t) => {
	t.aside().when(restore("rewind"), { type: "endRestore" });
	t.given(PLAN).when(restore("rewind"));
	t.given(PAUSE).either(restore("rewind"), restore("undo"));
});

transcript("a budget is for the open plan, or else the next", (t) => {
	t.either(setBudget(5)).given(PLAN).when(setBudget(5));
});

transcript("a request over the budget pauses a running plan, and so does a loop", (t) => {
	t.given(PLAN).either(REQUEST, LOOP);
	t.facts = { overBudget: "It has spent $5." };
	t.when(REQUEST, REQUEST);
});
