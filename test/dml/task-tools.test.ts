import { fauxAssistantMessage, fauxToolCall } from "@earendil-works/pi-ai";
import { expect, test } from "vitest";
import { readCalls } from "../../src/dml/effects/task-tools.ts";

test("a model whose arguments were not JSON is told so, and not that one is missing", () => {
	const request = { kind: "task", text: "Go", memory: [], outputs: [], tools: [], turns: [] };
	const broken = { ...fauxToolCall("finish", {}), argumentsError: "Not valid JSON" };
	expect(readCalls(request, fauxAssistantMessage([broken]))).toMatchObject([{ complaint: "Not valid JSON" }]);
});
