import type { PlannerOccasion } from "../../machines/actions.ts";
import type { Planning } from "../../machines/planning.ts";
import { COMMIT_TOOL, isControlTool, PROPOSAL_TOOLS, type ToolFact } from "../../machines/scope.ts";
import { clip, firstLine, lines, listOrNone } from "../text.ts";
import { frame } from "./frame.ts";
import { goalRules } from "./goal-planner.ts";

const MAX_LISTED_PROGRAMS = 50;

interface Environment {
	readonly tools: readonly (ToolFact & { readonly description: string })[];
	readonly skills: readonly string[];
	readonly model: string;
	readonly programs: readonly string[];
	readonly attended: boolean;
}

export function plannerReminder(planning: Planning): string {
	return (
		`No plan has been committed yet, and a plan written as text does not count. Call ${submitTool(planning)} now. ` +
		"If you cannot plan without the user, ask them a direct question instead."
	);
}

function submitTool({ goal, wantedKind }: Planning): string {
	if (!goal) return COMMIT_TOOL;
	return wantedKind ? `${wantedKind}_plan` : PROPOSAL_TOOLS.join(" or ");
}

export function opensPlanning(message: string, { id }: Planning): boolean {
	return message.includes(`Planning ${id}.`);
}

export function plannerPrompt(planning: Planning, occasion: PlannerOccasion, environment: Environment): string {
	const revision = planning.feedback && `The user saw your last draft and wants this changed: ${planning.feedback}`;
	if (occasion === "revise") {
		// The user may have edited the source, and then the planner's own last call no longer shows the draft.
		return frame(
			`Revise the plan: ${planning.feedback}`,
			lines(
				`Call ${submitTool(planning)} with the whole revised plan.`,
				planning.draft && `The draft now reads:\n${planning.draft.source}`,
			),
		);
	}
	if (occasion === "outage") return frame("Go on planning", "The last request failed at the provider.");
	const headline = occasion === "start" ? "Plan this" : "Go on planning this";
	return frame(
		`${headline}: ${planning.request || "what we discussed"}`,
		lines(planningRules(planning, environment.attended), revision, !planning.goal && `\n${describe(environment)}`),
	);
}

export function planningRules(planning: Planning, attended: boolean): string {
	const questions = attended
		? "If a choice that matters is the user's, ask a direct question and stop. They will answer."
		: "No one can answer questions now. Decide for yourself, and state your assumptions in the plan.";
	if (planning.goal) return lines(goalRules(planning), questions);
	return lines(
		`Planning ${planning.id}. Write a plan for the request; do not carry it out. edit and write are blocked, and nothing else may change the project either.`,
		`Look at what you need (project instructions, code, skills that apply), then finish by calling ${COMMIT_TOOL}. The user reviews the plan before anything runs.`,
		questions,
		"",
		"Steps run in order, maybe in a later session that has not seen this conversation, so each instruction must name its files and stand alone. Use few steps, each with a result that can be told from failure, and give each step checks wherever a command can show that it worked. Waymark runs them when the step is reported, sends failures back for repair, and runs them again at the end, so no step is needed only to run tests. A check passes by exiting 0, whatever it prints; mark it once if later steps will make it fail. Use commands that exist in this project, end by themselves and change nothing that matters. List in protect the existing tests that must stay as they are, and none that a step has to edit.",
		'- executor "pi": a normal turn that can call exactly its requiredTools and no others. List read too if it edits files or follows a skill.',
		'- executor "dml": one model call with no tools, which reasons over the results of earlier steps. It cannot see or change files.',
		"Choose the first of these that can do the job:",
		"1. deterministic Prolog or CLP: the generated program already orders the steps, passes results on and stops at a failure, so spend no step on that",
		'2. DML helpers: a "dml" step, or finalSynthesis for the closing report',
		"3. a narrow active pi tool",
		"4. a loaded skill, or another extension's tool",
		"5. the shell, only when nothing safer fits",
	);
}

function describe({ tools, skills, model, programs }: Environment): string {
	const having = (availability: ToolFact["availability"]): Environment["tools"] =>
		tools.filter((tool) => tool.availability === availability && !isControlTool(tool.name));
	const names = (some: Environment["tools"]): string => listOrNone(some.map(({ name }) => name));
	const inactive = having("inactive").map(({ name, description }) => `- ${name}: ${clip(firstLine(description), 80)}`);
	return lines(
		`Active tools, which steps may use: ${names(having("active"))}`,
		having("indirect").length > 0 &&
			`Tools that a step may use if it also lists codemode: ${names(having("indirect"))}`,
		inactive.length > 0 &&
			lines("Inactive tools, which no step may use unless the user activates them:", ...inactive),
		`Loaded skills: ${listOrNone(skills)}`,
		`Model: ${model}`,
		`Existing plans and DML skills in .pi/deepclause: ${listOrNone(programs.slice(-MAX_LISTED_PROGRAMS))}`,
	);
}
