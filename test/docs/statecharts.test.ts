import { expect, test } from "vitest";
import { execution } from "../../machines/execution.ts";
import { handoff } from "../../machines/handoff.ts";
import { planning } from "../../machines/planning.ts";
import { undo } from "../../machines/undo.ts";

const idOf = (node) => node.path.join("_") || "any";
const withDescendants = (node) => [node, ...Object.values(node.states).flatMap(withDescendants)];

function states(parent, indent) {
	const children = Object.values(parent.states).flatMap((node) => {
		const inner =
			Object.keys(node.states).length > 0
				? [`${indent}state ${idOf(node)} {`, ...states(node, `${indent}    `), `${indent}}`]
				: [];
		return [`${indent}state "${node.key}" as ${idOf(node)}`, ...inner];
	});
	return [...children, `${indent}[*] --> ${idOf(parent.initial.target[0])}`];
}

/** One arrow for each pair of states. */
function arrows(machine) {
	const moves = withDescendants(machine.root)
		.flatMap((node) => [...[...node.transitions.values()].flat(), ...(node.always ?? [])])
		.filter(({ target }) => target?.length);
	const pairs = Map.groupBy(moves, ({ source, target }) => `${idOf(source)} --> ${idOf(target[0])}`);
	return Array.from(
		pairs,
		([pair, each]) => `    ${pair}: ${[...new Set(each.map(({ eventType }) => eventType || "at once"))].join(", ")}`,
	);
}

test("the statecharts in the manual are those of the machines", async () => {
	const charts = Object.entries({ Planning: planning, Execution: execution, Handoff: handoff, Undo: undo }).map(
		([name, machine]) =>
			[
				`## ${name}`,
				"",
				"```mermaid",
				"stateDiagram-v2",
				...states(machine.root, "    "),
				...arrows(machine),
				"```",
			].join("\n"),
	);
	const preface =
		"Generated from `machines/` by `npm test -- statecharts --update`. Events that leave the state as it is are not drawn, and\nan arrow from `any` holds in every state.";
	await expect(`${["# Statecharts", preface, ...charts].join("\n\n")}\n`).toMatchFileSnapshot(
		"../../docs/statecharts.md",
	);
});
