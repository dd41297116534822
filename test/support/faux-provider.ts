import { setImmediate } from "node:timers/promises";
import {
	calculateCost,
	createAssistantMessageEventStream,
	createFauxCore,
	createProvider,
	fauxAssistantMessage,
	fauxText,
	fauxToolCall,
	getCurrentSystemPrompt,
	getCurrentTools,
} from "@earendil-works/pi-ai";
import { transformMessages } from "@earendil-works/pi-ai/api/transform-messages";
import { PROVIDER, scriptedModels } from "./pi-config.ts";
import { call, HANG, textOf } from "./script.ts";

/** pi's faux provider, answering from a ScriptedModel. */
export function scriptedProvider(script, options) {
	const faux = createFauxCore({ api: PROVIDER, provider: PROVIDER, models: scriptedModels(options) });
	const stream = (model, context, { onResponse, ...streamOptions } = {}) => {
		const respond = async () => {
			const { signal } = streamOptions;
			const request = { ...describe(model, context), ...(options.withSignals && { signal }) };
			const reply = await replyUnlessAborted(script, request, signal);
			// Left to faux, every response would have status 200 and no headers.
			if (reply) await onResponse?.({ status: reply.status ?? 200, headers: reply.headers ?? {} }, model);
			return toMessage(reply);
		};
		faux.appendResponses([respond]);
		return priced(model, faux.stream(model, context, streamOptions));
	};
	return createProvider({
		id: PROVIDER,
		auth: { apiKey: { name: "Scripted", resolve: async () => ({ auth: {} }) } },
		models: faux.models.map((model) => ({ ...model, compat: options.compat })),
		api: { stream, streamSimple: stream },
	});
}

function describe(model, { messages }) {
	return {
		model: model.id,
		system: getCurrentSystemPrompt(messages),
		tools: getCurrentTools(messages).map((tool) => tool.name),
		// As real providers do: failed responses are dropped, and calls with no result get a placeholder.
		messages: transformMessages(messages, model)
			.filter((message) => message.role !== "system")
			.map(describeMessage),
	};
}

function describeMessage({ role, content, isError }) {
	const text = textOf(content);
	if (role === "toolResult") return { role: "tool", text, isError };
	if (role === "user") return { role, text };
	const calls = content.filter((block) => block.type === "toolCall").map((made) => call(made.name, made.arguments));
	return { role, text, ...(calls.length > 0 && { calls }) };
}

function toMessage(reply) {
	if (!reply) return fauxAssistantMessage([], { stopReason: "aborted" });
	if (reply.status) {
		return fauxAssistantMessage([], { stopReason: "error", errorMessage: `${reply.status} ${reply.error}` });
	}
	const calls = reply.calls.map(({ name, args }) => fauxToolCall(name, args));
	const content = reply.text ? [fauxText(reply.text), ...calls] : calls;
	const finish = calls.length > 0 ? "toolUse" : "stop";
	return fauxAssistantMessage(content, { stopReason: reply.cutOff ? "length" : finish });
}

async function replyUnlessAborted(script, request, signal) {
	// faux runs on microtasks alone, so without this a runaway loop would starve the test's time-out.
	await setImmediate();
	if (signal?.aborted) return undefined;
	const { promise: aborted, resolve } = Promise.withResolvers();
	const onAbort = () => resolve(undefined);
	signal?.addEventListener("abort", onAbort);
	const reply = await Promise.race([script.respond(request), aborted]);
	if (reply === HANG) await aborted;
	signal?.removeEventListener("abort", onAbort);
	return reply === HANG ? undefined : reply;
}

// faux counts tokens but always reports a cost of zero.
function priced(model, source) {
	const stream = createAssistantMessageEventStream();
	void (async () => {
		for await (const event of source) {
			if (event.type === "done") calculateCost(model, event.message.usage);
			stream.push(event);
		}
		stream.end();
	})();
	return stream;
}
