import { homedir } from "node:os";
import { fauxAssistantMessage, fauxToolCall } from "@earendil-works/pi-ai";
import { expect, test } from "vitest";
import { editedPaths } from "../../src/verify/session-edits.ts";

test("an edited path is read as pi's tools read it", () => {
	const message = fauxAssistantMessage([
		fauxToolCall("write", { path: "~/notes" }),
		fauxToolCall("edit", { path: "~backup" }),
		fauxToolCall("read", { path: "a" }),
	]);
	expect(editedPaths({ type: "message", message })).toEqual([`${homedir()}/notes`, "~backup"]);
});
