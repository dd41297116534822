import type { Grants } from "../../machines/schemas.ts";
import { isOpen } from "../../machines/state.ts";
import { isAboutPlanning } from "../../machines/status.ts";
import { whyNoModel } from "../host/facts.ts";
import type { Host } from "../host/host.ts";
import type { Services } from "../host/services.ts";
import { lines } from "../text.ts";
import { askHowToGoOn } from "../ui/announce.ts";
import { describeJournal } from "../ui/log.ts";
import { describePlan } from "../ui/plan-text.ts";
import { describeStanding } from "../ui/standing.ts";
import { parseArguments, splitWords } from "./arguments.ts";
import { type Reply, refuseIf, STARTED } from "./handler.ts";
import { COMMANDS, usageOf } from "./usage.ts";

const STOPPED_EARLY: Reply = { kind: "text", text: "Stopped before it started." };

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
			if (host.stopPreparing()) return STOPPED_EARLY;
			host.demand({ type: "pause", pause: { reason: "user", detail: "" } });
			return { kind: "announced", text: describeStanding(host) };
		case "resume":
			refuseIf(flags.has("redo") && flags.has("no-redo") && "Give either --redo or --no-redo.");
			return resume(host, grants, flags.has("redo") || flags.has("no-redo") ? { redo: flags.has("redo") } : {});
		case "retry":
			refuseIf(!host.state.execution.matches("paused") && "No paused plan has anything to retry.");
			host.demand({ type: "retry", grants });
			return STARTED;
		case "accept":
			return accept(services, grants);
		case "cancel":
			return cancel(services);
		case "log":
			return {
				kind: "text",
				text: lines(...describeJournal(host.ctx.sessionManager.getBranch())) || "The journal is empty.",
			};
		default:
			return flags.has("json") ? { kind: "text", text: statusLine(host) } : showStatus(host);
	}
}

export function cancel({ host }: Services): Reply {
	if (host.stopPreparing()) return STOPPED_EARLY;
	const wasOpen = isOpen(host.state);
	host.demand({ type: "cancel" });
	return { kind: wasOpen ? "announced" : "text", text: describeStanding(host) };
}

async function resume(host: Host, grants: Grants, terms: { redo?: boolean }): Promise<Reply> {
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
	const ledByModel = execution.hasTag("open") && execution.context.plan.kind !== "program";
	const resumesPlanner = planning.matches("paused") || planning.matches("awaitingAnswer");
	refuseIf((ledByModel || resumesPlanner) && whyNoModel(host));
	if (resumesPlanner) {
		if (!(await host.untilIdle(host.momentSignal))) return STARTED;
	}
	host.demand({ type: "resume", grants, ...terms });
	return host.isLive || host.status.state === "planning" ? STARTED : { kind: "text", text: describeStanding(host) };
}

async function accept({ host, workspace }: Services, grants: Grants): Promise<Reply> {
	const signal = host.momentSignal;
	const { value: fingerprint } = await workspace.fingerprint();
	refuseIf(signal.aborted && "The plan has moved on. See /waymark status.");
	host.demand({ type: "accept", grants, fingerprint });
	return STARTED;
}

async function showStatus(host: Host): Promise<Reply> {
	const { state } = host;
	if (host.ctx.mode !== "tui" || isAboutPlanning(state) || state.execution.matches("idle")) {
		return { kind: "text", text: describeStatus(host) };
	}
	await (await import("../ui/browser.ts")).openBrowser(host);
	return { kind: "announced", text: "" };
}

function describeStatus(host: Host): string {
	const { state, status } = host;
	return lines(
		describeStanding(host),
		...(isAboutPlanning(state) ? [] : describePlan(state)),
		status.answer || undefined,
	);
}

/** JSON leaves some characters raw that notices strip, so those are escaped too. */
function statusLine(host: Host): string {
	return JSON.stringify(host.status).replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (char) => {
		return `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
	});
}
