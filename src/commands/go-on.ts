import { canReopen, holdsQuestion } from "../../machines/decide-override.ts";
import type { Grants } from "../../machines/schemas.ts";
import { whyNoModel } from "../host/facts.ts";
import type { Host } from "../host/host.ts";
import type { Services } from "../host/services.ts";
import { lines } from "../text.ts";
import { reviewEdit } from "../ui/dialogs/edit-review.ts";
import { askHowToGoOn } from "../ui/dialogs/pause-question.ts";
import { describeStanding, describeStatus } from "../ui/standing.ts";
import { describeRestored, finishRestore } from "../verify/undo.ts";
import type { Arguments } from "./arguments.ts";
import { type Reply, refuseIf, STARTED, taskNumber } from "./handler.ts";

const MOVED_ON = "The plan has moved on. See /waymark status.";

export async function resume(services: Services, { flags, grants }: Arguments): Promise<Reply> {
	const { host } = services;
	refuseIf(flags.has("redo") && flags.has("no-redo") && "Give either --redo or --no-redo.");
	const restored = host.isLive ? undefined : await finishRestore(services);
	// A rewind leaves its plan paused, also when it was interrupted.
	if (restored && host.state.undo.context.last?.cause !== "rollback") {
		return stillStanding(host, describeRestored(restored));
	}
	const { planning, execution } = host.state;
	const { state, pauseReason } = host.status;
	// A run that was killed just after it ended has nothing left to do but say how it ended.
	if (state === "done" || state === "failed" || (planning.matches("saved") && !pauseReason)) {
		return host.ctx.hasUI ? { kind: "text", text: describeStatus(host) } : STARTED;
	}
	const edit = execution.matches("paused") ? await reviewEdit(host, grants, "resume") : undefined;
	if (edit === "undecided") return stillStanding(host);
	const isAnswered = edit || (flags.size > 0 && !execution.matches({ paused: "stuck" }));
	if (host.ctx.hasUI && holdsQuestion(host.state) && !isAnswered && pauseReason !== "journal") {
		await askHowToGoOn(services, "asked");
		return STARTED;
	}
	const ledByModel = execution.hasTag("open") && execution.context.plan.kind !== "program";
	const resumesPlanner = planning.matches("paused") || planning.matches("awaitingAnswer");
	refuseIf((ledByModel || resumesPlanner) && whyNoModel(host));
	if (resumesPlanner && !(await host.untilIdle(host.momentSignal))) return STARTED;
	const answersRedo = flags.has("redo") || flags.has("no-redo");
	host.demand({ type: "resume", grants, edit, ...(answersRedo && { redo: flags.has("redo") }) });
	return host.isLive || host.status.state === "planning" ? STARTED : stillStanding(host);
}

/** The plan did not go on. A script hears of that as at the end of any run, with the exit code. */
function stillStanding(host: Host, news?: string): Reply {
	if (host.ctx.hasUI) return { kind: "text", text: lines(news, describeStanding(host)) };
	if (news) host.tell(news);
	return STARTED;
}

export async function retry({ host }: Services, grants: Grants): Promise<Reply> {
	const isHeld = host.state.execution.matches("paused") || canReopen(host.state);
	const edit = isHeld ? await reviewEdit(host, grants, "retry") : undefined;
	if (edit === "undecided") return stillStanding(host);
	host.demand({ type: "retry", grants, edit });
	return STARTED;
}

export function skip({ host }: Services, task: string | undefined, grants: Grants): Reply {
	host.demand({ type: "skip", task: taskNumber(task, "skip"), grants });
	return STARTED;
}

export async function accept({ host, workspace }: Services, grants: Grants): Promise<Reply> {
	const signal = host.momentSignal;
	const files = await workspace.files();
	refuseIf(signal.aborted && MOVED_ON);
	host.demand({ type: "accept", grants, files });
	return STARTED;
}
