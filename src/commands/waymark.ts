import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { isAboutPlanning, isOpen } from "../../machines/state.ts";
import type { Host } from "../host/host.ts";
import type { Services } from "../host/services.ts";
import { lines } from "../text.ts";
import { describeJournal } from "../ui/log.ts";
import { describeStanding, describeStatus } from "../ui/standing.ts";
import { parseArguments, splitWords } from "./arguments.ts";
import { accept, resume, retry, skip } from "./go-on.ts";
import { type Reply, refuseIf } from "./handler.ts";
import { COMMANDS, usageOf } from "./usage.ts";

const STOPPED_EARLY: Reply = { kind: "text", text: "Stopped before it started." };

const VERBS_WITH_OBJECT = ["skip", "rewind", "report", "graph"];

export async function waymark(services: Services, args: string, command: ExtensionCommandContext): Promise<Reply> {
	const { host } = services;
	const typed = splitWords(args);
	const verb = typed.find((word) => !word.startsWith("-")) ?? "status";
	const known = new Map(Object.entries(COMMANDS.waymark.verbs ?? {})).get(verb);
	const parsed = parseArguments(typed, known ?? []);
	const rest = parsed.words.filter((_, at) => at !== parsed.words.indexOf(verb));
	const object = VERBS_WITH_OBJECT.includes(verb) && !rest[0]?.startsWith("--") ? rest.shift() : undefined;
	if (verb === "budget") return (await import("./budget.ts")).budget(host, rest.join(" "));
	const stray = known ? rest[0] : verb;
	refuseIf(stray && `/waymark does not know "${stray}". Usage: ${usageOf("waymark")}`);
	switch (verb) {
		case "pause":
			if (host.stopPreparing()) return STOPPED_EARLY;
			host.demand({ type: "pause", pause: { reason: "user", detail: "" } });
			return { kind: "announced", text: describeStanding(host) };
		case "resume":
			return resume(services, parsed);
		case "retry":
			return retry(services, parsed.grants);
		case "skip":
			return skip(services, object, parsed.grants);
		case "accept":
			return accept(services, parsed.grants);
		case "rewind":
			return (await import("./rewind.ts")).rewind(services, object, parsed, command);
		case "report":
			return (await import("./report.ts")).report(services, object);
		case "graph":
			return (await import("./graph.ts")).graph(services, object);
		case "config":
			return (await import("./config.ts")).showConfig(host);
		case "cancel":
			return cancel(services);
		case "log":
			return {
				kind: "text",
				text: lines(...describeJournal(host.ctx.sessionManager.getBranch())) || "The journal is empty.",
			};
		default:
			return parsed.flags.has("json") ? { kind: "text", text: statusLine(host) } : showStatus(host);
	}
}

export function cancel({ host }: Services): Reply {
	if (host.stopPreparing()) return STOPPED_EARLY;
	const wasOpen = isOpen(host.state);
	host.demand({ type: "cancel" });
	return { kind: wasOpen ? "announced" : "text", text: describeStanding(host) };
}

async function showStatus(host: Host): Promise<Reply> {
	const { state } = host;
	if (host.ctx.mode !== "tui" || isAboutPlanning(state) || state.execution.matches("idle")) {
		return { kind: "text", text: describeStatus(host) };
	}
	await (await import("../ui/browser.ts")).openBrowser(host);
	return { kind: "announced", text: "" };
}

/** JSON leaves some characters raw that notices strip, so those are escaped too. */
function statusLine(host: Host): string {
	return JSON.stringify(host.status).replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (char) => {
		return `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
	});
}
