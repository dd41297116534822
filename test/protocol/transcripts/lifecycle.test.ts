import { finishTask, RESUME, requestAudit, verdict } from "../graph/inputs.ts";
import { DC_PLAN } from "../handoff/inputs.ts";
import { failure, TOOLS } from "../inputs.ts";
import {
	become,
	CANCEL,
	CLOSE_PHASE,
	ESCAPE,
	end,
	found,
	job,
	jobs,
	late,
	OK,
	PAUSE,
	pause,
	phasePlan,
	program,
	resume,
	settle,
	step,
} from "./rounds.ts";
import { transcript } from "./transcript.ts";

const PLAN = jobs(job("A"));
const fails = (kind) => late({ type: "failModelCall", failure: failure(kind) });
const TRY_AGAIN = late({ type: "retryProvider" });
const mark = (tree) => late({ type: "markWorkspace", tree });
const see = (tree, isAfterWork) => late({ type: "seeWorkspace", tree, isAfterWork });
const say = (text) => ({ type: "hearUser", text, tools: TOOLS, cheapToRedeclare: true });

function begin(needs) {
	return (session) => {
		const index = session.state.execution.context.program.effects.length;
		return late({ type: "beginEffect", intent: { index, label: needs, needs }, consented: true })(session);
	};
}

transcript("each kind of plan starts in its own way", (t) => {
	const inputs = phasePlan([job("A")]);
	t.either(program(), PLAN);
	t.given(...inputs.slice(0, -1)).when(inputs.at(-1));
});

transcript("a Task Plan that gives way names its unfinished tasks, and the failing checks that are dropped", (t) => {
	t.given(jobs(job("A", "lint"), job("B", "unit", "types"), job("C", "e2e")), finishTask({ id: 1 }));
	t.given(found({ lint: "pass" }), finishTask({ id: 2 }), found({ unit: "fail", types: "fail" }));
	t.either(jobs(job("D", "types")), DC_PLAN);
});

transcript("a new Task Plan remembers which of its tasks were done or edited before", (t) => {
	const history = ({ execution }) => execution.context.plan.tasks.map(({ edits, isRepeat }) => ({ edits, isRepeat }));
	const tasks = [job("A"), job("B"), job("C")];
	t.given(jobs(...tasks), finishTask({ id: 1 }), become(2, "in_progress"));
	t.given(jobs(...tasks, { ...job("A"), description: "Another." })).note("once", history);
	t.given(pause("no_progress"), jobs(...tasks)).note("twice", history);
});

transcript("no other kind of plan gives way", (t) => {
	const replaced = { type: "plan.replaced", attempt: "a", objective: "New", description: "", tasks: [] };
	t.given(program()).stored(replaced, { type: "plan.superseded" });
});

transcript("an outage is waited out, and bad credentials pause", (t) => {
	t.aside().given(program(), fails("busy")).when(TRY_AGAIN);
	t.given(PLAN).either(fails("credentials")).when(fails("busy"));
	t.either(TRY_AGAIN, become(1, "in_progress"), CANCEL, say("Hurry."));
	t.stored({ type: "plan.resumed", attempt: "a", grants: [] });
});

transcript("the model takes up a silent plan without a prompt", (t) => {
	t.given(PLAN, ESCAPE).when(become(1, "in_progress"));
});

transcript("a result from before a pause is dropped", (t) => {
	const STALE = { type: "markWorkspace", tree: "t1", attempt: "id1" };
	t.given(PLAN).either(STALE);
	t.given(PAUSE).when(STALE).given(RESUME).when(STALE);
});

transcript("an auditor's result counts only for the revision that it saw", (t) => {
	t.given(...phasePlan([job("A")]), finishTask({ id: 1 }), CLOSE_PHASE, requestAudit());
	t.either(
		(session) => ({ ...verdict(session, "approved", "f1"), revision: 0 }),
		(session) => verdict(session, "approved", "f1"),
		(session) => verdict(session, "failed"),
	);
});

transcript("the first checkpoint stays the plan's start, and none is recorded twice", (t) => {
	t.given(PLAN).when(mark("t1"), mark("t1"), mark("t2"), late({ type: "endRun", run: { usedTools: false } }));
});

transcript("a program remembers when others last changed its files", (t) => {
	t.given(program()).when(see("t1", false));
	t.given(settle("checkpoint", OK)).when(see("t2", false));
	t.given(settle("clock", OK)).when(see("t3", true));
});

transcript("consent to a write holds for the run, and consent to a command does not", (t) => {
	t.given(program(), PAUSE, resume({ redo: true })).either(begin("allow-writes"), begin("allow-bash"));
});

transcript("a crash fails the step in progress", (t) => {
	t.given(program(), step(job("A")), PAUSE, RESUME).when(end("crashed"));
});
