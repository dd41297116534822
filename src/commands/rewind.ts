import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { taskById } from "../../machines/plan.ts";
import type { Restore } from "../../machines/schemas.ts";
import type { Host } from "../host/host.ts";
import { pointBefore } from "../host/rewind-points.ts";
import type { Services } from "../host/services.ts";
import { headline, lines } from "../text.ts";
import { confirm } from "../ui/dialogs/ask.ts";
import { fitDialog } from "../ui/preview.ts";
import { describeStanding } from "../ui/standing.ts";
import { describeRestored, finishRestore, howToUndo, listRestore, savedStates } from "../verify/undo.ts";
import type { Arguments } from "./arguments.ts";
import { type Reply, refuseIf, taskNumber } from "./handler.ts";

/** pi cannot move to a message of the user's, only to before it. It can move to this. */
const BOOKMARK_ENTRY = "waymark-bookmark";
const NO_CHECKPOINT = "There is no checkpoint of the files for that point, so nothing was changed.";

interface Journey extends Pick<Restore, "cause" | "task"> {
	readonly question: string;
	readonly command: string;
	readonly to: string | undefined;
	/** The entry to which the conversation goes. */
	readonly entry: string | undefined;
}

/** Takes the conversation, the plan and the files back together. The present is saved first. */
export async function rewind(
	services: Services,
	task: string | undefined,
	{ flags, grants }: Arguments,
	command: ExtensionCommandContext,
): Promise<Reply> {
	const { host, workspace } = services;
	const whyBusy = (): string | false =>
		(host.isLive || !host.ctx.isIdle()) && "pi is working. Interrupt it first, or use /waymark pause.";
	refuseIf(whyBusy());

	const journey = flags.has("undo") ? undoing(host, task) : rewinding(host, taskNumber(task, "rewind"));
	const { to, entry } = journey;
	const signal = host.momentSignal;
	const seen = await workspace.tree();
	const preview = seen && to && (await workspace.checkpoints.planRestore(seen, to));
	if (!preview || !to) throw new Error(NO_CHECKPOINT);
	const listed = listRestore(preview);
	const body = listed.length > 0 ? listed : ["No file has to change."];
	if (grants.includes("yes")) host.tell(lines(...body));
	else {
		refuseIf(
			!host.ctx.hasUI && lines(journey.question, ...body, `To do it, run: pi -c -p "${journey.command} --yes"`),
		);
		if (!(await confirm(host, journey.question, fitDialog(host, undefined, body), { signal })))
			return { kind: "text", text: "Nothing was changed." };
	}

	// Files may have been saved while the dialog was open.
	const from = await workspace.tree();
	if (!from) throw new Error("The present files could not be saved, so nothing was changed.");
	refuseIf(whyBusy() || (signal.aborted && "The plan has moved on, so nothing was changed."));
	const leaf = entry && (await moveTo(host, entry, command));
	const { cause, task: subject } = journey;
	host.demand({
		type: "beginRestore",
		restore: { cause, from, to, ...(leaf && { leaf }), ...(subject && { task: subject }) },
	});
	const restored = await finishRestore(services);
	return {
		kind: "text",
		text: lines(restored && describeRestored(restored), howToUndo(host), describeStanding(host)),
	};
}

function rewinding({ state, ctx }: Host, id: number): Journey {
	refuseIf(
		(state.execution.matches("idle") || state.planning.hasTag("open")) && "No plan has begun a task to rewind to.",
	);
	const { context } = state.execution;
	const { leaf, tree } = pointBefore(ctx.sessionManager.getBranch(), context, id);
	const task = headline(taskById(context.plan, id)?.subject ?? "the next step", 80);
	const question = `Take the conversation, the plan and the files back to before task ${id} (${task})?`;
	return { cause: "rewind", task, question, command: `/waymark rewind ${id}`, to: leaf && tree, entry: leaf?.id };
}

function undoing(host: Host, number: string | undefined): Journey {
	const { ctx } = host;
	const saved = savedStates(host);
	const last = number ? saved[Number(number) - 1] : saved.at(-1);
	if (!last) {
		const known = saved.map(({ cause, task }, at) => `${at + 1}. ${cause}${task ? ` to before ${task}` : ""}`);
		throw new Error(
			saved.length > 0
				? lines("These can be undone:", ...known)
				: "Nothing has been rewound or rolled back, so there is nothing to undo.",
		);
	}
	// A fork does not hold the branch that was left.
	const entry = last.leaf && ctx.sessionManager.getEntry(last.leaf)?.id;
	const what = entry ? "the conversation, the plan and the files" : "the files";
	const question = `Put ${what} back as they were before ${number ? "that" : "the last"} ${last.cause}?`;
	return {
		cause: "undo",
		question,
		command: `/waymark rewind --undo ${number ?? saved.length}`,
		to: last.from,
		entry,
	};
}

/** Gives the entry by which to come back. */
async function moveTo({ pi, ctx }: Host, entry: string, command: ExtensionCommandContext): Promise<string | undefined> {
	if (entry === ctx.sessionManager.getLeafId()) return undefined;
	pi.appendEntry(BOOKMARK_ENTRY, {});
	const bookmark = ctx.sessionManager.getLeafId() ?? undefined;
	const { cancelled } = await command.navigateTree(entry, { summarize: false });
	refuseIf(cancelled && "Another extension refused the move in the conversation, so nothing was changed.");
	return bookmark;
}
