import { randomInt } from "node:crypto";
import { contentText } from "@earendil-works/pi-ai";
import type { Launch } from "../../machines/inputs.ts";
import type { Grants } from "../../machines/schemas.ts";
import type { Host } from "../host/host.ts";
import type { DmlConfig } from "./config.ts";
import type { MemoryMessage } from "./engine/types.ts";
import { type Preflight, recordOf } from "./preflight.ts";

const TURN_MESSAGES = 2;

/** Gathers all that a run depends on, for the journal. Only a caller that has shown the checks may approve them. */
export function prepareLaunch(
	host: Host,
	checked: Preflight,
	config: DmlConfig,
	args: string[],
	grants: Grants,
): Launch {
	const { gasLimit, maxTokens, verbose, debug = false } = config;
	return {
		objective: checked.title,
		description: checked.description,
		grants,
		approvedChecks: [],
		protect: checked.terms.protect,
		program: {
			path: checked.file.path,
			...recordOf(checked),
			args,
			seed: randomInt(2 ** 31),
			gasLimit,
			maxTokens,
			verbose,
			debug,
			memory: importedMemory(host, config),
		},
	};
}

function importedMemory({ ctx }: Host, { contextMode, branchMessageLimit }: DmlConfig): MemoryMessage[] {
	if (contextMode === "isolated") return [];
	return ctx.sessionManager
		.buildSessionProjection()
		.messages.flatMap((message): MemoryMessage[] => {
			if (message.role === "compactionSummary") return [{ role: "system", content: message.summary }];
			if (message.role !== "user" && message.role !== "assistant") return [];
			const content = contentText(message.content).trim();
			return content ? [{ role: message.role, content }] : [];
		})
		.slice(contextMode === "turn" ? -TURN_MESSAGES : -branchMessageLimit);
}
