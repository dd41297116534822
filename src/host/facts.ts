import { basename, isAbsolute } from "node:path";
import { estimateTokens, type ToolInfo } from "@earendil-works/pi-coding-agent";
import type { ToolFacts } from "../../machines/inputs.ts";
import { READ_TOOL, type ToolFact, withheldTools } from "../../machines/scope.ts";
import { shortHash } from "../hash.ts";
import { OCCASIONAL_TOOLS } from "../tools/declarations.ts";
import type { Host } from "./host.ts";
import { isSwitchedOn } from "./settings.ts";

/** About 32 kB. Below this, losing the prompt cache costs less than showing a step tools it may not use. */
const SMALL_CONTEXT_TOKENS = 8192;

const FEWEST_STEPS_TO_MASK = 5;

export interface KnownTool extends ToolFact {
	readonly description: string;
	readonly source: string;
}

/** Every tool that ordinary chat can have, as it would stand with no plan running. */
export function knownTools(host: Host): KnownTool[] {
	const active = new Set([...host.pi.getActiveTools(), ...withheldTools(host.state)]);
	const availability = ({ name, exposure }: ToolInfo): ToolFact["availability"] => {
		if (active.has(name)) return "active";
		return active.has("codemode") && (exposure === "codemode" || exposure === "deferred") ? "indirect" : "inactive";
	};
	return host.pi
		.getAllTools()
		.filter(({ name, exposure }) => exposure !== "hidden" && !OCCASIONAL_TOOLS.includes(name))
		.map((tool) => ({
			name: tool.name,
			description: tool.description,
			schema: shortHash(tool.parameters),
			// Plans get committed and shared, so they carry no path from this machine.
			source: isAbsolute(tool.sourceInfo.source) ? basename(tool.sourceInfo.source) : tool.sourceInfo.source,
			availability: availability(tool),
		}));
}

export function toolFacts(host: Host): ToolFacts {
	return {
		tools: knownTools(host),
		cheapToRedeclare: keepsPrefix(host) || hasSmallContext(host),
		masks: expectsMasks(host),
	};
}

/** Adding the tool later would cost the prompt cache, so a plan that is long enough to mask has it from the start. */
function expectsMasks(host: Host): boolean {
	const { plan, program } = host.state.execution.context;
	const written = program.outline.filter(({ executor }) => executor === "pi").length;
	const isLoop =
		plan.tasks.length > written + program.outline.reduce((sum, { alternatives = 0 }) => sum + alternatives, 0);
	const isLong = written >= FEWEST_STEPS_TO_MASK || isLoop;
	return host.journal.cursor.hasMasks ?? (isLong && canMask(host));
}

export function canMask(host: Host): boolean {
	return isRegistered(host, READ_TOOL) && isSwitchedOn(host.ctx, "maskFinishedTasks");
}

/** The tool with which the model can write down a plan. */
export function listTool(host: Host): string | undefined {
	const callable = knownTools(host).filter(({ availability }) => availability !== "inactive");
	return ["task_plan", "todo"].find((name) => callable.some((tool) => tool.name === name));
}

function keepsPrefix({ ctx, journal, state }: Host): boolean {
	// Once a request's messages are changed, as they are for a brief or a nudge, pi moves tool changes to the front.
	if (journal.cursor.stateAtCompaction || state.handoff.context.terms) return false;
	const compat: Record<string, unknown> = { ...ctx.model?.compat };
	return compat.supportsMidConvoToolChanges === true || compat.supportsAdditionalTools === true;
}

function hasSmallContext({ ctx }: Host): boolean {
	let tokens = 0;
	for (const message of ctx.sessionManager.buildSessionProjection().messages) {
		if (message.role !== "system") tokens += estimateTokens(message);
		if (tokens > SMALL_CONTEXT_TOKENS) return false;
	}
	return true;
}

/** False when pi was started with a `--tools` list that leaves it out. */
export function isRegistered({ pi }: Host, tool: string): boolean {
	return pi.getAllTools().some(({ name }) => name === tool);
}

export function loadedSkills({ pi }: Host): string[] {
	return pi.getCommands().flatMap(({ name, source }) => (source === "skill" ? [name.replace(/^skill:/, "")] : []));
}

export function modelLabel({ ctx }: Host): string {
	return ctx.model ? `${ctx.model.provider}/${ctx.model.id}` : "none";
}

export function whyNoModel(host: Host): string | undefined {
	const { model, modelRegistry } = host.ctx;
	if (model && modelRegistry.hasConfiguredAuth(model)) return undefined;
	return model && modelRegistry.find(model.provider, model.id)
		? `The model ${modelLabel(host)} has no credentials. Use /login, or choose another with /model.`
		: "No model is selected. Use /login, then choose one with /model.";
}
