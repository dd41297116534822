import { taskPlan } from "../graph/inputs.ts";
import { arm, CHEAP, DC_PLAN, EDIT, SELECTIONS, STRONG, turn } from "../handoff/inputs.ts";
import { transcript } from "./transcript.ts";
import { BEGIN_RUN } from "./turns.ts";

const OTHER = SELECTIONS[3];
const LIST = turn({ listedTodos: true });
const TALK = turn({ usedTools: false });
const choose = (selection) => ({ type: "chooseModel", selection });
const retarget = (target) => ({ type: "retarget", target });
const DISARM = { type: "disarm", why: "The target has no credentials." };

transcript("prewalk nudges, waits for a list, and hands over at the first edit", (t) => {
	t.when(arm(), BEGIN_RUN, BEGIN_RUN, EDIT, LIST, LIST, EDIT, EDIT, BEGIN_RUN);
});

transcript("nothing happens while it is off", (t) => {
	t.either(BEGIN_RUN, EDIT, DISARM, retarget(OTHER), choose(OTHER), arm({ target: STRONG }));
});

transcript("a list and an edit in one turn hand over, and so does an edit with no tool to list with", (t) => {
	t.given(arm()).either(turn({ listedTodos: true, edited: true }), turn({ edited: true, canList: false }));
	t.either(turn({ canList: false }));
});

transcript("armed at start-up, the nudge comes after a first turn that used a tool and made no list", (t) => {
	t.given(arm({ by: "flag" })).either(BEGIN_RUN, TALK, LIST, turn());
	t.given(LIST).when(turn());
});

transcript("a nudged planner that only talks is pushed once, and again only after some work", (t) => {
	t.given(arm(), BEGIN_RUN).when(turn(), TALK, TALK, turn(), TALK);
	t.stored({ type: "handoff.pushed" });
});

transcript("a plan opens the gate, and needs no nudge", (t) => {
	t.aside().given(taskPlan()).when(arm(), BEGIN_RUN, turn(), TALK);
	t.given(arm()).when(taskPlan());
});

transcript("planning starts on the planner with the gate closed, and its edits hand nothing over", (t) => {
	t.aside().given(arm(), BEGIN_RUN, LIST).when(DC_PLAN, EDIT);
	t.given(arm(), LIST, EDIT).when(DC_PLAN);
});

transcript("the user's choice of model wins", (t) => {
	t.given(arm()).either(choose(STRONG), choose(CHEAP), choose(SELECTIONS[2]));
	t.given(choose(OTHER), LIST).when(EDIT).either(choose(CHEAP));
	t.when(choose(STRONG), choose(CHEAP));
});

transcript("a choice made after it was turned off is still recorded, once", (t) => {
	t.given(arm()).when(DISARM, choose(OTHER), choose(STRONG));
});

transcript("the settings change the target only while it is armed and not pinned", (t) => {
	t.aside()
		.given(arm({ isPinned: true }))
		.when(retarget(OTHER));
	t.given(arm()).when(retarget(CHEAP), retarget(OTHER));
	t.given(LIST, EDIT).when(retarget(CHEAP));
});

transcript("a planner with a plan open is not pushed, because the plan keeps it going", (t) => {
	t.given(arm(), BEGIN_RUN, taskPlan()).when(TALK);
});
