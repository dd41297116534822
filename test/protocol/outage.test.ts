import { expect, test } from "vitest";
import { isWorthWaitingOut } from "../../machines/outage.ts";
import { waitsForProvider } from "../../machines/state.ts";
import { engineInput } from "./engine.ts";
import { startGoal, taskPlan } from "./graph/inputs.ts";
import { failure, report, startProgram } from "./inputs.ts";
import { helpfulInput } from "./progress.ts";
import { Session } from "./session.ts";

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const GAVE_UP = { state: "paused", pauseReason: "model_error" };

/** A plan of two steps, and a provider that fails on demand, each time at the moment of the retry. */
function givenFlakyProvider() {
	const session = new Session().given(startProgram([{ kind: "step" }, { kind: "step" }]));
	let now = 0;
	const untilWorking = () => {
		while (!session.state.execution.matches({ active: "working" })) session.given(helpfulInput(session));
	};
	/** The wait that follows, or undefined if the plan pauses instead. */
	const fail = (kind, details) => {
		untilWorking();
		const { actions } = session.dispatch({ type: "failTurn", failure: failure(kind, { at: now, ...details }) });
		if (!actions.some(({ type }) => type === "waitOutOutage")) return undefined;
		const wait = session.state.execution.context.outage.retryAt - now;
		now += wait;
		return wait;
	};
	const failRepeatedly = (kind, times) => Array.from({ length: times }, () => fail(kind));
	return { session, fail, failRepeatedly, untilWorking };
}

test("the wait for a busy provider doubles up to 15 minutes", () => {
	const waits = givenFlakyProvider().failRepeatedly("busy", 10);
	expect(waits.map((wait) => wait / SECOND)).toEqual([5, 10, 20, 40, 80, 160, 320, 640, 900, 900]);
});

test("the plan pauses once the next try would fall more than 6 hours into the outage", () => {
	const { session, fail } = givenFlakyProvider();
	let waited = 0;
	for (let wait = 0; wait !== undefined && waited <= 6 * HOUR; wait = fail("busy")) waited += wait;
	expect(waited).toBeGreaterThan(6 * HOUR - 15 * MINUTE);
	expect(waited).toBeLessThanOrEqual(6 * HOUR);
	expect(session.status).toMatchObject({ ...GAVE_UP, error: "A busy error." });
});

test.each([
	["is waited for, even past 15 minutes", 2 * HOUR, 2 * HOUR],
	["exactly 6 hours away is waited for", 6 * HOUR, 6 * HOUR],
	["more than 6 hours away pauses at once", 6 * HOUR + 1, undefined],
	["that has passed still waits a second", 0, SECOND],
])("a reset time %s", (_, resetAt, wait) => {
	expect(givenFlakyProvider().fail("busy", { resetAt })).toBe(wait);
});

test("a reply between two failures starts the schedule afresh", () => {
	const { fail, failRepeatedly } = givenFlakyProvider();
	failRepeatedly("busy", 4);
	expect(fail("busy", { afterSuccess: true })).toBe(5 * SECOND);
});

test("a finished step starts the schedule afresh", () => {
	const { session, fail, failRepeatedly, untilWorking } = givenFlakyProvider();
	failRepeatedly("busy", 4);
	untilWorking();
	session.given(report("done"));
	expect(fail("busy")).toBe(5 * SECOND);
});

test("a crash in mid-wait reads as interrupted, and resume starts the schedule afresh", () => {
	const { session, fail, failRepeatedly } = givenFlakyProvider();
	failRepeatedly("busy", 4);
	expect(session.open(session.branch).status.pauseReason).toBe("interrupted");
	expect(fail("busy")).toBe(5 * SECOND);
});

test("after the wait the same step is prompted, and told why", () => {
	const { session, fail } = givenFlakyProvider();
	fail("busy");
	session.given(helpfulInput(session));
	expect(session.dispatch(engineInput(session)).actions).toEqual([
		{ type: "promptStep", params: { occasion: "outage" } },
	]);
	expect(session.status.tasks).toMatchObject([{ id: 1, status: "in_progress" }]);
});

test("other errors pause at the fifth in a row, and a busy reply breaks the row", () => {
	const { session, fail, failRepeatedly } = givenFlakyProvider();
	expect([...failRepeatedly("other", 4), fail("busy"), ...failRepeatedly("other", 4)]).not.toContain(undefined);
	fail("other");
	expect(session.status).toMatchObject(GAVE_UP);
});

test("bad credentials pause at once", () => {
	const { session, fail } = givenFlakyProvider();
	fail("credentials");
	expect(session.status).toMatchObject(GAVE_UP);
});

test("other errors wait a quarter of a second more each time", () => {
	expect(givenFlakyProvider().failRepeatedly("other", 3)).toEqual([250, 500, 750]);
});

test("the 6 hours count from the first failure, whatever the clock reads", () => {
	expect(isWorthWaitingOut(undefined, failure("busy", { at: 1000 * HOUR }))).toBe(true);
});

test.each([
	["a plan", () => new Session().given(taskPlan())],
	["a planner", () => new Session().given(startGoal())],
])("%s waits for its provider only after a failure", (_, start) => {
	const session = start();
	expect(waitsForProvider(session.state)).toBe(false);
	session.given({ type: "failTurn", failure: failure("busy") });
	expect(waitsForProvider(session.state)).toBe(true);
});
