import { commandsOf } from "../../../machines/checks.ts";
import type { Task } from "../../../machines/plan.ts";
import type { StepProgress } from "../../../machines/progress.ts";
import type { State } from "../../../machines/state.ts";
import { lines } from "../../text.ts";
import { byGrade, countGrades, GRADES, type Grade, gradeOf } from "../grades.ts";
import { blocks, bullets, type Pen, section } from "../markdown.ts";
import { outlineOf, type PhaseItem } from "../plan-text.ts";

/** Past this, only the tasks that need a look are written out. */
const MAX_DETAILED = 60;
const MAX_DETAILS = 12;
const MAX_RANGES = 30;
const MAX_PHASES = 50;
const SUBJECT_LENGTH = 150;
const ROUTINE: readonly Grade[] = ["verified", "passed", "claimed", "pending"];

export interface Row extends StepProgress {
	/** The task's number, or the step's if there is no task. */
	readonly id: number;
	readonly grade: Grade;
}

/** Every task, the alternatives that a program gave up included, among the steps that have none. */
export function rowsOf(state: State): Row[] {
	const { plan } = state.execution.context;
	const row = (id: number, step: StepProgress): Row => ({ ...step, id, grade: gradeOf(plan, step) });
	const ofTask = (task: Task): Row => row(task.id, { title: task.subject, status: task.status, task });
	const rows: Row[] = [];
	let listed = 0;
	for (const step of outlineOf(state).steps) {
		const { task } = step;
		if (task) rows.push(...plan.tasks.slice(listed, task.id - 1).map(ofTask));
		rows.push(row(task?.id ?? step.id, step));
		listed = task?.id ?? listed;
	}
	return rows.concat(plan.tasks.slice(listed).map(ofTask));
}

export function tasksSection(state: State, rows: readonly Row[], pen: Pen): string {
	const { phases } = outlineOf(state);
	const legend = byGrade(rows).flatMap(([grade]) => {
		const { means } = GRADES[grade];
		return means ? [`- ${badge(grade)}: ${means}`] : [];
	});
	const body = rows.length > MAX_DETAILED ? summarize(rows, phases, pen) : listAll(rows, phases, pen);
	return section("Tasks", body, legend.length > 0 && blocks("Legend:", lines(...legend)));
}

function listAll(rows: readonly Row[], phases: readonly PhaseItem[], pen: Pen): string {
	const list = (some: readonly Row[]): string => bullets(some, MAX_DETAILED, (row) => describeRow(row, pen));
	if (phases.length === 0) return list(rows);
	return blocks(...phases.map((phase) => blocks(`### ${phaseName(phase, pen)}`, list(rowsIn(rows, phase)))));
}

function summarize(rows: readonly Row[], phases: readonly PhaseItem[], pen: Pen): string {
	// The least trusted come first, in case there are too many of these too.
	const notable = byGrade(rows)
		.filter(([grade]) => !ROUTINE.includes(grade))
		.reverse()
		.flatMap(([, some]) => some);
	return blocks(
		"There are too many to write out. By number:",
		lines(...byGrade(rows).map(([grade, some]) => `- ${badge(grade)} (${some.length}): ${ranges(some)}`)),
		phases.length > 0 && "By phase:",
		bullets(phases, MAX_PHASES, (phase) => `${phaseName(phase, pen)} · ${countGrades(rowsIn(rows, phase))}`),
		notable.length > 0 && "These need a look:",
		bullets(notable, MAX_DETAILED / 2, (row) => describeRow(row, pen)),
	);
}

function describeRow({ id, title, grade, task, result }: Row, pen: Pen): string {
	const { summary, deliverableEvidence = [], outputs = {} } = task ?? {};
	const commands = commandsOf(task ? [task] : []);
	const said = result && (result.ok ? undefined : result.reason);
	const label = task?.status === "done" ? "Evidence" : "Last report";
	const details = [
		...(summary && grade !== "skipped" ? [`${label}: ${pen.text(summary)}`] : []),
		...(said ? [`Reason: ${pen.text(said)}`] : []),
		...commands.map((command) => `Check: ${pen.code(command)}`),
		...deliverableEvidence.map(({ target, evidence }) => `Deliverable ${pen.code(target)}: ${pen.text(evidence)}`),
		...Object.entries(outputs).map(([name, value]) => `Output ${pen.code(name)}: ${pen.code(JSON.stringify(value))}`),
	];
	const head = `${badge(grade)} · ${task ? "Task" : "Step"} ${id}: ${pen.text(title, SUBJECT_LENGTH)}`;
	return lines(head, details.length > 0 && bullets(details, MAX_DETAILS, (detail) => detail));
}

function badge(grade: Grade): string {
	return `${GRADES[grade].mark} **${GRADES[grade].words}**`;
}

function phaseName({ id, status, phase }: PhaseItem, pen: Pen): string {
	return `Phase ${id} (${status.replace("_", " ")}): ${pen.text(phase.subject, SUBJECT_LENGTH)}`;
}

function rowsIn(rows: readonly Row[], phase: PhaseItem): Row[] {
	return rows.filter(({ task }) => task?.phase === phase.id);
}

/** Such as `1–40, 42`. */
function ranges(rows: readonly Row[]): string {
	const runs: { from: number; to: number }[] = [];
	for (const { id } of rows) {
		const last = runs.at(-1);
		if (last?.to === id - 1) last.to = id;
		else runs.push({ from: id, to: id });
	}
	const shown = runs.slice(0, MAX_RANGES).map(({ from, to }) => (from === to ? `${from}` : `${from}–${to}`));
	return [...shown, ...(runs.length > MAX_RANGES ? ["…"] : [])].join(", ");
}
