import type { GoalProposal } from "./contract.ts";
import type { Event, EventOf } from "./events.ts";
import type {
	Cap,
	Draft,
	Files,
	Grants,
	Intent,
	Pause,
	ProgramSpec,
	ProviderFailure,
	Restore,
	Round,
	Selection,
	Step,
	StepTrace,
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
	/** In words, if the open plan has spent its budget. */
	readonly overBudget?: string | undefined;
	/** The budget that the settings give a new plan. */
	readonly standingCap?: Cap | undefined;
	/** The same, for an open plan that the user takes up again and that has never had a budget. */
	readonly lateCap?: Cap | undefined;
}

export interface ToolFacts {
	readonly tools: readonly ToolFact[];
	readonly cheapToRedeclare: boolean;
	/** Outputs are masked, or are likely to be, so a step needs the tool that gets them back. */
	readonly masks?: boolean;
	/** The checkpoint from which a step would begin. */
	readonly tree?: string | undefined;
}

export interface Launch {
	readonly objective: string;
	readonly description: string;
	readonly grants: Grants;
	readonly program: ProgramSpec;
	readonly approvedChecks: string[];
	readonly protect: string[];
}

export type PlanningInput =
	| { type: "startPlanning"; request: Omit<Fields<"planning.started">, "id"> }
	| ({ type: "startProgram" } & Launch)
	| { type: "submitDraft"; draft: Draft }
	| { type: "reviseDraft"; feedback: string; kind?: GoalProposal["kind"] }
	| { type: "saveDraft"; path: string; run?: Launch }
	| { type: "proposeGoal"; proposal: GoalProposal }
	| { type: "reviewProposal"; planning: string; review: Fields<"planning.reviewed"> }
	| { type: "failReview"; planning: string; failure: ProviderFailure }
	| { type: "confirmGoal"; checksShown: boolean; tree: string | undefined };

/** What a running program asks for. */
export type ProgramInput =
	| ({ type: "requestStep"; task: TaskSpec & { step: Step } } & ToolFacts)
	| { type: "beginEffect"; intent: Intent; consented: boolean }
	| ({ type: "settleEffect" } & Fields<"effect.settled">)
	| { type: "reuseEffect"; index: number; hash: string }
	| { type: "seeWorkspace"; tree: string; isAfterWork: boolean }
	/** With no `from`, no file has to change. */
	| { type: "beginRollback"; checkpoint: number; from: string | undefined; to: string; consented: boolean }
	| { type: "print"; lines: string[] }
	| {
			type: "endProgram";
			ending: EventOf<"program.ended">["ending"];
			text: string;
			/** Needed once the program has had a step or an audit. */
			closing?: ToolFacts & { files: Files; changedTests: string[] };
	  }
	| { type: "diverge"; index: number };

/** Results that arrive later name the attempt that they belong to. */
export type LateInput = { attempt: string } & (
	| ProgramInput
	| { type: "reportChecks"; round: Round; maxAttempts: number }
	| { type: "failModelCall"; failure: ProviderFailure }
	| { type: "retryProvider" }
	| { type: "markWorkspace"; tree: string }
	| { type: "endRun"; run: Fields<"run.ended"> }
	| { type: "reportAudit"; revision: number; report: Fields<"audit.reported"> }
	| { type: "failAudit"; revision: number; detail: string }
);

/** What happens in pi's own turns. */
export type TurnInput =
	| {
			type: "reportStep";
			status: "done" | "blocked";
			summary: string;
			outputs?: unknown;
			trace?: StepTrace | undefined;
			tree?: string | undefined;
			failedSibling: string | undefined;
			/** The model has yet to see a message that the user has just sent. */
			isUserWaiting?: boolean;
	  }
	| { type: "endReply"; reply: Fields<"reply.ended">; asksQuestion: boolean }
	| { type: "failTurn"; failure: ProviderFailure }
	/** `joinsPlanner`: it was queued in the run in which the planner worked. */
	| ({ type: "hearUser"; text: string; joinsPlanner?: boolean } & ToolFacts);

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
	| {
			type: "updatePlan";
			update: Update;
			fingerprint: string | undefined;
			tree?: string | undefined;
			changedTests?: string[] | undefined;
			failedSibling: string | undefined;
	  }
	| {
			type: "requestAudit";
			audit: Fields<"audit.started">;
			/** Absent without checkpoints, when nothing can show that the work is unchanged. */
			exactFingerprint: string | undefined;
			failedSibling: string | undefined;
	  };

/** The program as its file now reads, approved by the user. */
export type Edit = Fields<"program.edited">;

export type ControlInput =
	| { type: "pause"; pause: Pause }
	| { type: "escape" }
	| { type: "resume"; grants: Grants; consents?: boolean; redo?: boolean; edit?: Edit | undefined }
	| { type: "cancel" }
	| { type: "retryPlanning" }
	| { type: "retry"; grants: Grants; edit?: Edit | undefined }
	| { type: "accept"; grants: Grants; files: Files }
	| { type: "skip"; task: number; grants: Grants }
	| { type: "abandon" }
	| { type: "beginRestore"; restore: Restore }
	| { type: "endRestore" }
	| { type: "setBudget"; cap: Cap }
	| { type: "requestModel" }
	| { type: "detectLoop"; detail: string };

export interface TurnFacts {
	readonly usedTools: boolean;
	readonly listedTodos: boolean;
	/** An edit or write was tried, or a command changed source files. */
	readonly edited: boolean;
	/** The model has a tool for a plan or a to-do list. */
	readonly canList: boolean;
}

export type HandoffInput =
	| { type: "arm"; terms: Fields<"handoff.armed"> }
	| { type: "disarm"; why: string }
	| { type: "retarget"; target: Selection }
	| { type: "chooseModel"; selection: Selection }
	| { type: "beginRun" }
	| ({ type: "endTurn" } & TurnFacts);

export type Input = PlanningInput | LateInput | TurnInput | GraphInput | ControlInput | HandoffInput;

/** The events that an input would cause, or why it is refused and what to do instead. */
export type Proposal = Event[] | string;
