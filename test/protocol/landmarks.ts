import { EVENT_SCHEMAS } from "../../machines/events.ts";
import { execution } from "../../machines/execution.ts";
import { planning } from "../../machines/planning.ts";

function leaves(node) {
	const children = Object.values(node.states);
	return children.length > 0 ? children.flatMap(leaves) : [node];
}

const STATES = Object.entries({ planning, execution }).flatMap(([name, machine]) =>
	leaves(machine.root).map(({ path }) => ({ name, path: path.join(".") })),
);

const ALL = [
	...STATES.map(({ name, path }) => `${name} ${path}`),
	...EVENT_SCHEMAS.map(({ properties }) => `event ${properties.type.const}`),
	// These have tests of their own: damage.test.ts and consent.test.ts.
]
	.filter((landmark) => !["event journal.restarted", "event effect.began"].includes(landmark))
	// The reference models have no checks, edits or restores.
	.filter(
		(landmark) =>
			!/active\.check|^event (checks|restore|handoff|budget|context)\.|\.(seen|edited|reused)$|task\.reopened/.test(
				landmark,
			),
	);

const PROGRAMS_ONLY = [
	/^execution (active\.(evaluating|working)|paused\.stuck|closed\.failed)$/,
	/^planning saved$|^event planning\.(drafted|saved)$/,
	/^event (plan\.(abandoned|reopened)|task\.(started|reported|skipped)|(tools|reply|effect|program)\..*)$/,
];
const GRAPHS_ONLY = [
	/^execution (active\.(choosing|auditing)|silent)$/,
	/^planning reviewing$|^event planning\.(proposed|reviewed|confirmed)$/,
	/^event (plan\.(replaced|superseded|completed)|task\.updated|(turn|phase|workspace|run|audit)\..*)$/,
];

const allBut = (patterns) => ALL.filter((landmark) => !patterns.some((pattern) => pattern.test(landmark)));

// A new state or event is demanded of both models until it is listed above.
export const PROGRAM_LANDMARKS = allBut(GRAPHS_ONLY);
export const GRAPH_LANDMARKS = allBut(PROGRAMS_ONLY);

/** Names everything that a run can be said to have reached at this point. */
export function landmarks({ state, status }, events) {
	return [
		...STATES.filter(({ name, path }) => state[name].matches(path)).map(({ name, path }) => `${name} ${path}`),
		...events.map(({ type }) => `event ${type}`),
		...status.tasks.map((task) => `task ${task.status}`),
		`pause ${status.pauseReason}`,
	];
}
