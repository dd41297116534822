import type { AssistantMessage, Context } from "@earendil-works/pi-ai";
import type { ProviderFailure } from "../../machines/schemas.ts";
import type { SideCallHost } from "../verify/audit-types.ts";
import type { Host } from "./host.ts";
import { describeFailure, missingModel, type ProviderResponse } from "./provider-failure.ts";

/** One request outside the conversation, on pi's current model and credentials, counted in pi's totals. */
export async function callModel(
	host: Host,
	context: Context,
	options: { signal: AbortSignal; maxTokens: number },
): Promise<AssistantMessage | ProviderFailure> {
	const { model, modelRegistry } = host.ctx;
	if (!model) return missingModel("No model is selected.");
	const thinking = host.pi.getThinkingLevel();
	let response: ProviderResponse | undefined;
	const reply = await modelRegistry
		.streamSimple(model, context, {
			signal: options.signal,
			maxTokens: Math.min(options.maxTokens, model.maxTokens),
			...(thinking !== "off" && { reasoning: thinking }),
			onResponse: (received) => {
				response = received;
			},
		})
		.result();
	countUsage(host, reply);
	const hasFailed = reply.stopReason === "error" || reply.stopReason === "aborted";
	return hasFailed ? describeFailure(reply, response, false) : reply;
}

export function sideCallHost(host: Host): SideCallHost {
	return { registry: host.ctx.modelRegistry, onResponse: (reply) => countUsage(host, reply) };
}

function countUsage(host: Host, { provider, model, usage }: AssistantMessage): void {
	if (!host.isClosed && usage.totalTokens > 0) host.pi.appendUsage({ kind: "waymark", provider, model, usage });
}
