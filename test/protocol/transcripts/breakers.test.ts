import { RESUME, taskPlan } from "../graph/inputs.ts";
import { PAUSE, say } from "./controls.ts";
import { add, begin, closePhase, editPhase, editTask, finish } from "./graph.ts";
import { confirmed } from "./plans.ts";
import { transcript } from "./transcript.ts";
import { ONLY_LOOKS, ONLY_TALKS, stop } from "./turns.ts";

const times = (count, input) => Array(count).fill(input);
const advances = ({ execution }) => execution.context.breakers.advances;

transcript("a model that stops is sent on, until the third time in a row without a tool", (t) => {
	t.given(taskPlan()).when(ONLY_TALKS, ONLY_TALKS).either(ONLY_LOOKS, ONLY_TALKS);
});

transcript("the eighth run without progress pauses, and an edit, a write or new files start the count afresh", (t) => {
	t.given(taskPlan(), stop({ usedTools: true, tree: "old" }), ...times(6, ONLY_LOOKS)).when(ONLY_LOOKS);
	t.either(stop({ usedTools: true, wrote: true }), stop({ usedTools: true, tree: "new" }));
	t.aside().given(begin(1)).when(ONLY_LOOKS);
	t.when(stop({ usedTools: true, tree: "old" }));
});

transcript("a run that answers the user is not counted, and what they said is kept", (t) => {
	t.given(taskPlan(), ONLY_TALKS, ONLY_TALKS).when(say("Why that?"), ONLY_TALKS, ONLY_TALKS);
});

transcript("resuming starts the counts afresh, but old files are still no progress", (t) => {
	t.given(taskPlan(), begin(1), stop({ usedTools: true, tree: "old" }), ONLY_TALKS, PAUSE);
	t.when(RESUME, stop({ usedTools: true, tree: "old" }));
});

transcript("a task's fifth edit is churn, but finishing it counts", (t) => {
	t.given(taskPlan([{}, {}]));
	for (const edit of [1, 2, 3, 4, 5]) t.given(editTask(1, { subject: `Take ${edit}` })).note(`edit ${edit}`, advances);
	t.given(begin(2)).note("another task begins", advances);
	t.given(finish(1)).note("it is finished", advances);
});

transcript("a phase's fifth edit is churn, but closing it counts", (t) => {
	t.given(...confirmed("phase"));
	for (const edit of [1, 2, 3, 4, 5])
		t.given(editPhase(1, { subject: `Take ${edit}` })).note(`edit ${edit}`, advances);
	t.given(finish(1), closePhase(1)).note("its task is done, and it is closed", advances);
});

transcript("adding the same task again is no progress", (t) => {
	const { task } = add(1);
	t.given(taskPlan([{}, {}]), add(1)).note("the same", advances);
	t.given(add(3)).note("another subject", advances);
	t.given({ ...add(1), task: { ...task, description: "Other." } }).note("another description", advances);
});

transcript("finishing again what a replaced plan had finished is no progress", (t) => {
	t.given(taskPlan(), finish(1)).note("the first time", advances);
	t.given(taskPlan([{}, {}]), finish(1)).note("the second time", advances);
	t.given(finish(2)).note("a new task", advances);
});
