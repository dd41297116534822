import { type Static, type TLiteral, type TObject, type TProperties, Type } from "typebox";
import {
	Count,
	Draft,
	EffectRecord,
	Grants,
	Id,
	Names,
	Pause,
	PlanKind,
	ProgramSpec,
	ProviderFailure,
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
		slug: Type.Optional(Type.String()),
		hidesEarlierTalk: Type.Boolean(),
		run: Type.Boolean(),
		verbose: Type.Optional(Type.Boolean()),
		grants: Grants,
	}),
	event("planning.stopped", { question: Type.Optional(Type.String()) }),
	event("planning.answered", {}),
	event("planning.drafted", { draft: Draft }),
	event("planning.revised", { feedback: Type.String() }),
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
	}),
	event("plan.paused", { pause: Pause }),
	event("plan.resumed", { attempt: Type.String(), grants: Grants, tools: Type.Optional(Type.Array(ToolStamp)) }),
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
