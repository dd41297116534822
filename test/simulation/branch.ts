import { EMPTY_FOLD, foldEntry } from "../../machines/journal.ts";
import { isJournalEntry } from "../../src/host/entry-types.ts";
import { textOf } from "../support/script.ts";

const folds = new WeakMap();

/** The fold at an entry depends only on those before it, so each is worked out once. */
function foldPast(fold, entry) {
	if (!folds.has(entry)) folds.set(entry, foldEntry(fold, entry.id, entry.data));
	return folds.get(entry);
}

export function freshFold(branch) {
	return branch.filter(isJournalEntry).reduce(foldPast, EMPTY_FOLD);
}

/** The instructions that a branch hands to the model although it has already recorded them as done. */
export function repeatedWork(branch) {
	const finished = new Set();
	const repeated = [];
	let fold = EMPTY_FOLD;
	for (const entry of branch) {
		if (!isJournalEntry(entry)) {
			const asked = instructionIn(entry);
			if (finished.has(asked)) repeated.push(asked);
			continue;
		}
		fold = foldPast(fold, entry);
		const { tasks } = fold.state.execution.context.plan;
		for (const { type, task } of entry.data.events) {
			if (type === "plan.started" || type === "plan.replaced") finished.clear();
			if (type === "task.reopened") finished.delete(tasks[task - 1].description);
		}
		for (const { status, description } of tasks) if (status === "done") finished.add(description);
	}
	return repeated;
}

function instructionIn({ message, content }) {
	const text = textOf(message?.content ?? content);
	return /^(?:Plan step: .*\n\n|Next: task #.*?: )(Do part .*)/m.exec(text)?.[1];
}
