import { and, assign } from "xstate";
import { MAX_REJECTIONS, MAX_RUNS_WITHOUT_PROGRESS, MAX_RUNS_WITHOUT_TOOLS } from "./breakers.ts";
import type { EventOf } from "./events.ts";
import { markWorkspace } from "./execution-context.ts";
import { machine } from "./execution-setup.ts";
import { listIds } from "./graph.ts";
import { applyEdit, recordAudit } from "./plan-edits.ts";

function describeFindings({ findings }: EventOf<"audit.reported">, met: false | null): string {
	const found = findings.filter((finding) => finding.met === met);
	return `criterion ${listIds(found)}: ${found[0]?.evidence ?? ""}`;
}

/** The model works through the task graph, choosing what comes next. */
export const choosing = machine.createStateConfig({
	id: "choosing",
	on: {
		"task.added": { guard: "isLegal", actions: assign(({ context, event }) => applyEdit(context, event)) },
		"task.updated": [
			{
				guard: and(["finishesTask", "isLegal"]),
				actions: [
					assign(({ context, event }) => markWorkspace(applyEdit(context, event), event.tree)),
					"syncJournal",
				],
			},
			{ guard: "isLegal", actions: assign(({ context, event }) => applyEdit(context, event)) },
		],
		"phase.updated": { guard: "isLegal", actions: assign(({ context, event }) => applyEdit(context, event)) },
		"checks.started": { target: "checking", actions: "noteClaim" },
		"audit.started": {
			guard: "isLegal",
			target: "auditing",
			actions: assign({ plan: ({ context, event: { claim } }) => ({ ...context.plan, ...(claim && { claim }) }) }),
		},
		"plan.completed": {
			guard: "isLegal",
			target: "#done",
			actions: assign(({ context, event: { claim, changedTests = [] } }) => ({
				plan: { ...context.plan, claim, changedTests },
				result: claim.summary,
			})),
		},
		"run.ended": [
			{
				guard: "answeredTheUser",
				actions: [
					{ type: "noteTurn", params: { owesAnswer: false } },
					{ type: "continuePlan", params: { answered: true } },
				],
			},
			{
				guard: "usesNoTools",
				target: "#paused",
				actions: [
					"noteRun",
					{
						type: "notePause",
						params: {
							reason: "no_progress",
							detail: `The model stopped ${MAX_RUNS_WITHOUT_TOOLS} times in a row without using a tool.`,
						},
					},
				],
			},
			{
				guard: "makesNoProgress",
				target: "#paused",
				actions: [
					"noteRun",
					{
						type: "notePause",
						params: {
							reason: "no_progress",
							detail: `Neither the plan nor the files changed in ${MAX_RUNS_WITHOUT_PROGRESS} runs.`,
						},
					},
				],
			},
			{
				actions: ["noteRun", { type: "continuePlan", params: { answered: false } }],
			},
		],
		"user.spoke": {
			actions: ["noteGuidance", { type: "noteTurn", params: { owesAnswer: true } }],
		},
		"plan.paused": [
			{ guard: "isByModel", target: "#paused", actions: "noteGivenPause" },
			{ target: "#paused", actions: ["noteGivenPause", "abortTurn"] },
		],
		"plan.cancelled": { target: "#cancelled", actions: "abortTurn" },
	},
});

/** An auditor is at work, inside the tool call that asked for it. */
export const auditing = machine.createStateConfig({
	entry: "syncJournal",
	on: {
		"audit.reported": [
			{
				guard: "couldNotJudge",
				target: "#paused",
				actions: [
					"noteAudit",
					{
						type: "notePause",
						params: ({ event }) => ({
							reason: "audit",
							detail: `The auditor could not judge ${describeFindings(event, null)}`,
						}),
					},
				],
			},
			{
				guard: "approvedInVain",
				target: "#paused",
				actions: [
					"noteAudit",
					{
						type: "notePause",
						params: {
							reason: "no_progress",
							detail:
								"Files keep changing after each approval. If something writes them by itself, have git ignore them.",
						},
					},
				],
			},
			{
				guard: "rejectedTooOften",
				target: "#paused",
				actions: [
					"noteAudit",
					{
						type: "notePause",
						params: ({ event }) => ({
							reason: "audit",
							detail: `Rejected ${MAX_REJECTIONS} times in a row, last on ${describeFindings(event, false)}`,
						}),
					},
				],
			},
			{ target: "choosing", actions: ["noteAudit", "syncJournal"] },
		],
		"audit.failed": {
			target: "#paused",
			actions: [
				assign(({ context, event }) => recordAudit(context, { result: "audit_error", detail: event.detail })),
				{ type: "notePause", params: ({ event }) => ({ reason: "audit", detail: event.detail }) },
			],
		},
		"plan.paused": { target: "#paused", actions: ["noteGivenPause", "abortTurn"] },
		"plan.cancelled": { target: "#cancelled", actions: "abortTurn" },
	},
});
