import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import type { Api, AssistantMessage, Model, RetryPolicy } from "@earendil-works/pi-ai";
import type { ModelRegistry } from "@earendil-works/pi-coding-agent";
import type { Criterion, Finding } from "../../machines/contract.ts";
import type { CheckResult, ProviderFailure } from "../../machines/schemas.ts";

export interface Candidate {
	readonly model: Model<Api>;
	readonly thinking: ThinkingLevel;
}

/** What a side agent needs from pi. */
export interface SideCallHost {
	readonly registry: Pick<ModelRegistry, "streamSimple">;
	/** pi's own `retry` setting, which it applies only to its own conversation. */
	readonly retry?: RetryPolicy;
	/** Called before every request. It may stop the work, through the caller's signal. */
	onRequest(): void;
	/** Called for every response, failed ones too, so that its usage is counted. */
	onResponse(reply: AssistantMessage): void;
}

export interface SideFailure {
	readonly failure: string;
	/** Present if a provider was busy, out of reach, or refused the credentials. */
	readonly fault?: ProviderFailure | undefined;
}

export interface AuditedTask {
	readonly id: number;
	readonly subject: string;
	readonly description: string;
	readonly evidence: string;
	readonly deliverables: readonly {
		readonly target: string;
		readonly description: string;
		readonly evidence: string;
	}[];
}

/** All that the auditor is told. Any of it can be megabytes long. */
export interface AuditBrief {
	readonly objective: string;
	readonly description: string;
	readonly verification: string;
	readonly nonGoals: readonly string[];
	readonly guardrails: readonly string[];
	/** Absent when the whole goal is audited. */
	readonly phase?: { readonly subject: string; readonly description: string };
	/** Numbered from 1. */
	readonly criteria: readonly Criterion[];
	readonly claim?: { readonly summary: string; readonly verification: string };
	readonly tasks: readonly AuditedTask[];
	/** The findings of the last audit of the same criteria. */
	readonly lastReport?: readonly Finding[];
	/** The unified diff since the plan began. Absent without checkpoints. */
	readonly diff?: string;
	/** Files that the model edited outside the work tree, which the diff leaves out. */
	readonly editedElsewhere: readonly string[];
	/** Tests that were there at the start, and have been changed or deleted. */
	readonly changedTests: readonly string[];
}

export interface AuditSetup extends SideCallHost {
	readonly cwd: string;
	/** Tried in order, each once. */
	readonly candidates: readonly Candidate[];
	/** Silence from the model, silence inside a tool, and the total for all candidates. */
	readonly limitsMs: { readonly idle: number; readonly toolIdle: number; readonly total: number };
	/** pi's own `images` setting, which it applies only to its own conversation. */
	readonly images?: { readonly autoResize?: boolean; readonly blockImages?: boolean } | undefined;
	/** What a check gave on these files. */
	resultOf(command: string): CheckResult | undefined;
	/** A few words for the widget. */
	onActivity(text: string): void;
}

/** There is one finding for each criterion, in order. `model` is `provider/id`. */
export type AuditOutcome = { readonly findings: Finding[]; readonly model: string } | SideFailure;
