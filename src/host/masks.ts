import { resolve } from "node:path";
import type { ContextEditEntryDraft, SessionEntry, TurnEndEvent } from "@earendil-works/pi-coding-agent";
import { isMaskingWorthIt, type MaskingFacts } from "../../machines/masking.ts";
import { tasksLeft } from "../../machines/progress.ts";
import { READ_TOOL } from "../../machines/scope.ts";
import type { State } from "../../machines/state.ts";
import { type Timeline, timelineOf } from "../../machines/timeline.ts";
import { isMask } from "./entry-types.ts";
import type { Host } from "./host.ts";
import { eventsOf } from "./journal.ts";
import { firstEditedBy, savingOf, sizeOf, toEdits } from "./mask-edits.ts";
import { type Output, outputsOf } from "./outputs.ts";

const TASKS_IN_TRIAL = 2;
/** The result of such a tool is what the user wrote. */
const ASKS_THE_USER = /(^|[_-])(ask|question\w*|interview|input)([_A-Z-]|$)/;

/** The plan's part of the branch, as the model sees it at a task boundary. */
interface Survey extends Timeline {
	readonly branch: readonly SessionEntry[];
	readonly outputs: readonly Output[];
	/** The bytes of each entry that is in the context, by its id and in order. */
	readonly shown: ReadonlyMap<string, number>;
	/** For each entry, how many replies come after it. */
	readonly requestsAfter: readonly number[];
	/** The ids of entries that anyone has edited. */
	readonly edited: ReadonlySet<string>;
	/** Where each masked output got its mask. */
	readonly masks: ReadonlyMap<Output, number>;
	/** For each output, the masked ones that it fetched again. */
	readonly originals: ReadonlyMap<Output, readonly Output[]>;
}

/** At a task boundary, the edits that replace finished tasks' bulky output with pointers, if that pays. */
export function draftMasks(host: Host, turn: TurnEndEvent): ContextEditEntryDraft[] {
	const survey = surveyOf(host, turn);
	const maskable = survey.outputs.filter((output) => isMaskable(output, survey));
	if (maskable.length === 0) return [];
	const course = courseOf(host.state, survey);
	const pays = (outputs: readonly Output[]): boolean =>
		outputs.length > 0 && isMaskingWorthIt({ ...course, ...stakesOf(outputs, host.state, survey) });
	if (pays(maskable)) return toEdits(maskable);
	// A backlog can be too much to risk at once. Its newest part then shows how much the model fetches again.
	const newest = maskable.filter(({ at }) => at > (survey.endings.at(-2 - TASKS_IN_TRIAL) ?? 0));
	return survey.masks.size === 0 && pays(newest) ? toEdits(newest) : [];
}

function surveyOf({ state, ctx }: Host, { context }: TurnEndEvent): Survey {
	const branch = ctx.sessionManager.getBranch();
	const moments = branch.map((entry) => (entry.type === "message" ? "message" : eventsOf(entry)));
	const timeline = timelineOf(moments, state.execution.context.plan);
	const outputs = outputsOf(branch).filter(({ at }) => at > timeline.start);
	const lastEdits = new Map(
		branch.flatMap((entry, at) => (entry.type === "context_edit" ? [[entry.targetId, { entry, at }]] : [])),
	);
	const masks = new Map(
		outputs.flatMap((output) => {
			const edit = lastEdits.get(output.entryId);
			return edit && isMask(edit.entry) ? [[output, edit.at]] : [];
		}),
	);
	return {
		...timeline,
		branch,
		outputs,
		shown: new Map(context.contextEntries.map(({ sourceEntry, messages }) => [sourceEntry.id, sizeOf(messages)])),
		requestsAfter: countRequests(branch),
		edited: new Set(lastEdits.keys()),
		masks,
		originals: findOriginals(outputs, masks, ctx.cwd),
	};
}

function isMaskable(output: Output, { endings, openFrom, kept, shown, edited, originals }: Survey): boolean {
	return (
		// The task that has just ended is the previous one, and stays.
		output.at < Math.min(endings.at(-2) ?? 0, openFrom) &&
		shown.has(output.entryId) &&
		!edited.has(output.entryId) &&
		!kept.some(([from, to]) => from <= output.at && output.at <= to) &&
		savingOf(output) > 0 &&
		!ASKS_THE_USER.test(output.result.toolName) &&
		// What the model has fetched twice, it keeps.
		(originals.get(output)?.length ?? 0) < 2
	);
}

/** How the plan and its masks have gone so far. */
function courseOf(state: State, survey: Survey): Omit<MaskingFacts, "maskable" | "resent"> {
	const { branch, start, endings, shown, masks, originals, requestsAfter } = survey;
	const fetched = new Set([...originals.values()].flat());
	const masked = Array.from(masks, ([output, at]) => ({
		bytes: savingOf(output),
		requestsSince: requestsAfter[at] ?? 0,
		wasFetched: fetched.has(output),
	}));
	const growth = sizeOf(
		branch
			.slice(start)
			.flatMap((entry) => (entry.type === "message" && entry.message.role !== "system" ? [entry.message] : [])),
	);
	return {
		masked,
		base: Math.max(0, sum([...shown.values(), ...masked.map(({ bytes }) => bytes)]) - growth),
		growth,
		requests: requestsAfter[start] ?? 0,
		tasksDone: endings.length,
		tasksLeft: tasksLeft(state),
	};
}

/** What masking these would remove, and what the broken prompt cache would cost. */
function stakesOf(outputs: readonly Output[], state: State, survey: Survey): Pick<MaskingFacts, "maskable" | "resent"> {
	const { branch, endings, shown, requestsAfter } = survey;
	const maskable = outputs.map((output) => {
		const becameMaskable = endings[endings.findIndex((at) => at > output.at) + 1] ?? branch.length;
		return { bytes: savingOf(output), requestsWaited: requestsAfter[becameMaskable] ?? 0 };
	});
	const hasNewModel = requestsAfter[branch.findLastIndex(({ type }) => type === "model_change")] === 0;
	if (hasNewModel) return { maskable, resent: 0 };
	const { plan, scope } = state.execution.context;
	const needsNewTool = plan.kind === "program" && !scope.declared.includes(READ_TOOL);
	const firstEdited = outputs[0] && firstEditedBy(outputs[0]);
	const brokenFrom = needsNewTool ? 0 : [...shown.keys()].findIndex((id) => id === firstEdited);
	return { maskable, resent: sum([...shown.values()].slice(brokenFrom)) - sum(maskable.map(({ bytes }) => bytes)) };
}

/** A file that is read after it was masked counts as fetched, even if it has changed since. */
function findOriginals(outputs: readonly Output[], masks: Survey["masks"], cwd: string): Survey["originals"] {
	const subjectOf = ({ call }: Output): string => {
		const path = call?.arguments.path;
		return typeof path === "string" ? resolve(cwd, path) : JSON.stringify([call?.name, call?.arguments]);
	};
	const bySubject = Map.groupBy(masks.keys(), subjectOf);
	const byNumber = new Map(outputs.map((output) => [output.number, output]));
	const originalsOf = (again: Output): Output[] => {
		const { name, arguments: args } = again.call ?? {};
		const asked = name === READ_TOOL ? byNumber.get(Number(args?.id)) : undefined;
		const same = asked
			? [asked]
			: (bySubject.get(subjectOf(again)) ?? []).filter((was) => name === "read" || isSameResult(was, again));
		return same.filter((was) => (masks.get(was) ?? Number.POSITIVE_INFINITY) < again.at);
	};
	return new Map(outputs.map((output) => [output, originalsOf(output)]));
}

function isSameResult(left: Output, right: Output): boolean {
	return JSON.stringify(left.result.content) === JSON.stringify(right.result.content);
}

function countRequests(branch: readonly SessionEntry[]): number[] {
	let count = 0;
	const isReply = (entry: SessionEntry): boolean => entry.type === "message" && entry.message.role === "assistant";
	return branch
		.toReversed()
		.map((entry) => (isReply(entry) ? count++ : count))
		.reverse();
}

function sum(numbers: readonly number[]): number {
	return numbers.reduce((total, number) => total + number, 0);
}
