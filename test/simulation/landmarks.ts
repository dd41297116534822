import { KINDS } from "./jobs.ts";

const inMidPlan = (...moves) => moves.map((move) => `${move} in mid-plan`);
const pauses = (...reasons) => reasons.map((reason) => `pause ${reason}`);

/** What even the quick slice must reach. After a change to the moves, look for a seed that does. */
export const QUICK_LANDMARKS = [
	...KINDS.map((kind) => `finished ${kind}`),
	...inMidPlan("misbehave", "say", "abort", "pause", "reopen", "navigate", "rewind"),
	...pauses("user", "interrupted", "budget", "checks", "no_progress"),
	"stepper on scripted-cheap",
	"worker on scripted-cheap",
	"handoff.escalated",
	"program.rolledBack",
	"provider.retried",
	"restore.ended",
	"compaction",
];

/** What a few hundred histories reach, from any seed. */
export const ALL_LANDMARKS = [
	...QUICK_LANDMARKS,
	...inMidPlan("reload", "fork", "compact", "budget", "changeModel", "editFile"),
	...pauses("approval", "blocked"),
	"plan.replaced",
	"task.skipped",
];

export const ENOUGH_FOR_ALL = 300;

export const missing = (wanted, reached) => wanted.filter((landmark) => !reached.has(landmark));
