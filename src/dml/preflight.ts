import type { Draft, OutlineStep, ProgramSpec, Terms, ToolStamp } from "../../machines/schemas.ts";
import { explainToUser, REPORT_TOOL, toolProblem } from "../../machines/scope.ts";
import { isRegistered, knownTools, loadedSkills } from "../host/facts.ts";
import type { Host } from "../host/host.ts";
import type { Site } from "../host/services.ts";
import { nearName } from "../near-name.ts";
import { auditors } from "../verify/candidates.ts";
import { loadProgram } from "./engine/engine.ts";
import type { Engine } from "./engine/types.ts";
import type { ProgramFile } from "./library.ts";
import { readMetadata } from "./metadata.ts";
import { lintCalls, outlineOf, termsOf } from "./outline.ts";
import { readWorkspaceFile } from "./workspace-files.ts";

/** A program that parses, and whose tools are all there. Its engine is still open: run it or close it. */
export interface Preflight {
	readonly file: ProgramFile;
	readonly consulted: ProgramFile[];
	readonly engine: Engine;
	readonly title: string;
	readonly description: string;
	readonly outline: OutlineStep[];
	readonly terms: Terms;
	readonly tools: ToolStamp[];
	/** Tools whose schema has changed, as the planner saw them. */
	readonly changedTools: readonly ToolStamp[];
	readonly missingSkills: readonly string[];
}

/** Throws with everything that rules the program out. */
export async function preflight(host: Host, file: ProgramFile, signal: AbortSignal | undefined): Promise<Preflight> {
	const metadata = readMetadata(file);
	const known = knownTools(host);
	const skills = loadedSkills(host);
	const consulted: ProgramFile[] = [];
	const readSource = (path: string): string => {
		const source = readWorkspaceFile(host.ctx.cwd, path);
		consulted.push({ path, source });
		return source;
	};
	const engine = await loadProgram(file.path, file.source, { signal, readSource });
	const outline = outlineOf(engine.calls);
	const required = new Set([...metadata.requiredTools, ...outline.flatMap((step) => step.tools)]);
	const { problems, warnings } = lintCalls(engine.calls);
	for (const name of required) {
		const problem = toolProblem(name, known);
		const intended =
			problem?.kind === "missing" &&
			nearName(
				name,
				known.map((tool) => tool.name),
			);
		if (problem)
			problems.push(`${file.path}: ${explainToUser(name, problem)}${intended ? ` Did you mean ${intended}?` : ""}`);
	}
	if (problems.length > 0) {
		engine.close();
		throw new Error(problems.join("\n"));
	}
	if (engine.warnings.length + warnings.length > 0) host.tell([...engine.warnings, ...warnings].join("\n"), "warning");
	const tools = known.filter(({ name }) => required.has(name)).map(({ name, schema }) => ({ name, schema }));
	return {
		file,
		consulted,
		engine,
		title: metadata.title || file.path,
		description: metadata.description,
		outline,
		terms: termsOf(engine.calls, metadata.protect),
		tools,
		changedTools: metadata.stamps.filter((stamp) =>
			tools.some(({ name, schema }) => name === stamp.name && schema !== stamp.schema),
		),
		missingSkills: [...new Set(outline.flatMap((step) => step.skills))].filter((name) => !skills.includes(name)),
	};
}

/** Throws for what would stop a check, an audit or a rollback, before the work ahead of it is paid for. */
export async function prepareVerification(
	{ host, workspace }: Site,
	{ terms, file, outline }: Preflight,
): Promise<void> {
	const needsReports = outline.some(({ checks }) => checks) || terms.protect.length > 0;
	if (needsReports && !isRegistered(host, REPORT_TOOL))
		throw new Error(`Steps with checks need the tool ${REPORT_TOOL}. Add it to pi's --tools list.`);
	if (terms.criteria.length > 0) auditors(host, "goal");
	if (terms.mayRollBack && !(await workspace.tree())) {
		throw new Error(
			`${file.path} uses with_rollback/1, which needs checkpoints, and there are none here. ${workspace.whyNoCheckpoints}`,
		);
	}
}

export function hasPiSteps({ outline }: Preflight): boolean {
	return outline.some((step) => step.executor === "pi");
}

/** The part of a program's record that follows from its files. */
export function recordOf(checked: Preflight): Pick<ProgramSpec, "source" | "consulted" | "outline" | "approvedTools"> {
	const { file, consulted, outline, tools } = checked;
	return { source: file.source, consulted, outline, ...(hasPiSteps(checked) && { approvedTools: tools }) };
}

export function needsModel(checked: Preflight): boolean {
	return (
		hasPiSteps(checked) ||
		checked.terms.criteria.length > 0 ||
		checked.engine.calls.some((call) => call.kind === "task")
	);
}

/** A draft passes the same preflight as a run, so what the user approves can run. */
export async function inspectDraft(host: Host, slug: string, source: string, signal: AbortSignal): Promise<Draft> {
	const { engine, title, outline, terms } = await preflight(host, { path: `plans/${slug}.dml`, source }, signal);
	engine.close();
	return { slug, title, source, outline, terms };
}
