import { awaitsFirstEdit, showsNudge, wantedSelection } from "../../../machines/decide-handoff.ts";
import { verdictInTheWay } from "../../../machines/decide-override.ts";
import { nextMove } from "../../../machines/graph.ts";
import { offeredTools, withheldTools } from "../../../machines/scope.ts";
import { isModelsTurn } from "../../../machines/state.ts";

const pathOf = (value) => (typeof value === "string" ? value : Object.entries(value)[0].join("."));

function moveIn({ execution }) {
	if (!execution.hasTag("open") || execution.context.plan.kind === "program") return undefined;
	const { kind, task, tasks = [task], phase } = nextMove(execution.context.plan);
	return [kind, ...[...tasks, phase].flatMap((item) => item?.id ?? [])].join(" ");
}

/** All that the adapter and the screens read of a session. */
export function viewOf({ state, status, fold }) {
	const machines = ["planning", "execution", "handoff", "undo"];
	const tasks = status.tasks.map((task) => [task.status, ...["verified", "passed"].filter((mark) => task[mark])]);
	return {
		state: Object.fromEntries(machines.map((name) => [name, pathOf(state[name].value)])),
		...state.execution.context,
		planning: state.planning.context,
		handoff: state.handoff.context,
		undo: state.undo.context,
		nextCap: state.nextCap,
		damage: fold.damage,
		status: { ...status, tasks: tasks.map((words) => words.join(" ")) },
		offeredTools: offeredTools(state).join(" "),
		withheldTools: withheldTools(state).join(" "),
		isModelsTurn: isModelsTurn(state),
		nextMove: moveIn(state),
		verdictInTheWay: verdictInTheWay(state),
		wantedSelection: wantedSelection(state),
		awaitsFirstEdit: awaitsFirstEdit(state),
		showsNudge: showsNudge(state),
	};
}
