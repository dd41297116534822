import type { CustomEntry, SessionEntry } from "@earendil-works/pi-coding-agent";

export const JOURNAL_ENTRY = "waymark";
/** The name that DML users' scripts look for. */
export const RESULT_MESSAGE = "deepclause-result";
export const STATUS_MESSAGE = "waymark-status";
export const GUIDANCE_MESSAGE = "waymark-guidance";
/** Only for the transcript. pi keeps custom entries out of the model's context. */
export const REPORT_ENTRY = "waymark-report";
export const GRAPH_ENTRY = "waymark-graph";

export function isJournalEntry(entry: SessionEntry): entry is CustomEntry {
	return entry.type === "custom" && entry.customType === JOURNAL_ENTRY;
}
