import { commandsOf } from "../../../machines/checks.ts";
import type { Criterion } from "../../../machines/contract.ts";
import { needsAudit } from "../../../machines/graph.ts";
import type { Auditable } from "../../../machines/plan.ts";
import type { OutlineStep, Terms } from "../../../machines/schemas.ts";
import type { State } from "../../../machines/state.ts";
import { STATUS_MARKS } from "../format.ts";
import { auditOutcome, checkOutcome, type Grade, gradeOf } from "../grades.ts";
import { outlineOf, tally } from "../plan-text.ts";

/** A task, or a step of a program. A program that has not run has no grades. */
export interface GraphStep {
	readonly id: number;
	readonly title: string;
	readonly grade?: Grade;
	readonly phase?: number | undefined;
	readonly after: readonly number[];
	/** As labels. */
	readonly checks: readonly string[];
	readonly alternatives: number;
}

interface GraphAudit {
	readonly label: string;
	readonly checks: readonly string[];
}

/** What a graph shows, whether of a run or of a saved program. */
export interface PlanGraph {
	readonly title: string;
	readonly steps: readonly GraphStep[];
	readonly phases: readonly { readonly id: number; readonly label: string; readonly audit: GraphAudit | undefined }[];
	readonly audit: GraphAudit | undefined;
	/** The step in hand. */
	readonly current?: number | undefined;
}

export function graphOfOutline(title: string, outline: readonly OutlineStep[], terms: Terms): PlanGraph {
	const steps = outline.map(({ title, checks = [], alternatives = 0 }, at) => ({
		id: at + 1,
		title,
		after: at > 0 ? [at] : [],
		checks: checks.map((command) => `$ ${command}`),
		alternatives,
	}));
	return { title, steps, phases: [], audit: terms.criteria.length > 0 ? { label: "Audit", checks: [] } : undefined };
}

export function graphOfRun(state: State): PlanGraph {
	const { plan, program } = state.execution.context;
	const { steps, phases, current } = outlineOf(state);
	const isProgram = plan.kind === "program";
	// Otherwise the steps are the tasks so far, which need not line up with the source.
	const announced = program.outline.every(({ heading }) => heading !== undefined) ? program.outline : [];
	const checkLabel = (command: string): string => `${checkOutcome(plan, command).mark} $ ${command}`;
	const auditOf = (scope: Auditable, criteria: readonly Criterion[] = []): GraphAudit => ({
		label: `Audit: ${auditOutcome(scope)}`,
		checks: commandsOf([], criteria).map(checkLabel),
	});
	const isAudited = isProgram ? plan.audit !== undefined : needsAudit(plan, undefined);
	return {
		title: plan.objective,
		steps: steps.map((step, at) => ({
			id: step.id,
			title: step.title,
			grade: gradeOf(plan, step),
			phase: step.task?.phase,
			after: isProgram ? (at > 0 ? [at] : []) : (step.task?.blockedBy ?? []),
			checks: (step.task ? commandsOf([step.task]) : (announced[at]?.checks ?? [])).map(checkLabel),
			alternatives: announced[at]?.alternatives ?? 0,
		})),
		phases: phases.map(({ id, status, phase, steps: own }) => ({
			id,
			label: `${STATUS_MARKS[status]} Phase ${id} (${tally(own)}): ${phase.subject}`,
			audit: needsAudit(plan, phase) ? auditOf(phase, phase.acceptanceCriteria) : undefined,
		})),
		audit: isAudited ? auditOf(plan, plan.contract?.acceptanceCriteria) : undefined,
		current: current?.id,
	};
}
