import type { CustomEntry, SessionEntry } from "@earendil-works/pi-coding-agent";

export const JOURNAL_ENTRY = "waymark";
/** The name that DML users' scripts look for. */
export const RESULT_MESSAGE = "deepclause-result";
export const STATUS_MESSAGE = "waymark-status";
export const GUIDANCE_MESSAGE = "waymark-guidance";
/** Stored empty, and filled in for each request that should see it. So no summary or later model ever does. */
export const NUDGE_MESSAGE = "waymark-prewalk";
const OWN_MESSAGES = [RESULT_MESSAGE, STATUS_MESSAGE, GUIDANCE_MESSAGE, NUDGE_MESSAGE];
export const MASK_OPENING = "[Masked";
/** Only for the transcript. pi keeps custom entries out of the model's context. */
export const REPORT_ENTRY = "waymark-report";
export const GRAPH_ENTRY = "waymark-graph";

export function isJournalEntry(entry: SessionEntry): entry is CustomEntry {
	return entry.type === "custom" && entry.customType === JOURNAL_ENTRY;
}

/** The user or another extension speaks, so what the model says next is for them. */
export function changesSubject(entry: SessionEntry): boolean {
	if (entry.type === "message") return entry.message.role === "user";
	return entry.type === "custom_message" && !OWN_MESSAGES.includes(entry.customType);
}

/** One of our pointers, in place of a tool's result. */
export function isMask(entry: SessionEntry): boolean {
	const [first] = entry.type === "context_edit" ? (entry.replacement?.content ?? []) : [];
	return typeof first === "object" && first.type === "text" && first.text.startsWith(MASK_OPENING);
}
