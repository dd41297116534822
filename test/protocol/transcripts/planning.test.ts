import { proposedChecks, whyBusy } from "../../../machines/decide-planning.ts";
import { lifecycle } from "../../../machines/status.ts";
import { confirm, failReview, propose, RESUME, review, startGoal, taskPlan } from "../graph/inputs.ts";
import { DC_PLAN } from "../handoff/inputs.ts";
import { DRAFT, launch } from "../inputs.ts";
import { CANCEL, ESCAPE, resume, say } from "./controls.ts";
import { RUN_BY_MODEL, reviewed, run, SAVE, SUBMIT } from "./plans.ts";
import { transcript } from "./transcript.ts";
import { failTurn, QUESTION, RETRY_PLANNING, TEXT } from "./turns.ts";

const revise = (more) => ({ type: "reviseDraft", feedback: "Shorter.", ...more });
const ROUND_LOST = [propose("phase"), reviewed("revise")];

transcript("a plan is drafted, edited, revised and saved", (t) => {
	t.when(DC_PLAN, SUBMIT, { ...SUBMIT, draft: { ...DRAFT, title: "Edited" } }, revise(), SUBMIT, SAVE);
});

transcript("a plan that runs straight after its planning keeps the id, and any other gets its own", (t) => {
	t.given(DC_PLAN, SUBMIT).either({ ...SAVE, run: launch([]) });
	for (const path of [SAVE.path, "plans/other.dml"]) {
		t.aside()
			.given(SAVE, run({ path }))
			.note(path, ({ execution }) => execution.context.plan.id);
	}
});

transcript(
	"a message typed while the draft was written revises it and takes back --yes, and a later one is chat",
	(t) => {
		const queued = say("Add docs.", { joinsPlanner: true });
		t.given(DC_PLAN, ESCAPE, resume({ grants: ["yes", "allow-bash"] }));
		t.either(queued).given(SUBMIT).either(say("Add docs."), queued);
	},
);

transcript("a planner that just stops is reminded twice, and then the planning fails", (t) => {
	t.given(DC_PLAN).when(TEXT, TEXT, TEXT);
});

transcript("a revision that the planner gives up on leaves the earlier draft to approve", (t) => {
	t.aside().given(DC_PLAN, TEXT, SUBMIT, revise(), TEXT, TEXT).when(TEXT);
	t.given(startGoal(), propose("phase"), reviewed("approve"), revise(), TEXT, TEXT).when(TEXT);
});

transcript("a question waits for the user, and uses no reminder", (t) => {
	t.given(DC_PLAN).when(QUESTION).either(say("Yes."), RESUME, ESCAPE, CANCEL);
});

transcript("planning can be paused, resumed and cancelled", (t) => {
	t.given(DC_PLAN).either(CANCEL).when(ESCAPE).either(CANCEL);
	t.when(resume({ grants: ["yes"] }));
	t.given(SUBMIT)
		.reopen()
		.either(resume({ grants: ["allow-bash"] }), CANCEL);
});

transcript("planning waits out a busy provider, and pauses on bad credentials", (t) => {
	t.given(DC_PLAN).either(failTurn("credentials")).when(failTurn("busy")).either(CANCEL, RETRY_PLANNING);
	t.reopen().when(RESUME);
});

transcript("a reviewer that cannot be reached loses no proposal, and the fifth try in a row pauses", (t) => {
	t.given(startGoal(), propose("phase"));
	const busy = failReview(t.session, "busy");
	t.either(failReview(t.session, "credentials"), { ...busy, planning: "earlier" }).when(busy);
	const again = [RETRY_PLANNING, propose("phase")];
	t.given(...again, busy, ...again, busy, ...again)
		.when(busy)
		.given(...again)
		.when(busy);
});

transcript("a goal is proposed, reviewed and confirmed", (t) => {
	t.either(startGoal(true))
		.given(startGoal())
		.either(confirm(), propose("goal", [[]]));
	t.when(propose("goal")).either(CANCEL, { ...review(t.session, "approve"), planning: "earlier" });
	t.when(reviewed("approve"), confirm("tree"));
});

transcript("each kind of planning takes only its own kind of draft", (t) => {
	const drafted = { type: "planning.drafted", draft: DRAFT };
	t.either(SUBMIT, propose("goal"));
	const program = t.aside().given(DC_PLAN).either(propose("goal"));
	program.stored({ type: "planning.proposed", proposal: propose("goal").proposal });
	program.given(SUBMIT).stored({ type: "planning.confirmed" });
	t.given(startGoal()).either(SUBMIT).stored(drafted);
	t.given(propose("goal"), reviewed("approve")).either(SAVE).stored(drafted);
	t.aside().given(CANCEL).either(propose("goal"));
});

transcript("the user can ask for the other type of goal", (t) => {
	t.given(startGoal(), ...ROUND_LOST, propose("phase"), reviewed("approve"));
	t.when(revise({ kind: "goal" }), propose("phase")).given(propose("goal"));
});

transcript("the fifth proposal that fails its review pauses, and a resume starts the count afresh", (t) => {
	t.given(startGoal(), ...ROUND_LOST, ...ROUND_LOST, ...ROUND_LOST, propose("phase")).when(reviewed("revise"));
	t.given(propose("phase")).either(reviewed("error")).when(reviewed("revise"), RESUME);
});

transcript("the review moves criteria to the user's list, but never the last of them", (t) => {
	const criteriaOf = ({ planning }) => {
		const { contract, phases } = planning.context.proposal;
		const left = [contract, phases[0]].map((scope) => scope.acceptanceCriteria.map(({ criterion }) => criterion));
		return [...left, contract.userReviewItems];
	};
	t.given(startGoal(), propose("goal"));
	for (const items of [["It looks right."], ["It works.", "It looks right."]]) {
		t.aside().given(reviewed("approve", items)).note("goal, phase, for the user", criteriaOf);
	}
});

transcript("confirming approves only checks that were shown, and freezes the protected files", (t) => {
	const { proposal } = propose("goal");
	const criteria = (check) => ({ acceptanceCriteria: [{ criterion: "It works.", evidence: "Run it.", check }] });
	const checked = {
		...proposal,
		contract: { ...proposal.contract, ...criteria("goal"), protect: ["test/**"] },
		phases: [{ ...proposal.phases[0], ...criteria("phase") }],
		tasks: [{ ...proposal.tasks[0], checks: [{ command: "task" }] }],
	};
	t.given(startGoal(), { type: "proposeGoal", proposal: checked }, reviewed("approve"));
	t.note("proposed", () => proposedChecks(checked));
	for (const checksShown of [true, false]) {
		const terms = ({ execution: { context } }) => [context.plan.approvedChecks, context.plan.protect];
		t.aside()
			.given({ ...confirm(), checksShown })
			.note(`shown ${checksShown}`, terms);
	}
});

transcript("one plan runs at a time, and only a Task Plan gives way to the user's", (t) => {
	t.aside().given(RUN_BY_MODEL).note("busy", whyBusy);
	t.aside().given(DC_PLAN).either(DC_PLAN).given(ESCAPE).either(run());
	t.aside().given(run(), ESCAPE).either(DC_PLAN).given(CANCEL, DC_PLAN);
	t.aside().given(taskPlan(), CANCEL).note("busy", whyBusy).given(DC_PLAN);
	t.given(taskPlan()).either(RUN_BY_MODEL, DC_PLAN);
});

transcript("paused planning and a paused plan both stand as paused", (t) => {
	for (const start of [DC_PLAN, run()]) t.aside().given(start, ESCAPE).note(start.type, lifecycle);
});
