import { EVENT_SCHEMAS } from "../../machines/events.ts";
import { execution } from "../../machines/execution.ts";
import { handoff } from "../../machines/handoff.ts";
import { planning } from "../../machines/planning.ts";
import { undo } from "../../machines/undo.ts";

/** A state that is left at once can never be seen. */
function leaves(node) {
	const children = Object.values(node.states);
	if (children.length > 0) return children.flatMap(leaves);
	return node.always?.some(({ guard }) => !guard) ? [] : [node];
}

const STATES = Object.entries({ planning, execution, undo, handoff }).flatMap(([name, machine]) =>
	leaves(machine.root).map(({ path }) => ({ name, path: path.join(".") })),
);

/** Restarting has damage.test.ts. */
const ELSEWHERE = /^event journal\./;

const ALL = [
	...STATES.map(({ name, path }) => `${name} ${path}`),
	...EVENT_SCHEMAS.map(({ properties }) => `event ${properties.type.const}`),
].filter((landmark) => !ELSEWHERE.test(landmark));

const HANDOFF_ONLY = /^handoff |^event (handoff|budget)\./;
const CHECKS_ONLY = [
	/^execution active\.checking$|^undo /,
	/^event ((checks|restore)\..*|effect\.(began|reused)|task\.(reopened|reused)|program\.edited|workspace\.seen)$/,
	/^event (plan\.reopened|program\.rolledBack)$/,
];
const PROGRAMS_ONLY = [
	/^execution (active\.(evaluating|working)|paused\.stuck|closed\.failed)$/,
	/^planning saved$|^event planning\.(drafted|saved)$/,
	/^event (plan\.abandoned|task\.(started|reported|skipped)|(tools|reply|effect|program)\..*)$/,
];
const GRAPHS_ONLY = [
	/^execution (active\.(choosing|auditing)|silent)$/,
	/^planning reviewing$|^event planning\.(proposed|reviewed|confirmed)$/,
	/^event (plan\.(replaced|superseded|completed)|task\.updated|(turn|phase|workspace|run|audit)\..*)$/,
];

const allBut = (patterns) => ALL.filter((landmark) => !patterns.some((pattern) => pattern.test(landmark)));

// A new state or event is demanded of both reference models until it is listed above.
export const PROGRAM_LANDMARKS = allBut([...GRAPHS_ONLY, ...CHECKS_ONLY, HANDOFF_ONLY]);
export const GRAPH_LANDMARKS = allBut([...PROGRAMS_ONLY, ...CHECKS_ONLY, HANDOFF_ONLY]);
export const CHECK_LANDMARKS = ALL.filter((landmark) => CHECKS_ONLY.some((pattern) => pattern.test(landmark)));
export const HANDOFF_LANDMARKS = ALL.filter((landmark) => HANDOFF_ONLY.test(landmark));

/** Names everything that a run can be said to have reached at this point. */
export function landmarks({ state, status }, events) {
	return [
		...STATES.filter(({ name, path }) => state[name].matches(path)).map(({ name, path }) => `${name} ${path}`),
		...events.map(({ type }) => `event ${type}`),
		...status.tasks.map((task) => `task ${task.status}`),
		`pause ${status.pauseReason}`,
	];
}
