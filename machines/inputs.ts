import type { GoalProposal } from "./contract.ts";
import type { Event, EventOf } from "./events.ts";
import type {
	Draft,
	EffectRecord,
	Grants,
	Intent,
	Pause,
	ProgramSpec,
	ProviderFailure,
	Step,
	TaskChange,
	TaskSpec,
} from "./schemas.ts";
import type { ToolFact } from "./scope.ts";

type Fields<Name extends Event["type"]> = Omit<EventOf<Name>, "type">;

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

export type PlanningInput =
	| { type: "startPlanning"; request: Omit<Fields<"planning.started">, "id"> }
	| ({ type: "startProgram" } & Launch)
	| { type: "submitDraft"; draft: Draft }
	| { type: "reviseDraft"; feedback: string; kind?: GoalProposal["kind"] }
	| { type: "saveDraft"; path: string; run?: Launch }
	| { type: "proposeGoal"; proposal: GoalProposal }
	| { type: "reviewProposal"; planning: string; review: Fields<"planning.reviewed"> }
	| { type: "confirmGoal"; checksShown: boolean; tree: string | undefined };

/** Results that arrive later name the attempt that they belong to. */
export type LateInput = { attempt: string } & (
	| ({ type: "requestStep"; task: TaskSpec & { step: Step } } & ToolFacts)
	| { type: "beginEffect"; intent: Intent; consented: boolean }
	| { type: "settleEffect"; index: number; effect: EffectRecord }
	| { type: "print"; lines: string[] }
	| { type: "endProgram"; ending: EventOf<"program.ended">["ending"]; text: string }
	| { type: "diverge"; index: number }
	| { type: "failModelCall"; failure: ProviderFailure }
	| { type: "retryProvider" }
	| { type: "markWorkspace"; tree: string }
	| { type: "endRun"; run: Fields<"run.ended"> }
	| { type: "reportAudit"; revision: number; report: Fields<"audit.reported"> }
	| { type: "failAudit"; revision: number; detail: string }
);

/** What happens in pi's own turns. */
export type TurnInput =
	| { type: "reportStep"; status: "done" | "blocked"; summary: string; failedSibling: string | undefined }
	| { type: "endReply"; reply: Fields<"reply.ended">; asksQuestion: boolean }
	| { type: "failTurn"; failure: ProviderFailure }
	| ({ type: "hearUser"; text: string } & ToolFacts)
	| { type: "noteOtherTurn" };

export interface Update {
	readonly target: "task" | "phase" | "goal";
	readonly id?: number;
	readonly status?: "pending" | "in_progress" | "done" | "blocked" | "paused";
	readonly subject?: string;
	readonly description?: string;
	readonly addBlockedBy?: number[];
	readonly removeBlockedBy?: number[];
	readonly evidence?: string;
	readonly deliverableEvidence?: NonNullable<TaskChange["deliverableEvidence"]>;
	readonly reason?: string;
	readonly summary?: string;
	readonly verification?: string;
}

export type GraphInput =
	| { type: "startTaskPlan"; objective: string; description: string; tasks: TaskSpec[] }
	| { type: "addTask"; task: TaskSpec; phaseId: number | undefined }
	| { type: "updatePlan"; update: Update; fingerprint: string | undefined; failedSibling: string | undefined }
	| {
			type: "requestAudit";
			audit: Fields<"audit.started">;
			/** Absent without checkpoints, when nothing can show that the work is unchanged. */
			exactFingerprint: string | undefined;
			failedSibling: string | undefined;
	  };

export type ControlInput =
	| { type: "pause"; pause: Pause }
	| { type: "escape" }
	| { type: "resume"; grants: Grants; approvesTools?: boolean; redo?: boolean }
	| { type: "cancel" }
	| { type: "retryPlanning" }
	| { type: "retry"; grants: Grants }
	| { type: "accept"; grants: Grants; fingerprint: string }
	| { type: "skipStep" }
	| { type: "abandon" };

export type Input = PlanningInput | LateInput | TurnInput | GraphInput | ControlInput;

/** The events that an input would cause, or why it is refused and what to do instead. */
export type Proposal = Event[] | string;
