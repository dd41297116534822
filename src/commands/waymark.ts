import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { isAboutPlanning, isOpen } from "../../machines/state.ts";
import type { Host } from "../host/host.ts";
import type { Services } from "../host/services.ts";
import { describeJournal } from "../ui/log.ts";
import { describeStanding, describeStatus } from "../ui/standing.ts";
import { type Arguments, parseArguments, splitWords } from "./arguments.ts";
import { accept, resume, retry, skip } from "./go-on.ts";
import type { Reply } from "./handler.ts";
import { intendedFlag, listVerbs, unknownVerb, verbUsage } from "./help.ts";
import { verbsOf, type WaymarkVerb } from "./usage.ts";

const STOPPED_EARLY: Reply = { kind: "text", text: "Stopped before it started." };

/** What follows the verb. */
interface Call extends Arguments {
	readonly object: string | undefined;
	readonly command: ExtensionCommandContext;
}

const VERBS: Record<WaymarkVerb, (services: Services, call: Call) => Promise<Reply> | Reply> = {
	status: ({ host }, { flags }) => (flags.has("json") ? { kind: "text", text: statusLine(host) } : showStatus(host)),
	pause,
	resume,
	cancel,
	retry: (services, { grants }) => retry(services, grants),
	accept: (services, { grants }) => accept(services, grants),
	skip: (services, { object, grants }) => skip(services, object, grants),
	rewind: async (services, call) => (await import("./rewind.ts")).rewind(services, call.object, call, call.command),
	report: async (services, { object }) => (await import("./report.ts")).report(services, object),
	graph: async (services, { object }) => (await import("./graph.ts")).graph(services, object),
	budget: async ({ host }, { words }) => (await import("./budget.ts")).budget(host, words.join(" ")),
	log: showLog,
	config: async ({ host }) => (await import("./config.ts")).showConfig(host),
	help: () => ({ kind: "text", text: listVerbs("waymark") }),
};

export async function waymark(services: Services, args: string, command: ExtensionCommandContext): Promise<Reply> {
	const typed = splitWords(args);
	const at = typed.findIndex((word) => !word.startsWith("-"));
	const word = typed.includes("--help") ? "help" : (typed[at]?.toLowerCase() ?? "status");
	const verb = verbsOf("waymark").get(word);
	if (!verb) throw new Error(unknownVerb("waymark", word));
	const parsed = parseArguments(
		typed.filter((_, index) => index !== at),
		verb.flags ?? [],
	);
	const [first, second] = parsed.words;
	const object = verb.object && !first?.startsWith("--") ? first : undefined;
	const stray = object ? second : first;
	// A cap may be several words, as in "30 min".
	if (stray && word !== "budget" && word !== "help") {
		const meant = intendedFlag(stray, verb.flags ?? []);
		const advice = meant ? `Did you mean ${meant}?` : `Usage: ${verbUsage("waymark", word, verb)}`;
		throw new Error(`/waymark ${word} does not take "${stray}". ${advice}`);
	}
	return VERBS[word as WaymarkVerb](services, { ...parsed, object, command });
}

function pause({ host }: Services): Reply {
	if (host.stopPreparing()) return STOPPED_EARLY;
	const wasInterrupted = host.status.pauseReason === "interrupted";
	host.demand({ type: "pause", pause: { reason: "user", detail: "" } });
	return { kind: wasInterrupted ? "text" : "announced", text: describeStanding(host) };
}

function showLog({ host }: Services): Reply {
	const text = describeJournal(host.ctx.sessionManager.getBranch()).join("\n");
	return { kind: "text", text: text || "The journal is empty." };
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
