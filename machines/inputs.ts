import type { Event, EventOf } from "./events.ts";
import type { Draft, EffectRecord, Grants, Pause, ProgramSpec, ProviderFailure, Step, TaskSpec } from "./schemas.ts";
import type { ToolFact } from "./scope.ts";

/** What the adapter knows and a pure function cannot find out. */
export interface Facts {
	/** A run of this branch's plan is alive in this process. */
	readonly live: boolean;
	readonly attended: boolean;
	/** Unique to this decision. */
	readonly freshId: string;
}

export interface ToolFacts {
	readonly tools: readonly ToolFact[];
	readonly cheapToRedeclare: boolean;
}

export interface Launch {
	readonly objective: string;
	readonly description: string;
	readonly grants: Grants;
	readonly program: ProgramSpec;
}

type PlanningInput =
	| { type: "startPlanning"; request: Omit<EventOf<"planning.started">, "type" | "id"> }
	| { type: "submitDraft"; draft: Draft }
	| { type: "reviseDraft"; feedback: string }
	| { type: "saveDraft"; path: string; run?: Launch };

/** Results that arrive later name the attempt that they belong to. */
export type ProgramInput = { attempt: string } & (
	| ({ type: "requestStep"; task: TaskSpec & { step: Step } } & ToolFacts)
	| { type: "settleEffect"; index: number; effect: EffectRecord }
	| { type: "print"; lines: string[] }
	| { type: "endProgram"; ending: EventOf<"program.ended">["ending"]; text: string }
	| { type: "diverge"; index: number }
	| { type: "failModelCall"; failure: ProviderFailure }
	| { type: "retryProvider" }
);

/** What happens in pi's own turns. */
export type TurnInput =
	| { type: "reportStep"; status: "done" | "blocked"; summary: string; failedSibling: string | undefined }
	| { type: "endReply"; reply: Omit<EventOf<"reply.ended">, "type">; asksQuestion: boolean }
	| { type: "failTurn"; failure: ProviderFailure }
	| ({ type: "hearUser"; text: string } & ToolFacts)
	| { type: "noteOtherTurn" };

type ControlInput =
	| ({ type: "startProgram" } & Launch)
	| { type: "pause"; pause: Pause }
	| { type: "resume"; grants: Grants; approvesTools?: boolean }
	| { type: "cancel" }
	| { type: "skipStep" }
	| { type: "abandon" };

export type Input = PlanningInput | ProgramInput | TurnInput | ControlInput;

/** The events that an input would cause, or why it is refused and what to do instead. */
export type Proposal = Event[] | string;
