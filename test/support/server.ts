import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { call, HANG, textOf } from "./script.ts";

/** Serves a ScriptedModel on loopback as an OpenAI Completions endpoint. */
export async function startServer(model) {
	const server = createServer((request, response) => {
		serve(model, request, response).catch((error) => response.destroy(error));
	});
	await once(server.listen(0, "127.0.0.1"), "listening");
	return {
		url: `http://127.0.0.1:${server.address().port}/v1`,
		close: async () => {
			const closed = new Promise((resolve) => server.close(resolve));
			server.closeAllConnections();
			await closed;
		},
	};
}

async function serve(model, request, response) {
	const body = await readText(request);
	const reply = await model.respond(parseRequest(body));
	if (reply === HANG) return;
	if (reply.status) {
		response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
		response.end(JSON.stringify({ error: { message: reply.error } }));
		return;
	}
	response.writeHead(200, { "content-type": "text/event-stream" });
	for (const chunk of chunksOf(reply, body)) response.write(`data: ${JSON.stringify(chunk)}\n\n`);
	response.end("data: [DONE]\n\n");
}

function parseRequest(body) {
	const { model, messages, tools = [] } = JSON.parse(body);
	const isSystem = ({ role }) => role === "system" || role === "developer";
	const system = messages.filter(isSystem);
	// Models that accept tool additions mid-conversation get them on system messages.
	const declared = [...tools, ...system.flatMap((message) => message.tools ?? [])];
	return {
		model,
		system: system.map((message) => textOf(message.content)).join("\n"),
		tools: declared.map((tool) => tool.function.name),
		messages: messages.filter((message) => !isSystem(message)).map(parseMessage),
		body,
	};
}

function parseMessage({ role, content, tool_calls }) {
	const calls = tool_calls?.map((made) => call(made.function.name, JSON.parse(made.function.arguments)));
	return { role, text: textOf(content), ...(calls && { calls }) };
}

function chunksOf({ text, calls, cutOff }, body) {
	const toolCalls = calls.map(({ name, args }, index) => ({
		index,
		id: `call_${randomUUID().slice(0, 8)}`,
		type: "function",
		function: { name, arguments: JSON.stringify(args) },
	}));
	const finish = calls.length > 0 ? "tool_calls" : "stop";
	const input = tokensIn(body);
	const output = tokensIn(text + toolCalls.map((made) => made.function.name + made.function.arguments).join(""));
	return [
		{ choices: [{ index: 0, delta: { role: "assistant", content: text, tool_calls: toolCalls } }] },
		{ choices: [{ index: 0, delta: {}, finish_reason: cutOff ? "length" : finish }] },
		{ choices: [], usage: { prompt_tokens: input, completion_tokens: output, total_tokens: input + output } },
	];
}

function tokensIn(text) {
	return Math.ceil(Buffer.byteLength(text) / 4);
}
