import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { describeFaults } from "../../machines/checks.ts";
import type { Event } from "../../machines/events.ts";
import { readEntry } from "../../machines/journal.ts";
import { conclude } from "../../machines/plan-edits.ts";
import type { TaskChange } from "../../machines/schemas.ts";
import { isJournalEntry } from "../host/entry-types.ts";
import { headline, listOrNone } from "../text.ts";
import { counted, formatCap } from "./format.ts";

const MAX_LINE_LENGTH = 200;

/** The branch's journal in words, an event a line. */
export function describeJournal(branch: readonly SessionEntry[]): string[] {
	return branch.filter(isJournalEntry).flatMap(({ id, timestamp, data }) => {
		const entry = readEntry(data);
		const time = new Date(timestamp).toLocaleTimeString("en-GB");
		const sentences = typeof entry === "string" ? [`Entry ${id} ${entry}`] : entry.events.flatMap(describeEvent);
		return sentences.map((sentence) => `${time}  ${headline(sentence, MAX_LINE_LENGTH)}`);
	});
}

function describeEvent(event: Event): string | string[] {
	switch (event.type) {
		case "planning.started":
			return `Planning started: ${event.request}`;
		case "planning.stopped":
			return event.question ? `The planner asked: ${event.question}` : "The planner stopped without a plan";
		case "planning.answered":
			return "You answered the planner";
		case "planning.drafted":
			return `Draft ready: ${event.draft.title} (${counted(event.draft.outline.length, "step")})`;
		case "planning.revised":
			return `You asked for a revision: ${event.feedback}`;
		case "planning.proposed":
			return `Proposed: ${event.proposal.objective}`;
		case "planning.reviewed":
			return `Review: ${event.decision} ${event.reason}`;
		case "planning.confirmed":
			return "You confirmed the contract";
		case "plan.replaced":
			return `The model replaced the plan: ${event.objective}`;
		case "plan.superseded":
			return "Your command replaced the Task Plan";
		case "plan.completed":
			return `Closed: ${event.claim.summary}`;
		case "turn.escaped":
			return "Stopped by you";
		case "task.updated":
			return describeChange(`Task ${event.task}`, event.change);
		case "phase.updated":
			return describeChange(`Phase ${event.phase}`, event.change);
		case "workspace.marked":
		case "checks.started":
		case "effect.reused":
		case "program.rolledBack":
		case "restore.ended":
			return [];
		case "workspace.seen":
			return event.isForeign ? "Files changed while the program was not working" : [];
		case "checks.reported":
			return [
				...event.round.results.map(({ command, outcome }) => `Check (${outcome.replaceAll("_", " ")}): ${command}`),
				...describeFaults({ ...event.round, results: [] })
					.split("\n")
					.filter(Boolean),
			];
		case "budget.set":
			return `Budget${event.plan ? "" : " for the next plan"}: ${formatCap(event.cap) || "none"}`;
		case "handoff.armed":
			return `Prewalk armed, from ${event.planner.model} to ${event.target.model}`;
		case "handoff.retargeted":
			return `Prewalk now hands over to ${event.target.model}`;
		case "handoff.rearmed":
			return "The new plan starts on the planner";
		case "handoff.nudged":
		case "handoff.pushed":
		case "handoff.worked":
		case "handoff.opened":
			return [];
		case "handoff.switched":
			return "Handed over to the executor";
		case "handoff.escalated":
			return `The planner took the work back: ${event.why}`;
		case "handoff.returned":
			return "Handed back to the executor";
		case "handoff.overridden":
			return `You chose ${event.selection.model}`;
		case "handoff.stopped":
			return `Prewalk off. ${event.why}`;
		case "checks.accepted":
			return "You accepted what the checks objected to";
		case "plan.reopened":
			return "You took up the failed plan again";
		case "program.edited":
			return "You approved an edit of the plan's file";
		case "task.reopened":
			return `You sent task ${event.task} back for repair`;
		case "task.reused":
			return `Task ${event.task} is kept from before the edit`;
		case "restore.began":
			return `Files put back (${event.restore.cause}) ${event.restore.task ?? ""}`;
		case "run.ended":
			return `The model stopped with the plan open${event.usedTools ? "" : ", having used no tool"}`;
		case "audit.started":
			return `Audit of ${event.phase ? `phase ${event.phase}` : "the goal"} started`;
		case "audit.reported":
			return `Audit by ${event.model}: ${conclude(event.findings).replace("audit_error", "could not judge")}`;
		case "audit.failed":
			return `The audit failed: ${event.detail}`;
		case "audit.accepted":
			return "You overruled the audit";
		case "audit.reopened":
			return "You asked for another audit";
		case "planning.saved":
			return `Saved as ${event.path}`;
		case "planning.paused":
		case "plan.paused":
			return `Paused (${event.pause.reason}) ${event.pause.detail}`;
		case "planning.resumed":
		case "plan.resumed":
			return `Resumed${withGrants(event.grants)}`;
		case "planning.cancelled":
		case "plan.cancelled":
			return "Cancelled by you";
		case "plan.started":
			return `Started ${event.program?.path ?? event.objective}${withGrants(event.grants)}`;
		case "plan.abandoned":
			return "You let the plan fail";
		case "tools.scoped":
			return `Tools withheld from the model: ${listOrNone(event.withheld)}`;
		case "task.added":
			return `Task added: ${event.task.subject}`;
		case "task.started":
			return `Task ${event.task} started`;
		case "task.reported":
			return `Task ${event.task} ${event.status}: ${event.summary}`;
		case "task.skipped":
			return `Task ${event.task} skipped by you`;
		case "reply.ended":
			return `The model stopped without a report: ${event.text || `its reply was ${event.ending.replace("_", " ")}`}`;
		case "user.spoke":
			return `You said: ${event.text}`;
		case "planning.failed":
		case "provider.failed":
			return `The provider failed: ${event.failure.message}`;
		case "planning.retried":
		case "provider.retried":
			return "Trying the provider again";
		case "effect.began":
			return `Began: ${event.intent.label}`;
		case "effect.settled": {
			const { label, result } = event.effect;
			return `${label} ${result.ok ? `gave ${JSON.stringify(result.value)}` : `failed: ${result.reason}`}`;
		}
		case "program.printed":
			return event.lines.map((line) => `Output: ${line}`);
		case "program.ended":
			return `The program ${event.ending}: ${event.text}`;
		case "journal.restarted":
			return `The journal goes on from entry ${event.after}, past the damage`;
	}
}

function describeChange(item: string, { status, summary }: TaskChange): string {
	return `${item} ${status?.replace("_", " ") ?? "edited"}${summary ? `: ${summary}` : ""}`;
}

function withGrants(grants: readonly string[]): string {
	return grants.length > 0 ? ` with ${grants.map((grant) => `--${grant}`).join(" ")}` : "";
}
