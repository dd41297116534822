import { randomUUID } from "node:crypto";
import { Agent, type AgentEvent, type AgentTool, type AgentTurnContext } from "@earendil-works/pi-agent-core";
import {
	type AssistantMessage,
	cleanupSessionResources,
	retryAssistantCall,
	type Tool,
	type ToolCall,
} from "@earendil-works/pi-ai";
import { describeFailure, type ProviderResponse } from "../host/provider-failure.ts";
import { lastCall, verdictReminder } from "../prompts/audit.ts";
import { errorMessage, headline } from "../text.ts";
import type { Candidate, SideCallHost, SideFailure } from "./audit-types.ts";

const MAX_REMINDERS = 2;
const TURNS_AFTER_LAST_CALL = 2;
const CAUSE_LENGTH = 500;

export interface VerdictTool<Verdict> extends Tool {
	/** Returns arguments that fit the schema, or throws what the model must mend. */
	read(sent: unknown): Verdict;
}

interface SideJob<Verdict> {
	readonly systemPrompt: string;
	readonly prompt: string;
	/** Each must limit its own time, because silence is not timed while one runs. */
	readonly tools: readonly AgentTool[];
	readonly verdictTool: VerdictTool<Verdict>;
	readonly maxTurns: number;
	readonly idleMs: number;
	readonly onTool?: (name: string) => void;
}

/** `turns` are those that the model finished before it failed, and `notes` the prose that it wrote in them. */
type SideOutcome<Verdict> =
	{ readonly verdict: Verdict } | (SideFailure & { readonly turns: number; readonly notes: string });

/** Runs a model in a fresh context until it calls the verdict tool. Never waits for a provider to honour an abort. */
export async function runSideAgent<Verdict extends object>(
	host: SideCallHost,
	candidate: Candidate,
	job: SideJob<Verdict>,
	signal: AbortSignal,
): Promise<SideOutcome<Verdict>> {
	if (signal.aborted) return { failure: errorMessage(signal.reason), turns: 0, notes: "" };
	const { promise: outcome, resolve } = Promise.withResolvers<SideOutcome<Verdict>>();
	const { verdictTool } = job;
	// Providers route a conversation to its cache by this.
	const sessionId = randomUUID();
	const notes: string[] = [];
	const over = new AbortController();
	let silence: NodeJS.Timeout | undefined;
	// A whole verdict in a response that is still open, which a late socket error must not lose.
	let streamed: Verdict | undefined;
	let reply: AssistantMessage | undefined;
	let response: ProviderResponse | undefined;
	let turns = 0;
	let reminders = 0;

	const agent = new Agent({
		initialState: {
			systemPrompt: job.systemPrompt,
			model: candidate.model,
			thinkingLevel: candidate.thinking,
			tools: [...job.tools, asAgentTool(verdictTool, (verdict) => end({ verdict }))],
		},
		streamFn: (model, context, options) => {
			host.onRequest();
			signal.throwIfAborted();
			response = undefined;
			return host.registry.streamSimple(model, context, options);
		},
		onResponse: (received) => {
			response = received;
		},
		sessionId,
		toolExecution: "sequential",
		finishTurn: (turn) => {
			if (!over.signal.aborted) steer(turn);
			return { action: "end" };
		},
	});

	function end(result: SideOutcome<Verdict>): void {
		over.abort();
		clearTimeout(silence);
		signal.removeEventListener("abort", onAbort);
		resolve(result);
		agent.abort();
	}

	function fail(cause: string, fault?: SideFailure["fault"]): void {
		const failure = headline(cause, CAUSE_LENGTH);
		end(streamed ? { verdict: streamed } : { failure, fault, turns, notes: notes.join("\n") });
	}

	function onAbort(): void {
		fail(errorMessage(signal.reason));
	}

	function say(content: string): void {
		agent.steer({ role: "user", content, timestamp: Date.now() });
	}

	function steer({ message, toolResults }: AgentTurnContext): void {
		if (hasFailed(message)) return streamed && end({ verdict: streamed });
		if (++turns >= job.maxTurns) fail(`no verdict in ${turns} turns`);
		else if (toolResults.length > 0) {
			if (turns === job.maxTurns - TURNS_AFTER_LAST_CALL) say(lastCall(verdictTool.name));
		} else if (reminders++ < MAX_REMINDERS) say(verdictReminder(verdictTool.name));
		else fail("stopped without a verdict");
	}

	function observe(event: AgentEvent): void {
		if (event.type === "message_end" && event.message.role === "assistant") {
			notes.push(...event.message.content.flatMap((block) => (block.type === "text" ? [block.text] : [])));
			reply = event.message;
			host.onResponse(event.message);
			if (!hasFailed(event.message)) streamed = undefined;
		}
		if (over.signal.aborted) return;
		if (event.type === "message_update" && event.assistantMessageEvent.type === "toolcall_end") {
			streamed ??= verdictIn(event.assistantMessageEvent.toolCall, verdictTool);
		}
		clearTimeout(silence);
		if (event.type === "tool_execution_start") job.onTool?.(event.toolName);
		else silence = setTimeout(fail, job.idleMs, `silent for ${seconds(job.idleMs)}`);
	}

	/** A retry goes on from before the failed reply, so the turns that are paid for are kept. */
	async function takeTurn(): Promise<AssistantMessage> {
		if (reply && hasFailed(reply)) agent.state.messages = agent.state.messages.filter((message) => message !== reply);
		await (reply ? agent.continue() : agent.prompt(job.prompt));
		clearTimeout(silence);
		if (!reply) throw new Error("stopped without a reply");
		return reply;
	}

	async function converse(): Promise<void> {
		while (!over.signal.aborted) {
			const last = await retryAssistantCall(takeTurn, host.retry, over.signal);
			if (!hasFailed(last)) continue;
			const fault = describeFailure(last, response, false);
			const message = `${modelName(candidate)}: ${fault.message}`;
			fail(fault.message, fault.kind === "other" ? undefined : { ...fault, message });
		}
	}

	signal.addEventListener("abort", onAbort);
	agent.subscribe(observe);
	converse()
		// A provider can keep a socket open for the session, and with it a pi that has nothing left to do.
		.finally(() => cleanupSessionResources(sessionId))
		.catch((error: unknown) => fail(errorMessage(error)));
	return outcome;
}

function asAgentTool<Verdict extends object>(
	tool: VerdictTool<Verdict>,
	deliver: (verdict: Verdict) => void,
): AgentTool {
	return {
		name: tool.name,
		label: tool.name,
		description: tool.description,
		parameters: tool.parameters,
		// This runs before pi's validation, which would coerce a wrong value instead of refusing it.
		prepareArguments: (sent) => tool.read(sent),
		execute: async (_id, args) => {
			deliver(tool.read(args));
			return { content: [], details: undefined, terminate: true };
		},
	};
}

function verdictIn<Verdict>(call: ToolCall, tool: VerdictTool<Verdict>): Verdict | undefined {
	try {
		return call.name === tool.name && !call.argumentsError ? tool.read(call.arguments) : undefined;
	} catch {
		// The model hears of the fault when the call is executed.
		return undefined;
	}
}

function hasFailed({ stopReason }: AssistantMessage): boolean {
	return stopReason === "error" || stopReason === "aborted";
}

export function fieldsOf(value: unknown): Readonly<Record<string, unknown>> {
	return typeof value === "object" && value !== null ? { ...value } : {};
}

export function modelName({ model }: Candidate): string {
	return `${model.provider}/${model.id}`;
}

export function seconds(ms: number): string {
	return `${ms / 1000} s`;
}
