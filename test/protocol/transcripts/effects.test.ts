import { expect, test } from "vitest";
import { proposeForProgram } from "../../../machines/decide-program.ts";
import { RESUME } from "../graph/inputs.ts";
import { Session } from "../session.ts";
import { accept, PAUSE } from "./controls.ts";
import { FILES, late, OTHER_FILES } from "./facts.ts";
import { after, inContext, pauseOf, standing } from "./notes.ts";
import { RUN_WITH_CHECKS, run } from "./plans.ts";
import {
	ANSWER,
	answerOn,
	beginEffect,
	CRASH,
	DONE,
	GIVE_UP,
	NO,
	ok,
	passed,
	print,
	settle,
	settleAudit,
	step,
} from "./programs.ts";
import { PASSES, round } from "./rounds.ts";
import { transcript } from "./transcript.ts";
import { failModelCall, RETRY_PROVIDER } from "./turns.ts";

const MEGABYTE = 1024 * 1024;

transcript("a command records its intent, and then its result", (t) => {
	t.given(run()).when(beginEffect(), settle("exec", ok(), { round: round({ unit: "pass" }) }), print("One", "Two"));
	const effect = { kind: "exec", hash: "", label: "", result: NO };
	t.stored(
		{ type: "effect.began", intent: { index: 0, label: "make", needs: "allow-bash" } },
		{ type: "effect.settled", index: 0, effect },
		{ type: "effect.settled", index: 0, effect, audit: { criteria: [], findings: [], model: "" } },
		{ type: "effect.reused", index: 0 },
	);
});

transcript("a result ends an outage", (t) => {
	t.given(run(), failModelCall("busy"), RETRY_PROVIDER, settle("task"));
	t.note(
		"the outage",
		inContext(({ outage }) => outage),
	);
});

transcript("a replay that asks for something else pauses, and says where", (t) => {
	t.given(run(), settle("exec")).either(late("diverge", { index: 0 }));
	t.given(step("A"), PAUSE, RESUME);
	after(t, "another step", [step("B")], pauseOf);
	after(t, "no step", [settle("exec")], pauseOf);
});

transcript("an answer closes the plan, and names the tests that changed", (t) => {
	t.given(run()).either(ANSWER, answerOn(FILES, ["a.test.ts"]));
	t.either(CRASH);
});

transcript("only an answer is checked at closing", (t) => {
	t.given(RUN_WITH_CHECKS, ...passed("A"));
	after(t, "giving up", [GIVE_UP]);
	t.when(answerOn());
});

transcript("a closing check that no one approved is asked about, unless it has passed on these files", (t) => {
	t.given(run(), step("A", { tools: ["bash"], checks: ["unit"] }), DONE, PASSES);
	after(t, "the same files", [answerOn()]);
	after(t, "changed files", [answerOn(OTHER_FILES)], pauseOf);
});

transcript("an audit gives the plan its contract and its verdict", (t) => {
	t.given(run()).either(settleAudit(true));
	after(
		t,
		"with no round",
		[settleAudit(true, {})],
		inContext(({ plan }) => plan.audit.fingerprint),
	);
	after(t, "rejected", [settleAudit(false)]);
	after(t, "not judged", [settleAudit(null)]);
});

transcript("an approval that closes the program holds only for the files that it saw", (t) => {
	t.given(run(), step("A"), DONE);
	after(t, "a rejection that the program passed over", [settleAudit(false), answerOn(OTHER_FILES)]);
	t.given(settleAudit(true));
	after(t, "the same files", [answerOn()]);
	after(t, "no checkpoints", [answerOn({ fingerprint: "f2" })]);
	after(t, "a command since", [settle("exec"), answerOn(OTHER_FILES)]);
	t.given(settle("task"), settle("clock"), settle("input")).when(answerOn(OTHER_FILES));
});

transcript("the user can overrule a failed audit, and changed files do not bring it back", (t) => {
	t.given(run(), step("A"), DONE, settleAudit(false), GIVE_UP).when(accept());
	t.given(answerOn(OTHER_FILES)).note("at the end", standing);
});

transcript("an audit that failed before any verdict is overruled with no findings", (t) => {
	t.given(run(), settle("audit", NO), GIVE_UP, accept());
	t.note(
		"result",
		inContext(({ program }) => program.effects),
	);
});

/** The events for a request, in a context that would take too long to reach. */
function proposed(request, patch) {
	const session = new Session().given(run());
	const { context } = session.state.execution;
	const patched = { ...context, ...patch(context) };
	return proposeForProgram(patched, request(session), { freshId: "id" });
}

const crashed = (text) => [{ type: "program.ended", ending: "crashed", text, attended: false }];
const ofSize = (bytes) => settle("exec", ok("x".repeat(bytes - JSON.stringify(ok("")).length)));
const holding =
	(resultBytes) =>
	({ program }) => ({ program: { ...program, resultBytes } });

test("one result may have 4 MB", () => {
	expect(proposed(ofSize(4 * MEGABYTE), holding(0))[0].type).toBe("effect.settled");
	expect(proposed(ofSize(4 * MEGABYTE + 1), holding(0))).toEqual(
		crashed("The result of exec is over the limit of 4 MB for one effect."),
	);
});

test("a run's results may have 64 MB", () => {
	expect(proposed(ofSize(100), holding(64 * MEGABYTE - 100))[0].type).toBe("effect.settled");
	expect(proposed(ofSize(101), holding(64 * MEGABYTE - 100))).toEqual(
		crashed("This run's results are over the limit of 64 MB."),
	);
});

test("a plan may have 2,000 tasks, and take up the last of them again", () => {
	const tasks =
		(count, last) =>
		({ plan }) => ({ plan: { ...plan, tasks: Array(count).fill({ ...last }) } });
	const awaited = { id: 2000, step: { effect: 0, hash: "A" } };
	expect(proposed(step("A"), tasks(1999)).at(-1)).toEqual({ type: "task.started", task: 2000 });
	expect(proposed(step("A"), tasks(2000, awaited)).at(-1)).toEqual({ type: "task.started", task: 2000 });
	expect(proposed(step("A"), tasks(2000))).toEqual(crashed("A plan holds at most 2000 tasks."));
});
