import { type Static, Type } from "typebox";

export const Count = Type.Integer({ minimum: 0 });
export const Id = Type.Integer({ minimum: 1 });
export const Names = Type.Array(Type.String());

/** Each is a command-line flag, without its dashes. */
export const GRANTS = ["yes", "allow-bash", "allow-writes", "allow-drift"] as const;
export const Grants = Type.Array(Type.Enum(GRANTS));
export type Grants = Static<typeof Grants>;

/** A tool as the user approved it. `schema` is a hash of its parameters. */
export const ToolStamp = Type.Object({ name: Type.String(), schema: Type.String() });
export type ToolStamp = Static<typeof ToolStamp>;

export const Pause = Type.Object({
	reason: Type.Enum([
		"user",
		"interrupted",
		"approval",
		"no_progress",
		"model_error",
		"checks",
		"audit",
		"budget",
		"blocked",
		"drift",
		"journal",
	]),
	detail: Type.String(),
	/** The flag with which a resume gets past it. */
	flag: Type.Optional(Type.String()),
	/** Present when a step waits for the user's consent to these tools. */
	tools: Type.Optional(Type.Array(ToolStamp)),
});
export type Pause = Static<typeof Pause>;

export const PlanKind = Type.Enum(["program", "task", "phase", "goal"]);
export type PlanKind = Static<typeof PlanKind>;

/** What a DML program asked of one pi turn, and which of its effects waits for the answer. */
export const Step = Type.Object({
	effect: Count,
	hash: Type.String(),
	tools: Names,
	skills: Names,
	expected: Type.String(),
	/** Results of earlier steps that ran outside the conversation. */
	context: Names,
});
export type Step = Static<typeof Step>;

export const TaskSpec = Type.Object({
	subject: Type.String(),
	description: Type.String(),
	phase: Type.Optional(Id),
	blockedBy: Type.Optional(Type.Array(Id)),
	deliverables: Type.Optional(Type.Array(Type.Object({ target: Type.String(), description: Type.String() }))),
	checks: Type.Optional(Type.Array(Type.Object({ command: Type.String(), once: Type.Optional(Type.Boolean()) }))),
	step: Type.Optional(Step),
});
export type TaskSpec = Static<typeof TaskSpec>;

export const TaskChange = Type.Object({
	status: Type.Optional(Type.Enum(["pending", "in_progress", "done", "blocked"])),
	subject: Type.Optional(Type.String()),
	description: Type.Optional(Type.String()),
	blockedBy: Type.Optional(Type.Array(Id)),
	/** The evidence, or why it is blocked. */
	summary: Type.Optional(Type.String()),
	deliverableEvidence: Type.Optional(Type.Array(Type.Object({ target: Type.String(), evidence: Type.String() }))),
});
export type TaskChange = Static<typeof TaskChange>;

export const PhaseChange = Type.Pick(TaskChange, ["status", "subject", "description", "summary"]);
export type PhaseChange = Static<typeof PhaseChange>;

/** A step as it reads in the source, before anything runs. `heading` is the progress line that announces it. */
export const OutlineStep = Type.Object({
	title: Type.String(),
	heading: Type.Optional(Type.String()),
	executor: Type.Enum(["pi", "dml"]),
	tools: Names,
	skills: Names,
});
export type OutlineStep = Static<typeof OutlineStep>;

export const Draft = Type.Object({
	slug: Type.String(),
	title: Type.String(),
	source: Type.String(),
	outline: Type.Array(OutlineStep),
});
export type Draft = Static<typeof Draft>;

/** Everything that replay needs, so that a run outlives its file. */
export const ProgramSpec = Type.Object({
	path: Type.String(),
	source: Type.String(),
	/** The files that it consults while loading. */
	consulted: Type.Optional(Type.Array(Type.Object({ path: Type.String(), source: Type.String() }))),
	/** The model started it, with `dc_run`. */
	byModel: Type.Optional(Type.Literal(true)),
	args: Names,
	seed: Count,
	gasLimit: Id,
	maxTokens: Id,
	verbose: Type.Boolean(),
	debug: Type.Optional(Type.Boolean()),
	memory: Type.Array(Type.Object({ role: Type.Enum(["system", "user", "assistant"]), content: Type.String() })),
	outline: Type.Array(OutlineStep),
	/** Absent until the user has approved pi steps at all. */
	approvedTools: Type.Optional(Type.Array(ToolStamp)),
});
export type ProgramSpec = Static<typeof ProgramSpec>;

export const EffectRecord = Type.Object({
	kind: Type.Enum(["step", "task", "exec", "input", "file", "clock"]),
	hash: Type.String(),
	label: Type.String(),
	result: Type.Union([
		Type.Object({ ok: Type.Literal(true), value: Type.Unknown() }),
		Type.Object({ ok: Type.Literal(false), reason: Type.String() }),
	]),
});
export type EffectRecord = Static<typeof EffectRecord>;

/** A command or a file write that is about to be carried out. */
export const Intent = Type.Object({
	index: Count,
	label: Type.String(),
	needs: Type.Enum(["allow-bash", "allow-writes"]),
});
export type Intent = Static<typeof Intent>;

export const ProviderFailure = Type.Object({
	kind: Type.Enum(["busy", "credentials", "other"]),
	message: Type.String(),
	at: Count,
	resetAt: Type.Optional(Count),
	/** The model answered at least once since the last failure. */
	afterSuccess: Type.Boolean(),
});
export type ProviderFailure = Static<typeof ProviderFailure>;
