// How the model's turns begin and end, and how its provider fails.

import { endRun } from "../graph/inputs.ts";
import { failure, reply } from "../inputs.ts";
import { late } from "./facts.ts";

export const BEGIN_RUN = { type: "beginRun" };
export const stop = (activity) => (session) => endRun(session, activity);
export const ONLY_TALKS = stop({ usedTools: false });
export const ONLY_LOOKS = stop({ usedTools: true });

export const TEXT = reply("text");
export const QUESTION = reply("text", { asksQuestion: true });
export const BLANK = reply("blank");
export const CUT_OFF = reply("cut_off");

export const failTurn = (kind) => ({ type: "failTurn", failure: failure(kind) });
export const failModelCall = (kind) => late("failModelCall", { failure: failure(kind) });
export const RETRY_PROVIDER = late("retryProvider");
export const RETRY_PLANNING = { type: "retryPlanning" };
