import { stepProgress } from "../../machines/progress.ts";
import type { Grants } from "../../machines/schemas.ts";
import { isOpen } from "../../machines/state.ts";
import { isAboutPlanning } from "../../machines/status.ts";
import { whyNoModel } from "../host/facts.ts";
import type { Host } from "../host/host.ts";
import type { Services } from "../host/services.ts";
import { lines, oneLine } from "../text.ts";
import { askHowToGoOn } from "../ui/announce.ts";
import { STATUS_MARKS } from "../ui/format.ts";
import { describeJournal } from "../ui/log.ts";
import { describeStanding } from "../ui/standing.ts";
import { parseArguments, splitWords } from "./arguments.ts";
import { type Reply, refuseIf, STARTED } from "./handler.ts";
import { COMMANDS, usageOf } from "./usage.ts";

export function waymark(services: Services, args: string): Promise<Reply> | Reply {
	const { host } = services;
	const typed = splitWords(args);
	const verb = typed.find((word) => !word.startsWith("-")) ?? "status";
	const known = new Map(Object.entries(COMMANDS.waymark.verbs ?? {})).get(verb);
	const { words, flags, grants } = parseArguments(typed, known ?? []);
	const stray = known ? words.find((word) => word !== verb) : verb;
	refuseIf(stray && `/waymark does not know "${stray}". Usage: ${usageOf("waymark")}`);
	switch (verb) {
		case "pause":
			host.demand({ type: "pause", pause: { reason: "user", detail: "" } });
			return { kind: "announced", text: describeStanding(host) };
		case "resume":
			return resume(host, grants);
		case "cancel":
			return cancel(services);
		case "log":
			return {
				kind: "text",
				text: lines(...describeJournal(host.ctx.sessionManager.getBranch())) || "The journal is empty.",
			};
		default:
			return { kind: "text", text: flags.has("json") ? statusLine(host) : describeStatus(host) };
	}
}

export function cancel({ host }: Services): Reply {
	const wasOpen = isOpen(host.state);
	host.demand({ type: "cancel" });
	return { kind: wasOpen ? "announced" : "text", text: describeStanding(host) };
}

async function resume(host: Host, grants: Grants): Promise<Reply> {
	const { planning, execution } = host.state;
	const { state, pauseReason } = host.status;
	// A run that was killed just after it ended has nothing left to do but say how it ended.
	if (state === "done" || state === "failed" || (planning.matches("saved") && !pauseReason)) {
		return host.ctx.hasUI ? { kind: "text", text: describeStatus(host) } : STARTED;
	}
	const holdsQuestion =
		execution.matches({ paused: "stuck" }) || (execution.context.pause?.tools && grants.length === 0);
	if (host.ctx.hasUI && holdsQuestion && pauseReason !== "journal") {
		await askHowToGoOn(host, "asked");
		return STARTED;
	}
	if (planning.matches("paused") || planning.matches("awaitingAnswer")) {
		refuseIf(whyNoModel(host));
		if (!(await host.untilIdle(host.momentSignal))) return STARTED;
	}
	host.demand({ type: "resume", grants });
	return host.isLive || host.status.state === "planning" ? STARTED : { kind: "text", text: describeStanding(host) };
}

function describeStatus(host: Host): string {
	const steps = isAboutPlanning(host.state) ? [] : stepProgress(host.state);
	return lines(
		describeStanding(host),
		...steps.map(({ title, status }, index) => `${STATUS_MARKS[status]} ${index + 1}. ${oneLine(title)}`),
		host.status.answer || undefined,
	);
}

/** JSON leaves some characters raw that notices strip, so those are escaped too. */
function statusLine(host: Host): string {
	return JSON.stringify(host.status).replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (char) => {
		return `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
	});
}
