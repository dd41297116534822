// What the adapter adds to an input: the tools, the state of the files, and the attempt that asked.

import { attemptOf } from "../graph/inputs.ts";
import { TOOLS } from "../inputs.ts";

export const TOOL_FACTS = { tools: TOOLS, cheapToRedeclare: true };

export const FILES = { fingerprint: "f1", tree: "t1", stamp: "s1" };
export const OTHER_FILES = { fingerprint: "f2", tree: "t2", stamp: "s2" };

/** An input that belongs to the attempt under way. */
export const late = (type, fields) => (session) => ({ type, ...fields, attempt: attemptOf(session) });

export const afterFailure = (input) => ({ ...input, failedSibling: "bash" });
