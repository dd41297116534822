import { type Static, type TLiteral, type TObject, type TProperties, Type } from "typebox";
import { Claim, Contract, Finding, GoalProposal, PhaseSpec } from "./contract.ts";
import {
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
	event("planning.revised", { feedback: Type.String(), kind: Type.Optional(GoalProposal.properties.kind) }),
	event("planning.confirmed", {}),
	event("planning.paused", { pause: Pause }),
	event("planning.resumed", { grants: Grants }),
	event("planning.saved", { path: Type.String() }),
	event("planning.cancelled", {}),
]);
export type PlanningEvent = Static<typeof PlanningEvent>;

const ExecutionEvent = Type.Union([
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
		/** A dialog showed the contract's checks. */
		checksShown: Type.Optional(Type.Boolean()),
		tree: Type.Optional(Type.String()),
	}),
	event("plan.replaced", {
		attempt: Type.String(),
		objective: Type.String(),
		description: Type.String(),
		tasks: Type.Array(TaskSpec),
	}),
	event("plan.superseded", {}),
	event("plan.completed", { claim: Claim, fingerprint: Type.Optional(Type.String()) }),
	event("turn.escaped", {}),
	event("task.updated", { task: Id, change: TaskChange }),
	event("phase.updated", { phase: Id, change: PhaseChange, fingerprint: Type.Optional(Type.String()) }),
	event("workspace.marked", { tree: Type.String() }),
	event("run.ended", {
		usedTools: Type.Boolean(),
		tree: Type.Optional(Type.String()),
		/** A tool wrote something new, perhaps where no checkpoint sees it. */
		wrote: Type.Optional(Type.Boolean()),
	}),
	event("audit.started", { phase: Type.Optional(Id), claim: Type.Optional(Claim) }),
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
		/** Whether to repeat a command or write that was interrupted. */
		redo: Type.Optional(Type.Boolean()),
		/** A turn is under way, so none is started. */
		inTurn: Type.Optional(Type.Literal(true)),
	}),
	event("plan.cancelled", {}),
	event("plan.abandoned", {}),
	event("tools.scoped", { declared: Names, withheld: Names }),
	event("task.added", { task: TaskSpec }),
	event("task.started", { task: Id, inTurn: Type.Optional(Type.Literal(true)) }),
	event("task.reported", { task: Id, status: Type.Enum(["done", "blocked"]), summary: Type.String() }),
	event("task.skipped", { task: Id, attempt: Type.String() }),
	event("reply.ended", {
		ending: Type.Enum(["text", "blank", "cut_off"]),
		text: Type.String(),
		/** False when pi was started without the report tool. */
		couldReport: Type.Boolean(),
	}),
	event("user.spoke", { text: Type.String() }),
	event("provider.failed", { failure: ProviderFailure }),
	event("provider.retried", {}),
	event("effect.began", { intent: Intent }),
	event("effect.settled", { index: Count, effect: EffectRecord }),
	event("program.printed", { lines: Names }),
	event("program.ended", {
		ending: Type.Enum(["answered", "failed", "crashed"]),
		text: Type.String(),
		/** Someone is there to be asked. */
		attended: Type.Boolean(),
	}),
]);
export type ExecutionEvent = Static<typeof ExecutionEvent>;

/** Folding goes on from the sound entry `after`, past whatever damage follows it. */
const JournalRestarted = event("journal.restarted", { after: Count });

export const EVENT_SCHEMAS = [...PlanningEvent.anyOf, ...ExecutionEvent.anyOf, JournalRestarted];
export type Event = PlanningEvent | ExecutionEvent | Static<typeof JournalRestarted>;
export type EventOf<Name extends Event["type"]> = Extract<Event, { type: Name }>;
