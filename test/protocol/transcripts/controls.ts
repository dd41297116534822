// The user's controls.

import { RESUME } from "../graph/inputs.ts";
import { FILES, TOOL_FACTS } from "./facts.ts";

export const pause = (reason, more) => ({ type: "pause", pause: { reason, detail: "", ...more } });
export const PAUSE = pause("user");
export const ESCAPE = { type: "escape" };
export const CANCEL = { type: "cancel" };
export const say = (text, facts) => ({ type: "hearUser", text, ...TOOL_FACTS, ...facts });

export const resume = (terms) => ({ ...RESUME, ...terms });
export const CONSENT = resume({ consents: true });

const program = { source: "edited", outline: [] };
/** Resumes a paused plan whose file has changed. */
export const RESUME_EDITED = resume({
	edit: { objective: "Edited", description: "", program, approvedChecks: ["unit"], protect: [] },
});

export const RETRY = { type: "retry", grants: [] };
export const ABANDON = { type: "abandon" };
export const accept = (files = FILES) => ({ type: "accept", grants: [], files });
export const skip = (task) => ({ type: "skip", task, grants: [] });

export const beginRestore = (cause) => ({ type: "beginRestore", restore: { cause, from: "new", to: "old" } });
export const END_RESTORE = { type: "endRestore" };
