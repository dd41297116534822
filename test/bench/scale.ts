import assert from "node:assert/strict";
import { browserPage } from "../../src/ui/browser-lines.ts";
import { outlineOf } from "../../src/ui/plan-text.ts";
import { widgetLines } from "../../src/ui/widget-lines.ts";
import { finishTask, taskPlan } from "../protocol/graph/inputs.ts";
import { refold, Session } from "../protocol/session.ts";
import { timesBaseline } from "./targets.ts";
import { idsUpTo } from "./task-plan.ts";
import { interleave, timed } from "./timing.ts";

const SIZE = { columns: 100, rows: 30 };

const row = (name, rounds, samplerFor) => ({
	name: `${name}, 2,000 tasks / 200 tasks`,
	unit: "ms",
	target: timesBaseline(12),
	measure: () => interleave(rounds, samplerFor(2000), samplerFor(200)),
});

export const scale = [
	row("Fold", 7, folding),
	row(
		"Widget",
		61,
		drawing((state) => widgetLines({ state }, { ...SIZE, isExpanded: true })),
	),
	row(
		"Browser",
		61,
		drawing((state) => browserPage({ state }, { selected: outlineOf(state).current }, SIZE).lines),
	),
];

function sessionWith(count, finished) {
	const plan = taskPlan(idsUpTo(count).map(() => ({})));
	return new Session().given(plan, ...idsUpTo(finished).map((id) => finishTask({ id })));
}

function folding(count) {
	const { branch } = sessionWith(count, count);
	// Every sample folds as many tasks, or the small one would be over before it met a garbage collection.
	const folds = 2000 / count;
	const fold = () => {
		const { tasks } = refold(branch).state.execution.context.plan;
		assert.equal(tasks.filter(({ status }) => status === "done").length, count);
	};
	return async () => (await timed(() => idsUpTo(folds).forEach(fold))) / folds;
}

/** Each drawing follows a finished task, so no cache can answer for it. */
function drawing(draw) {
	return (count) => {
		let finished = count / 2;
		const session = sessionWith(count, finished);
		return () => {
			const { state } = session.given(finishTask({ id: ++finished }));
			const start = performance.now();
			const lines = draw(state);
			const elapsed = performance.now() - start;
			assert.ok(lines.some(({ text }) => text.includes(`Do ${finished + 1}.`)));
			return elapsed;
		};
	};
}
