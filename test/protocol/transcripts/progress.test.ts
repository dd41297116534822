import { stepProgress, tasksLeft } from "../../../machines/progress.ts";
import { taskPlan } from "../graph/inputs.ts";
import { CANCEL } from "./controls.ts";
import { finish } from "./graph.ts";
import { after } from "./notes.ts";
import { run } from "./plans.ts";
import { BLOCKED, DONE, NO, ok, print, settle, step } from "./programs.ts";
import { transcript } from "./transcript.ts";

const written = (title, executor = "pi") => ({ title, executor, tools: [], skills: [] });
const announced = (title, executor) => ({ ...written(title, executor), heading: `Step ${title}` });
const outlined = (...outline) => run({ program: { outline } });
const finished = (...names) => names.flatMap((name) => [step(name), DONE]);

function progress(state) {
	const steps = stepProgress(state).map(({ title, status, task, result }) =>
		[title, status, task && `#${task.id}`, result && (result.value ?? result.reason)].filter(Boolean).join(" "),
	);
	return `${steps.join(", ")}; ${tasksLeft(state)} left`;
}

transcript("announced steps show before they are reached, and those outside pi too", (t) => {
	t.given(outlined(announced("A"), announced("B", "dml"), announced("C"))).note("at the start", progress);
	t.given(print("Step A")).note("announced", progress);
	after(t, "cancelled there", [CANCEL], progress);
	t.given(step("first way"), BLOCKED).note("blocked", progress);
	t.given(step("second way")).note("its alternative", progress);
	t.given(DONE, print("Step B"), settle("task", ok({ calls: [] })), settle("exec")).note("a tool call", progress);
	after(t, "failed", [settle("task", NO)], progress);
	after(t, "a pi step within it", [step("inner")], progress);
	t.given(settle("task", ok("Found.")), print("Step C")).note("the last announced", progress);
	t.given(step("last"), DONE).note("at the end", progress);
});

transcript("each announced step shows its own task or result", (t) => {
	t.given(
		outlined(announced("A", "dml"), ...["B", "C", "D", "E"].map((title) => announced(title)), announced("F", "dml")),
	);
	t.given(print("Step A"), settle("task", ok("First.")), print("Step B")).note("no task yet", progress);
	t.given(...finished("B"), ...["C", "D", "E"].flatMap((name) => [print(`Step ${name}`), ...finished(name)]));
	t.given(print("Step F"), settle("task", ok("Last."))).note("at the end", progress);
});

transcript("a blank line of output is not taken for the announcement of a step after the last", (t) => {
	t.given(outlined(announced("A")), print("", "Step A"), ...finished("A")).note("at the end", progress);
});

transcript("without announcements the tasks show, and a program past its written steps is taken for a loop", (t) => {
	after(t, "a Task Plan", [taskPlan([{}, {}, {}]), finish(1)], progress);
	after(t, "no outline", [run(), ...finished("A", "B")], progress);
	t.given(outlined(announced("A"), written("B"), written("C")), ...finished("A")).note("one of three", progress);
	t.given(...finished("B", "C")).note("three of three", progress);
	t.given(...finished("D", "E")).note("five of three", progress);
});
