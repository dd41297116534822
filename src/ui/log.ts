import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Event } from "../../machines/events.ts";
import { readEntry } from "../../machines/journal.ts";
import { isJournalEntry } from "../host/entry-types.ts";
import { clip, listOrNone, oneLine } from "../text.ts";

const MAX_LINE_LENGTH = 200;

/** The branch's journal in words, an event a line. */
export function describeJournal(branch: readonly SessionEntry[]): string[] {
	return branch.filter(isJournalEntry).flatMap(({ id, timestamp, data }) => {
		const entry = readEntry(data);
		const time = new Date(timestamp).toLocaleTimeString("en-GB");
		const sentences = typeof entry === "string" ? [`Entry ${id} ${entry}`] : entry.events.flatMap(describeEvent);
		return sentences.map((sentence) => `${time}  ${clip(oneLine(sentence), MAX_LINE_LENGTH)}`);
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
			return `Draft ready: ${event.draft.title} (${event.draft.outline.length} steps)`;
		case "planning.revised":
			return `You asked for a revision: ${event.feedback}`;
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
		case "provider.failed":
			return `The provider failed: ${event.failure.message}`;
		case "provider.retried":
			return "Trying the provider again";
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

function withGrants(grants: readonly string[]): string {
	return grants.length > 0 ? ` with ${grants.map((grant) => `--${grant}`).join(" ")}` : "";
}
