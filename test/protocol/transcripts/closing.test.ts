import { finishTask, requestAudit, verdict } from "../graph/inputs.ts";
import {
	accept,
	CANCEL,
	CLOSE,
	CLOSE_PHASE,
	DONE,
	delivering,
	end,
	found,
	foundAtLast,
	job,
	jobs,
	OTHER_FILES,
	PAUSE,
	phasePlan,
	program,
	RETRY,
	skip,
	step,
} from "./rounds.ts";
import { transcript } from "./transcript.ts";

const PASSES = found({ unit: "pass" });
const passed = (subject, command) => [step(job(subject, command)), DONE, found({ [command]: "pass" })];
const statuses = ({ execution }) => execution.context.plan.tasks.map(({ status }) => status);
const accepted = ({ execution }) => execution.context.plan.tasks.filter((task) => task.isAccepted).map(({ id }) => id);

transcript("a plan closes on the files as they stand after its checks", (t) => {
	t.given(jobs(job("A", "unit")), finishTask({ id: 1 }), PASSES, CLOSE);
	t.when(found({}, { files: OTHER_FILES }));
});

transcript(
	"an audit starts once its checks pass, and checks that change the approved files keep the plan open",
	(t) => {
		t.given(...phasePlan([job("A", "unit")]), finishTask({ id: 1 }), PASSES, CLOSE_PHASE, requestAudit());
		t.when(found({}));
		t.given((session) => verdict(session, "approved", "f1"), CLOSE);
		t.when(found({}, { files: OTHER_FILES }));
	},
);

transcript("accepting a failed closing marks only the tasks at fault", (t) => {
	const tasks = [job("A", "lint", "unit"), job("B", "lint"), delivering("a.md"), delivering("b.md")];
	tasks[2].deliverables.push(...tasks[3].deliverables);
	t.given(jobs(...tasks));
	for (const [at, task] of tasks.entries()) t.given(finishTask({ ...task, id: at + 1 }), found({}));
	t.given(CLOSE, foundAtLast({ lint: "pass", unit: "fail" }, { missing: ["a.md"] }));
	t.aside().given(accept(OTHER_FILES)).note("accepted", accepted);
	t.when(accept());
});

transcript("a program ends once its checks pass again, and no turn is there to end meanwhile", (t) => {
	t.given(program(), ...passed("A", "unit"), end("answered"));
	t.either(PASSES, PAUSE, CANCEL);
});

transcript("a program's failed closing pauses at once, and retry hands back the last step at fault", (t) => {
	t.given(program(), ...passed("A", "unit"), ...passed("B", "unit"), ...passed("C", "unit"), ...passed("D", "lint"));
	t.given(end("answered")).when(found({ unit: "fail", lint: "pass" }));
	t.either(accept()).when(RETRY);
	t.given(PAUSE).either(RETRY);
});

transcript("a step that was handed back can be skipped, since the program has its outputs", (t) => {
	const outputs = [{ name: "count", type: "integer" }];
	t.given(program(), step(job("A", "unit"), { outputs }), { ...DONE, outputs: { count: 1 } }, PASSES);
	t.given(end("answered"), found({ unit: "fail" }), RETRY, PAUSE, skip(1)).note("statuses", statuses);
});

transcript("retry hands nothing back when the closing checks were only interrupted", (t) => {
	t.given(program(), ...passed("A", "unit"), end("answered"), PAUSE).when(RETRY);
});

transcript("in a plan that the model leads, retry leaves the repair to the model", (t) => {
	t.given(jobs(job("A", "unit")), finishTask({ id: 1 }), PASSES, CLOSE, foundAtLast({ unit: "fail" })).when(RETRY);
});

transcript("a failure at closing is not held against the audit that follows", (t) => {
	t.given(...phasePlan([job("A", "unit")]), finishTask({ id: 1 }), PASSES, CLOSE_PHASE, requestAudit(), PASSES);
	t.given((session) => verdict(session, "approved", "f1"), CLOSE, found({ unit: "fail" })).when(requestAudit());
});
