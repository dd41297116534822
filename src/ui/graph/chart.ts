import { headline } from "../../text.ts";
import { countGrades, GRADES } from "../grades.ts";
import type { Arrow, Box, Chart } from "./mermaid.ts";
import type { GraphStep, PlanGraph } from "./plan.ts";

/** pi's renderer has room for about 90 characters in a box, and a step's grade must be among them. */
const TITLE_LENGTH = 48;
const FOLD_WINDOW = 7;

function stepLabel({ id, title, grade }: GraphStep): string {
	const name = `${id}. ${headline(title, TITLE_LENGTH)}`;
	if (!grade) return name;
	const { mark, words } = GRADES[grade];
	return grade === "pending" ? `${mark} ${name}` : `${mark} ${name} (${words})`;
}

/** Every step. Phases follow one another, so an arrow between two of them stands for all dependencies across them. */
export function chartOf(graph: PlanGraph, showsChecks: boolean): Chart {
	const { steps, phases } = graph;
	const boxes: Box[] = [];
	const arrows: Arrow[] = [];
	const add = (box: Box, after: readonly string[], checks: readonly string[] = []): void => {
		boxes.push(box);
		arrows.push(...after.map((from): Arrow => ({ from, to: box.id, kind: "next" })));
		for (const [at, label] of (showsChecks ? checks : []).entries()) {
			const id = `${box.id}c${at + 1}`;
			boxes.push({ id, kind: "check", label, group: box.group });
			arrows.push({ from: box.id, to: id, kind: "check" });
		}
	};
	const addSteps = (own: readonly GraphStep[], group: string | undefined): string[] => {
		const byId = new Map(own.map((step) => [step.id, step]));
		for (const step of own) {
			const after = step.after.flatMap((id) => waysOf(byId.get(id)));
			add({ id: `t${step.id}`, kind: "task", label: stepLabel(step), group }, after, step.checks);
			const ways = waysOf(step);
			for (const [at, id] of ways.slice(1).entries()) {
				boxes.push({ id, kind: "task", label: `Alternative ${at + 1}`, group });
				arrows.push({ from: ways[at] ?? "", to: id, kind: "fallback" });
			}
		}
		const awaited = new Set(own.flatMap(({ after }) => after));
		return own.filter(({ id }) => !awaited.has(id)).flatMap(waysOf);
	};

	const byPhase = Map.groupBy(steps, ({ phase }) => phase);
	let ends = addSteps(byPhase.get(undefined) ?? [], undefined);
	for (const { id, audit } of phases) {
		const group = `p${id}`;
		const last = addSteps(byPhase.get(id) ?? [], group);
		if (audit) add({ id: `${group}audit`, kind: "audit", label: audit.label, group }, last, audit.checks);
		arrows.push(...ends.map((from): Arrow => ({ from, to: group, kind: "next" })));
		ends = [group];
	}
	if (graph.audit) add({ id: "audit", kind: "audit", label: graph.audit.label }, ends, graph.audit.checks);
	return { groups: phases.map(({ id, label }) => ({ id: `p${id}`, label })), boxes, arrows };
}

/** A few phases, or else steps, around the one in hand. The others become one box before them and one after. */
export function foldedChartOf({ steps, phases, audit, current }: PlanGraph): Chart {
	const isByPhase = phases.length > 0;
	const items = isByPhase
		? phases.map(({ id, label }) => ({ id, label, after: id > 1 ? [id - 1] : [] }))
		: steps.map((step) => ({ id: step.id, label: stepLabel(step), after: step.after }));
	const itemOf = (step: GraphStep | undefined): number => (isByPhase ? step?.phase : step?.id) ?? 1;
	const focus = itemOf(steps[(current ?? 1) - 1]);
	const first = Math.max(1, Math.min(focus - 2, items.length - FOLD_WINDOW + 1));
	const boxOf = (id: number): string => (id < first ? "earlier" : id < first + FOLD_WINDOW ? `n${id}` : "later");

	const boxes = [...Map.groupBy(items, ({ id }) => boxOf(id))].map(([id, held]): Box => {
		const grades = steps.flatMap(({ grade }, at) => (grade && boxOf(itemOf(steps[at])) === id ? [{ grade }] : []));
		const range = `${isByPhase ? "Phases" : "Steps"} ${held[0]?.id}–${held.at(-1)?.id}`;
		const label =
			held.length === 1 ? (held[0]?.label ?? "") : [range, countGrades(grades)].filter(Boolean).join(": ");
		return { id, kind: "task", label };
	});
	const arrows = items
		.flatMap(({ id, after }) => after.map((from): Arrow => ({ from: boxOf(from), to: boxOf(id), kind: "next" })))
		.filter(({ from, to }) => from !== to);
	if (audit) {
		boxes.push({ id: "audit", kind: "audit", label: audit.label });
		arrows.push({ from: boxOf(items.length), to: "audit", kind: "next" });
	}
	return { groups: [], boxes, arrows };
}

/** The boxes of a step and of its alternatives. */
function waysOf(step: GraphStep | undefined): string[] {
	return step ? Array.from({ length: step.alternatives + 1 }, (_, at) => `t${step.id}${at > 0 ? `a${at}` : ""}`) : [];
}
