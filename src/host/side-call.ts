import type { AssistantMessage, AssistantMessageEvent, Context } from "@earendil-works/pi-ai";
import { SettingsManager } from "@earendil-works/pi-coding-agent";
import type { ProviderFailure } from "../../machines/schemas.ts";
import type { SideCallHost } from "../verify/audit-types.ts";
import type { Host } from "./host.ts";
import { describeFailure, missingModel, type ProviderResponse } from "./provider-failure.ts";

const STREAM_TAIL_LENGTH = 70;
const STREAM_FRAME_MS = 80;
const NO_TIMEOUT_MS = 2 ** 31 - 1;

/** One request outside the conversation, on pi's current model and credentials, counted in pi's totals. */
export async function callModel(
	host: Host,
	context: Context,
	options: { signal: AbortSignal; maxTokens: number },
): Promise<AssistantMessage | ProviderFailure> {
	const { model } = host.ctx;
	if (!model) return missingModel("No model is selected.");
	const thinking = host.pi.getThinkingLevel();
	let response: ProviderResponse | undefined;
	const stream = registryOf(host, piSettings(host)).streamSimple(model, context, {
		signal: options.signal,
		sessionId: host.state.execution.context.plan.id,
		// A router may give 0 for its limit. pi then applies that of the model it routes to.
		maxTokens: Math.min(options.maxTokens, model.maxTokens || options.maxTokens),
		...(thinking !== "off" && { reasoning: thinking }),
		onResponse: (received) => {
			response = received;
		},
	});
	await showStream(host, stream);
	const reply = await stream.result();
	countUsage(host, reply);
	const hasFailed = reply.stopReason === "error" || reply.stopReason === "aborted";
	return hasFailed ? describeFailure(reply, response, false) : reply;
}

async function showStream(host: Host, stream: AsyncIterable<AssistantMessageEvent>): Promise<void> {
	let tail = "";
	let shownAt = 0;
	for await (const event of stream) {
		if (!("delta" in event)) continue;
		tail = (tail + event.delta).slice(-STREAM_TAIL_LENGTH);
		if (Date.now() - shownAt < STREAM_FRAME_MS) continue;
		shownAt = Date.now();
		host.showActivity(tail);
	}
	host.showActivity(undefined);
}

export function sideCallHost(host: Host): SideCallHost {
	const settings = piSettings(host);
	return {
		registry: registryOf(host, settings),
		retry: settings.getRetrySettings(),
		onRequest: () => host.dispatch({ type: "requestModel" }),
		onResponse: (reply) => countUsage(host, reply),
	};
}

function piSettings({ pi }: Host): SettingsManager {
	return SettingsManager.inMemory(pi.getSettings());
}

/** pi applies these settings only to its own conversation. */
function registryOf({ ctx }: Host, manager: SettingsManager): SideCallHost["registry"] {
	const retries = manager.getProviderRetrySettings();
	const thinkingBudgets = manager.getThinkingBudgets();
	const websocketConnectTimeoutMs = manager.getWebSocketConnectTimeoutMs();
	const settings = {
		...retries,
		timeoutMs: retries.timeoutMs ?? (manager.getHttpIdleTimeoutMs() || NO_TIMEOUT_MS),
		transport: manager.getTransport(),
		...(thinkingBudgets && { thinkingBudgets }),
		...(websocketConnectTimeoutMs !== undefined && { websocketConnectTimeoutMs }),
	};
	const { modelRegistry } = ctx;
	return {
		streamSimple: (model, context, options) =>
			modelRegistry.streamSimple(model, context, { ...options, ...settings }),
	};
}

function countUsage(host: Host, { provider, model, usage }: AssistantMessage): void {
	if (!host.isClosed && usage.totalTokens > 0) host.pi.appendUsage({ kind: "waymark", provider, model, usage });
}
