import { assertEvent, assign, setup } from "xstate";
import { adapterActions } from "./actions.ts";
import { countRun } from "./breakers.ts";
import { recordRound } from "./check-records.ts";
import { claimedTask } from "./checks.ts";
import type { EventOf, ExecutionEvent } from "./events.ts";
import { type Execution, markWorkspace, resume, start } from "./execution-context.ts";
import { guards } from "./execution-guards.ts";
import { conclude, recordAudit } from "./plan-edits.ts";
import type { Pause } from "./schemas.ts";
import { reportTask, startTask } from "./steps.ts";

/** xstate types a named action for every event. This narrows it to the one that it is written for. */
function on<Name extends ExecutionEvent["type"]>(
	type: Name,
	change: (context: Execution, event: EventOf<Name>) => Partial<Execution>,
): (args: { context: Execution; event: ExecutionEvent }) => Partial<Execution> {
	return ({ context, event }) => {
		assertEvent(event, type);
		return change(context, event as EventOf<Name>);
	};
}

/** The execution machine's named actions. Those that begin with `note` change its context. */
export const machine = setup({
	types: { context: {} as Execution, events: {} as ExecutionEvent, tags: {} as "open" },
	guards,
	actions: {
		...adapterActions(
			"evaluate",
			"promptStep",
			"nudge",
			"promptPlan",
			"continuePlan",
			"markWorkspace",
			"waitOutOutage",
			"abortTurn",
			"syncJournal",
			"announceStanding",
			"announceResult",
			"announceDropped",
		),
		notePause: assign({ pause: (_, pause: Pause) => pause }),
		noteTurn: assign({ turn: ({ context }, change: Partial<Execution["turn"]>) => ({ ...context.turn, ...change }) }),
		noteStart: assign(on("plan.started", (_, event) => start(event))),
		noteGivenPause: assign(on("plan.paused", (_, { pause }) => ({ pause }))),
		noteResume: assign(on("plan.resumed", resume)),
		noteWorkspace: assign(on("workspace.marked", (context, { tree }) => markWorkspace(context, tree))),
		noteGuidance: assign(
			on("user.spoke", ({ plan }, { text }) => ({ plan: { ...plan, guidance: [...plan.guidance, text] } })),
		),
		noteTaskStart: assign(on("task.started", startTask)),
		noteReport: assign(on("task.reported", reportTask)),
		noteEnding: assign(on("program.ended", (_, { text }) => ({ result: text }))),
		noteRun: assign(
			on("run.ended", ({ breakers }, run) => ({ breakers: countRun(breakers, run), outage: undefined })),
		),
		noteClaim: assign(
			on("checks.started", (context, { claim }) => {
				const isSameWork = claim.type === context.claim?.type && claimedTask(claim) === claimedTask(context.claim);
				return { claim, failedRound: isSameWork ? context.failedRound : undefined };
			}),
		),
		noteRound: assign(on("checks.reported", (context, { round }) => recordRound(context, round))),
		noteAudit: assign(
			on("audit.reported", (context, { fingerprint, findings, model }) =>
				recordAudit(context, { result: conclude(findings), fingerprint, findings, model }),
			),
		),
	},
});
