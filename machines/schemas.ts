import { type Static, Type } from "typebox";
import { OUTPUT_TYPES } from "./outputs.ts";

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
	/** Checks that the same consent approves. */
	checks: Type.Optional(Names),
	/** A rollback waits for consent. */
	rollback: Type.Optional(Type.Literal(true)),
});
export type Pause = Static<typeof Pause>;

export const PlanKind = Type.Enum(["program", "task", "phase", "goal"]);
export type PlanKind = Static<typeof PlanKind>;

/** `once`: it holds only at that moment, so closing does not run it again. */
export const Check = Type.Object({ command: Type.String(), once: Type.Optional(Type.Boolean()) });
export type Check = Static<typeof Check>;

const CheckResult = Type.Object({
	command: Type.String(),
	outcome: Type.Enum(["pass", "fail", "could_not_run"]),
	/** The end of the output, or why it could not run. */
	output: Type.String(),
	approved: Type.Boolean(),
});
export type CheckResult = Static<typeof CheckResult>;

/** How the files stand. Without checkpoints there is only a `fingerprint`, which cannot show that nothing changed. */
const Files = Type.Object({
	fingerprint: Type.String(),
	tree: Type.Optional(Type.String()),
	/** Also differs after any tool that could have changed an ignored file. */
	stamp: Type.Optional(Type.String()),
});
export type Files = Static<typeof Files>;

/** What Waymark found when it looked into a claim, and the files as they stood afterwards. */
export const Round = Type.Object({
	results: Type.Array(CheckResult),
	missing: Names,
	changedProtected: Names,
	changedTests: Names,
	files: Files,
});
export type Round = Static<typeof Round>;

export const Output = Type.Object({ name: Type.String(), type: Type.Enum(OUTPUT_TYPES) });

/** What a step's turns did, for a program that asks. */
export const StepTrace = Type.Object({ toolsUsed: Names, errors: Names, turnEntryIds: Names });
export type StepTrace = Static<typeof StepTrace>;

/** What a DML program asked of one pi turn, and which of its effects waits for the answer. */
export const Step = Type.Object({
	effect: Count,
	hash: Type.String(),
	tools: Names,
	skills: Names,
	expected: Type.String(),
	/** Results of earlier steps that ran outside the conversation. */
	context: Names,
	outputs: Type.Optional(Type.Array(Output)),
	/** The program gets a dict, and not only the summary. */
	wantsDict: Type.Optional(Type.Literal(true)),
	/** Names the work. An edit of the program renumbers tasks and effects. */
	key: Type.Optional(Type.String()),
});
export type Step = Static<typeof Step>;

export const TaskSpec = Type.Object({
	subject: Type.String(),
	description: Type.String(),
	phase: Type.Optional(Id),
	blockedBy: Type.Optional(Type.Array(Id)),
	deliverables: Type.Optional(Type.Array(Type.Object({ target: Type.String(), description: Type.String() }))),
	checks: Type.Optional(Type.Array(Check)),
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
	checks: Type.Optional(Names),
	/** How many other ways of doing it follow. */
	alternatives: Type.Optional(Id),
});
export type OutlineStep = Static<typeof OutlineStep>;

/** What a program's source shows that it will do, beside its steps. */
export const Terms = Type.Object({
	/** All of them, the steps' too. */
	checks: Names,
	protect: Names,
	criteria: Names,
	mayRollBack: Type.Boolean(),
});
export type Terms = Static<typeof Terms>;

export const Draft = Type.Object({
	slug: Type.String(),
	title: Type.String(),
	source: Type.String(),
	outline: Type.Array(OutlineStep),
	terms: Terms,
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
	kind: Type.Enum(["step", "task", "exec", "input", "file", "clock", "audit", "checkpoint", "rollback", "reject"]),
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
	/** Trying again pays for requests that had got through. */
	isCostly: Type.Optional(Type.Literal(true)),
});
export type ProviderFailure = Static<typeof ProviderFailure>;

/** Files going back from the checkpoint `from`, which saved the present, to the checkpoint `to`. */
export const Restore = Type.Object({
	cause: Type.Enum(["rollback", "rewind", "undo"]),
	from: Type.String(),
	to: Type.String(),
	/** The entry at which the conversation stood before it moved. */
	leaf: Type.Optional(Type.String()),
	/** The subject of the task that a rewind goes back to. */
	task: Type.Optional(Type.String()),
});
export type Restore = Static<typeof Restore>;

/** `model` is `provider/id`. */
export const Selection = Type.Object({
	model: Type.String(),
	thinking: Type.Enum(["off", "minimal", "low", "medium", "high", "xhigh", "max"]),
});
export type Selection = Static<typeof Selection>;

const Amount = Type.Optional(Type.Number({ exclusiveMinimum: 0 }));
/** A plan stops at whichever it reaches first. */
export const Cap = Type.Object({ dollars: Amount, tokens: Amount, milliseconds: Amount });
export type Cap = Static<typeof Cap>;
