import { MAX_REJECTIONS } from "../../machines/breakers.ts";
import { describeFaults } from "../../machines/checks.ts";
import { currentPhase } from "../../machines/plan.ts";
import { rejectionsInARow } from "../../machines/plan-edits.ts";
import type { State } from "../../machines/state.ts";
import { heading, itemLine, type Line, type Size, windowStart, wrap } from "./paint.ts";
import {
	brief,
	describeMove,
	describeObjection,
	describeVerdict,
	type Item,
	type Outline,
	outlineOf,
	type PhaseItem,
	scopeName,
} from "./plan-text.ts";
import type { Scene } from "./scene.ts";
import { describeOutage, planName } from "./standing.ts";

const COLLAPSED_ROWS = 10;
const COLLAPSED_LIST_ROWS = 6;
const HINT_ROWS = 4;
const REJECTION_ROWS = 2;
/** A phase and its current task. */
const MIN_LIST_ROWS = 2;

export interface WidgetRoom extends Size {
	/** Only an expanded widget, and that of a completed plan, may take all of `rows`. */
	readonly isExpanded: boolean;
}

export function widgetLines(scene: Scene, { columns, rows, isExpanded }: WidgetRoom): Line[] {
	const { state } = scene;
	const isPlanning = state.planning.hasTag("open");
	const isComplete = !isPlanning && state.execution.matches({ closed: "done" });
	const showsAll = isExpanded || isComplete;
	const outline = isPlanning ? undefined : outlineOf(state);
	const name = isPlanning ? planName(state) : brief(state.execution.context.plan.objective);
	const top = [
		...heading(scene, name, outline, columns),
		...(scene.models ? [{ text: scene.models, tone: "dim" as const }] : []),
	];
	const notes = isComplete ? [] : isPlanning ? reviewNotes(scene) : workNotes(scene, columns, isExpanded);
	const spare = (showsAll ? Math.max(rows, COLLAPSED_ROWS) : COLLAPSED_ROWS) - top.length - notes.length;
	const hint = isComplete ? undefined : (outageNote(state) ?? scene.hint);
	const hintRows = Math.min(HINT_ROWS, spare - MIN_LIST_ROWS);
	const bottom = hint ? wrap({ text: hint, tone: "muted" }, { columns, rows: hintRows }) : [];
	const listRows = Math.min(spare - bottom.length, showsAll ? Infinity : COLLAPSED_LIST_ROWS);
	return [...top, ...(outline ? list(scene, outline, showsAll, listRows) : []), ...notes, ...bottom];
}

function list(scene: Scene, { items, phases, current }: Outline, showsAll: boolean, rows: number): Line[] {
	const { execution } = scene.state;
	const entries = items.flatMap((item): (Item | Line)[] => {
		if (item.kind === "phase") return showsAll ? [item, ...phaseAudit(scene, item)] : [item];
		return showsAll || phases.length === 0 || item === current ? [item] : [];
	});
	if (!execution.hasTag("open") && entries.length > rows && phases.length < rows) return abridged(items, phases, rows);
	const phase = execution.hasTag("open") ? phases.find(({ status }) => status !== "done") : undefined;
	const anchor = current ?? phase;
	// With every task done, what is left to do is at the end.
	const isAtEnd = execution.hasTag("open") && items[0]?.status !== "pending";
	const focus = anchor ? entries.indexOf(anchor) : isAtEnd ? entries.length : 0;
	const countsRest = entries.length > rows && rows > MIN_LIST_ROWS + 1;
	const room = countsRest ? rows - 1 : rows;
	const start = windowStart(entries.length, room === MIN_LIST_ROWS && phase && current ? focus - 1 : focus, room);
	const shown = entries.slice(start, start + room);
	// A task is never shown without its phase, however far up that is.
	if (phase && entries.indexOf(phase) < start) shown[0] = phase;
	const lines = shown.map((entry) => ("kind" in entry ? itemLine(entry) : entry));
	const below = entries.length - start - room;
	const rest = [start > 0 && `${start} above`, below > 0 && `${below} below`].filter(Boolean).join(", ");
	return countsRest ? [...lines, { text: `… ${rest}`, tone: "dim" }] : lines;
}

/** A completed plan that is too long keeps every phase, and shares the other rows among their tasks. */
function abridged(items: readonly Item[], phases: readonly PhaseItem[], rows: number): Line[] {
	const share = Math.floor((rows - 1) / Math.max(1, phases.length)) - 1;
	const cut =
		phases.length > 0 ? phases.flatMap((phase) => [phase, ...phase.steps.slice(0, share)]) : items.slice(0, rows - 1);
	const kept = items.length > rows ? cut : items;
	const hidden = items.length - kept.length;
	return [...kept.map(itemLine), ...(hidden > 0 ? [{ text: `… and ${hidden} more`, tone: "dim" as const }] : [])];
}

function phaseAudit(scene: Scene, { phase }: PhaseItem): Line[] {
	const { execution } = scene.state;
	const isRunning = execution.matches({ active: "auditing" }) && phase === currentPhase(execution.context.plan);
	if (isRunning) return [{ text: `  ${atWork("Auditing", scene)}`, tone: "accent" }];
	// A rejection that stands has a line of its own, which cannot scroll away.
	return phase.audit?.result === "approved" ? [{ text: `  Audit: ${describeVerdict(phase)}`, tone: "dim" }] : [];
}

function workNotes(scene: Scene, columns: number, isExpanded: boolean): Line[] {
	const { execution } = scene.state;
	const { plan } = execution.context;
	const rejections = rejectionsInARow(execution.context);
	const phase = currentPhase(plan);
	const scope = phase ?? plan;
	const notes: Line[] = [];
	if (scene.activity && execution.matches({ active: "evaluating" }))
		notes.push({ text: brief(scene.activity), tone: "dim" });
	notes.push(...checkNotes(scene));
	if (scope.audit?.result === "rejected") {
		// Resuming starts the count again.
		const count = rejections > 0 ? ` (${rejections} of ${MAX_REJECTIONS})` : "";
		const text = `✗ Rejected${count} on ${describeObjection(scope)}`;
		notes.push(...wrap({ text, tone: "error" }, { columns, rows: REJECTION_ROWS }));
	}
	if (scope.audit?.result === "audit_error")
		notes.push({ text: `! Audit: ${describeVerdict(scope)}`, tone: "warning" });
	if (execution.matches({ active: "auditing" })) {
		if (!isExpanded || !phase) notes.push({ text: atWork(`Auditing ${scopeName(phase)}`, scene), tone: "accent" });
	} else if (phase?.status === "blocked") {
		notes.push({ text: `Next: ${describeMove(scene.state)}`, tone: "warning" });
	}
	return notes;
}

function checkNotes({ state: { execution }, activity = "" }: Scene): Line[] {
	const { failedRound } = execution.context;
	if (!execution.matches({ active: "checking" })) {
		return failedRound ? [{ text: `✗ ${brief(describeFaults(failedRound))}`, tone: "error" }] : [];
	}
	const [command = "", ...output] = activity.trimEnd().split(/[\r\n]+/);
	const live = output.slice(-1).map((text): Line => ({ text: `  ${brief(text)}`, tone: "dim" }));
	return [{ text: `Checking: ${brief(command) || "…"}`, tone: "accent" }, ...live];
}

function reviewNotes(scene: Scene): Line[] {
	return scene.state.planning.matches("reviewing")
		? [{ text: atWork("Reviewing the proposal", scene), tone: "accent" }]
		: [];
}

function atWork(what: string, { activity }: Scene): string {
	return activity ? `${what}: ${brief(activity)}` : `${what}…`;
}

function outageNote({ planning, execution }: State): string | undefined {
	const outage = planning.matches("waiting")
		? planning.context.outage
		: execution.matches({ active: "waiting" }) && execution.context.outage;
	return outage ? describeOutage({ ...outage, message: brief(outage.message) }) : undefined;
}
