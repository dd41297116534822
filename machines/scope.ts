import type { Event } from "./events.ts";
import type { Execution } from "./execution-context.ts";
import { currentTask } from "./plan.ts";
import type { ToolStamp } from "./schemas.ts";
import { isInStep, type State } from "./state.ts";

export const COMMIT_TOOL = "dc_plan_commit";
export const REPORT_TOOL = "dc_step_report";
export const READ_TOOL = "plan_read";
export const PROPOSAL_TOOLS = ["phase_plan", "goal_plan"];
export const AUDIT_TOOLS = ["phase_check", "goal_check"];
const GRAPH_TOOLS = ["plan_create", READ_TOOL, "plan_update"];
/** Declared in ordinary chat, so that starting a Task Plan does not break the prompt cache. */
const EVERYDAY_TOOLS = ["task_plan", ...GRAPH_TOOLS];

/** Tools that start or steer plans. A step that could call one could escape its own plan. */
const CONTROL_TOOLS = new Set([
	COMMIT_TOOL,
	REPORT_TOOL,
	"dc_run",
	"pi_agent_step",
	...EVERYDAY_TOOLS,
	...PROPOSAL_TOOLS,
	...AUDIT_TOOLS,
]);

const BLOCKED_WHILE_PLANNING = ["edit", "write"];

/** A tool that pi knows, as it would stand with no plan running. */
export interface ToolFact extends ToolStamp {
	/** `indirect`: not declared to the model, but reachable through the active codemode tool. */
	readonly availability: "active" | "indirect" | "inactive";
}

export interface ToolProblem {
	readonly kind: "control" | "missing" | "inactive";
	readonly message: string;
}

export function isControlTool(name: string): boolean {
	return CONTROL_TOOLS.has(name);
}

/** Why a step cannot have this tool. */
export function toolProblem(name: string, tools: readonly ToolFact[]): ToolProblem | undefined {
	if (isControlTool(name)) return { kind: "control", message: `"${name}" controls plans, so no step may use it.` };
	const tool = tools.find((candidate) => candidate.name === name);
	if (!tool) return { kind: "missing", message: `The tool "${name}" is not installed.` };
	if (tool.availability !== "inactive") return undefined;
	return { kind: "inactive", message: `The tool "${name}" is installed but not active.` };
}

/** The problem, and what the user can do about it. A plan never activates a tool. */
export function explainToUser(name: string, problem: ToolProblem): string {
	const remedies = {
		control: "Take it out of the plan.",
		missing: "Install the extension that provides it, or take it out of the plan.",
		inactive: `Activate it first, for example by starting pi with --tools +${name}.`,
	};
	return `${problem.message} ${remedies[problem.kind]}`;
}

/**
 * What to declare to the model for a step. Changing declarations costs most models their prompt cache, so once that is
 * dear they widen to the whole plan's tools and stay. The gate is exact either way.
 */
export function scopeStep(
	{ scope, program, plan }: Execution,
	ownTools: readonly string[],
	{ tools, cheapToRedeclare, masks }: { tools: readonly ToolFact[]; cheapToRedeclare: boolean; masks?: boolean },
): Event[] {
	const stepTools = masks ? [...ownTools, READ_TOOL] : ownTools;
	const isCovered = plan.tasks.length > 0 && stepTools.every((name) => scope.declared.includes(name));
	const widened = isCovered
		? scope.declared
		: [...(program.approvedTools ?? []).map(({ name }) => name), ...stepTools];
	const declared = [...new Set(cheapToRedeclare ? stepTools : widened)].sort();
	const withheld = tools
		.filter(({ name, availability }) => availability === "active" && !declared.includes(name))
		.map(({ name }) => name);
	const isUnchanged = `${declared.join()}/${withheld.join()}` === `${scope.declared.join()}/${scope.withheld.join()}`;
	return isUnchanged ? [] : [{ type: "tools.scoped", declared, withheld }];
}

/** The user's tools that are taken away at the moment. */
export function withheldTools(state: State): readonly string[] {
	return isInStep(state) ? state.execution.context.scope.withheld : [];
}

/** Waymark's own tools that exist at the moment. */
export function offeredTools(state: State): readonly string[] {
	const { planning, execution } = state;
	if (planning.hasTag("plannersTurn")) return planning.context.goal ? PROPOSAL_TOOLS : [COMMIT_TOOL];
	if (isInStep(state)) return [REPORT_TOOL, ...execution.context.scope.declared.filter((name) => name === READ_TOOL)];
	const { kind } = execution.context.plan;
	if (!execution.hasTag("open") || kind === "program") return [];
	return [...GRAPH_TOOLS, ...{ task: [], phase: ["goal_check"], goal: AUDIT_TOOLS }[kind]];
}

/** Tools that are no longer offered, but stay until their run has settled. */
export function lingeringTools({ planning, execution }: State): readonly string[] {
	// pi fixes a request's tools before it shows a queued message, which may send the draft back.
	if (planning.matches("confirming")) return [COMMIT_TOOL, ...PROPOSAL_TOOLS];
	// Taking one away for the last request of a finished goal would cost the prompt cache of the whole job.
	return execution.matches({ closed: "done" }) ? AUDIT_TOOLS : [];
}

/** The gate: why this call must not run now. */
export function whyBlocked(state: State, tool: string): string | undefined {
	if (state.planning.hasTag("plannersTurn") && BLOCKED_WHILE_PLANNING.includes(tool)) {
		return `${tool} is blocked while planning. Make the change part of the plan, and finish with ${offeredTools(state).join(" or ")}.`;
	}
	if (!isInStep(state)) return undefined;
	const allowed = [...(currentTask(state.execution.context.plan)?.step?.tools ?? []), ...offeredTools(state)];
	if (allowed.includes(tool)) return undefined;
	return `${tool} is not among this step's tools (${allowed.join(", ")}). If the step needs it, report it as blocked.`;
}

/** The gate in an epilogue. Nothing is checked or audited any more, so an audited plan's result must stay as it is. */
export function whyTooLate({ execution }: State, tool: string, mayChangeFiles: boolean): string | undefined {
	return execution.context.plan.contract && (mayChangeFiles || (isControlTool(tool) && tool !== READ_TOOL))
		? "Not run: the goal is closed, and the work must stay as it was audited. Give the user your final answer, and name anything that is left to do."
		: undefined;
}
