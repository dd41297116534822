import { type Static, type TLiteral, type TObject, type TProperties, Type } from "typebox";
import { Claim, Contract, Criterion, Finding, GoalProposal, PhaseSpec } from "./contract.ts";
import {
	Cap,
	Count,
	Draft,
	EffectRecord,
	Grants,
	Id,
	Intent,
	Names,
	Pause,
	PhaseChange,
	PlanKind,
	ProgramSpec,
	ProviderFailure,
	Restore,
	Round,
	Selection,
	StepTrace,
	TaskChange,
	TaskSpec,
	ToolStamp,
} from "./schemas.ts";

function event<Name extends string, Fields extends TProperties>(
	type: Name,
	fields: Fields,
): TObject<{ type: TLiteral<Name> } & Fields> {
	return Type.Object({ type: Type.Literal(type), ...fields });
}

// Sessions outlive releases: add events and optional fields, and never reshape one.

const PlanningEvent = Type.Union([
	event("planning.started", {
		id: Type.String(),
		request: Type.String(),
		/** Present for `/dgoal`. `inTurn`: the user asked for it in a message, whose turn does the planning. */
		goal: Type.Optional(Type.Object({ inTurn: Type.Boolean() })),
		slug: Type.Optional(Type.String()),
		hidesEarlierTalk: Type.Boolean(),
		run: Type.Boolean(),
		verbose: Type.Optional(Type.Boolean()),
		grants: Grants,
	}),
	event("planning.stopped", { question: Type.Optional(Type.String()) }),
	event("planning.answered", {}),
	event("planning.failed", { failure: ProviderFailure }),
	event("planning.retried", {}),
	event("planning.drafted", { draft: Draft }),
	event("planning.proposed", { proposal: GoalProposal }),
	event("planning.reviewed", {
		decision: Type.Enum(["approve", "revise", "error"]),
		reason: Type.String(),
		userReviewItems: Names,
	}),
	event("planning.revised", {
		feedback: Type.String(),
		kind: Type.Optional(GoalProposal.properties.kind),
		inTurn: Type.Optional(Type.Literal(true)),
	}),
	event("planning.confirmed", {}),
	event("planning.paused", { pause: Pause }),
	event("planning.resumed", { grants: Grants }),
	event("planning.saved", { path: Type.String() }),
	event("planning.cancelled", {}),
]);
export type PlanningEvent = Static<typeof PlanningEvent>;

/** The checkpoint taken at that moment, if there is one. */
const tree = Type.Optional(Type.String());

/** The events that can say that work is done. Where there is something to check, they wait for a round of checks. */
const CLAIMS = [
	event("task.updated", { task: Id, change: TaskChange, tree }),
	event("task.reported", {
		task: Id,
		status: Type.Enum(["done", "blocked"]),
		summary: Type.String(),
		outputs: Type.Optional(Type.Record(Type.String(), Type.Unknown())),
		trace: Type.Optional(StepTrace),
		tree,
	}),
	event("audit.started", { phase: Type.Optional(Id), claim: Type.Optional(Claim) }),
	event("plan.completed", {
		claim: Claim,
		fingerprint: Type.Optional(Type.String()),
		changedTests: Type.Optional(Names),
	}),
	event("program.ended", {
		ending: Type.Enum(["answered", "failed", "crashed"]),
		text: Type.String(),
		/** Someone is there to be asked. */
		attended: Type.Boolean(),
		changedTests: Type.Optional(Names),
	}),
] as const;
const WorkClaim = Type.Union([...CLAIMS]);
export type WorkClaim = Static<typeof WorkClaim>;

const ExecutionEvent = Type.Union([
	...CLAIMS,
	event("plan.started", {
		id: Type.String(),
		attempt: Type.String(),
		kind: PlanKind,
		objective: Type.String(),
		description: Type.String(),
		grants: Grants,
		program: Type.Optional(ProgramSpec),
		tasks: Type.Optional(Type.Array(TaskSpec)),
		phases: Type.Optional(Type.Array(PhaseSpec)),
		contract: Type.Optional(Contract),
		approvedChecks: Type.Optional(Names),
		protect: Type.Optional(Names),
		tree,
	}),
	event("plan.replaced", {
		attempt: Type.String(),
		objective: Type.String(),
		description: Type.String(),
		tasks: Type.Array(TaskSpec),
	}),
	event("plan.superseded", {}),
	event("turn.escaped", {}),
	event("phase.updated", { phase: Id, change: PhaseChange, fingerprint: Type.Optional(Type.String()) }),
	event("workspace.marked", { tree: Type.String() }),
	/** `isForeign`: the files changed while none of the program's work was running. */
	event("workspace.seen", { tree: Type.String(), isForeign: Type.Boolean() }),
	event("checks.started", { claim: WorkClaim }),
	event("checks.reported", { round: Round, maxAttempts: Id }),
	event("checks.accepted", { tree }),
	event("run.ended", {
		usedTools: Type.Boolean(),
		tree,
		/** A tool wrote something new, perhaps where no checkpoint sees it. */
		wrote: Type.Optional(Type.Boolean()),
	}),
	event("audit.reported", { fingerprint: Type.String(), findings: Type.Array(Finding), model: Type.String() }),
	event("audit.failed", { detail: Type.String() }),
	event("audit.accepted", { fingerprint: Type.String() }),
	event("audit.reopened", {}),
	/** `byModel`: the model paused it in a call that ends its own turn. */
	event("plan.paused", { pause: Pause, byModel: Type.Optional(Type.Literal(true)) }),
	event("plan.resumed", {
		attempt: Type.String(),
		grants: Grants,
		tools: Type.Optional(Type.Array(ToolStamp)),
		checks: Type.Optional(Names),
		/** Whether to repeat a command or write that was interrupted, or to make a rollback that had to ask. */
		redo: Type.Optional(Type.Boolean()),
		/** A turn is under way, so none is started. */
		inTurn: Type.Optional(Type.Literal(true)),
	}),
	event("plan.cancelled", {}),
	event("plan.abandoned", {}),
	event("plan.reopened", {}),
	event("program.edited", {
		objective: Type.String(),
		description: Type.String(),
		program: Type.Pick(ProgramSpec, ["source", "consulted", "outline", "approvedTools"]),
		approvedChecks: Names,
		protect: Names,
	}),
	event("tools.scoped", { declared: Names, withheld: Names }),
	event("task.added", { task: TaskSpec }),
	event("task.started", { task: Id, inTurn: Type.Optional(Type.Literal(true)), tree }),
	event("task.skipped", { task: Id, attempt: Type.String(), grants: Grants }),
	event("task.reopened", { task: Id }),
	/** `from` is the task's number before the program was edited. */
	event("task.reused", { task: Id, from: Id }),
	event("reply.ended", {
		ending: Type.Enum(["text", "blank", "cut_off"]),
		text: Type.String(),
		/** False when pi was started without the report tool. */
		couldReport: Type.Boolean(),
		trace: Type.Optional(StepTrace),
	}),
	event("user.spoke", { text: Type.String() }),
	event("provider.failed", { failure: ProviderFailure }),
	event("provider.retried", {}),
	event("effect.began", { intent: Intent }),
	event("effect.settled", {
		index: Count,
		effect: EffectRecord,
		round: Type.Optional(Round),
		audit: Type.Optional(
			Type.Object({ criteria: Type.Array(Criterion), findings: Type.Array(Finding), model: Type.String() }),
		),
	}),
	/** `checkpoint` is the effect that took it. */
	event("program.rolledBack", { checkpoint: Count }),
	event("effect.reused", { index: Count }),
	event("program.printed", { lines: Names }),
]);
export type ExecutionEvent = Static<typeof ExecutionEvent>;

const UndoEvent = Type.Union([event("restore.began", { restore: Restore }), event("restore.ended", {})]);
export type UndoEvent = Static<typeof UndoEvent>;

const HandoffEvent = Type.Union([
	/** `isPinned`: the target came from a flag, so the settings cannot change it. */
	event("handoff.armed", {
		by: Type.Enum(["command", "flag", "settings"]),
		planner: Selection,
		target: Selection,
		isPinned: Type.Boolean(),
	}),
	event("handoff.rearmed", {}),
	event("handoff.retargeted", { target: Selection }),
	event("handoff.nudged", {}),
	event("handoff.pushed", {}),
	event("handoff.worked", {}),
	event("handoff.opened", {}),
	event("handoff.switched", {}),
	/** `work` names the task, or the phase or goal under audit. */
	event("handoff.escalated", { work: Type.String(), why: Type.String() }),
	event("handoff.returned", {}),
	event("handoff.overridden", { selection: Selection }),
	event("handoff.stopped", { why: Type.String() }),
]);
export type HandoffEvent = Static<typeof HandoffEvent>;

/** With no `plan`, it is for the next one. */
const BudgetSet = event("budget.set", { cap: Cap, plan: Type.Optional(Type.String()) });

/** Folding goes on from the sound entry `after`, past whatever damage follows it. */
const JournalRestarted = event("journal.restarted", { after: Count });

export const EVENT_SCHEMAS = [
	...PlanningEvent.anyOf,
	...ExecutionEvent.anyOf,
	...UndoEvent.anyOf,
	...HandoffEvent.anyOf,
	BudgetSet,
	JournalRestarted,
];
export type Event =
	| PlanningEvent
	| ExecutionEvent
	| UndoEvent
	| HandoffEvent
	| Static<typeof BudgetSet>
	| Static<typeof JournalRestarted>;
export type EventOf<Name extends Event["type"]> = Extract<Event, { type: Name }>;
