import { expect, test } from "vitest";
import { LoopDetector } from "../../machines/loops.ts";

const exchange = (call, result, wrote = false) => ({ call: `call ${call}`, result: `result ${result}`, wrote });

/** Plays turns as the host does: it looks at the plan and the files only when the detector asks. */
function play(turn, stateAt = () => "start") {
	const detector = new LoopDetector();
	let looks = 0;
	detector.noteState("start");
	for (let turns = 1; turns <= 1000; turns++) {
		if (detector.observe(turn(turns))) {
			looks++;
			detector.noteState(stateAt(turns));
		}
		if (detector.verdict) return { turns, looks, verdict: detector.verdict };
	}
	return { looks };
}

test.each([
	["one call with one result", () => [exchange("status", "clean")], 5, "same results"],
	["rewriting an identical file", () => [exchange("write a", "ok", true)], 5, "same results"],
	["two calls in turn", (turn) => [exchange(turn % 2, turn % 2)], 7, "same results"],
	["one call whose result keeps changing", (turn) => [exchange("date", turn)], 21, "circles"],
	["new calls that all give one result", (turn) => [exchange(turn, "no match")], 21, "circles"],
	["reading new files, only after a long time,", (turn) => [exchange(turn, turn)], 300, "300 turns"],
	[
		"a batch with one new call, only after a long time,",
		(turn) => [exchange("ls", "a"), exchange(turn, turn)],
		300,
		"300",
	],
])("%s is stopped, with the reason", (_, turn, turns, reason) => {
	expect(play(turn)).toMatchObject({ turns, verdict: expect.stringContaining(reason) });
});

test("the reason says that nothing changed", () => {
	expect(play(() => [exchange("status", "clean")]).verdict).toBe(
		"The model kept repeating its tool calls with the same results, and neither the plan nor the files changed.",
	);
});

test("one command that keeps changing the files is never stopped", () => {
	const { verdict } = play(
		() => [exchange("next", "ok")],
		(turn) => `tree ${turn}`,
	);
	expect(verdict).toBeUndefined();
});

test("different writes are no repetition, though their results read the same, and cost few looks at the files", () => {
	const outcome = play(
		(turn) => [exchange(turn, "ok", true)],
		(turn) => `tree ${turn}`,
	);
	expect(outcome).toEqual({ looks: 50 });
});

test("going back to an earlier state is no progress", () => {
	const { turns } = play(
		() => [exchange("toggle", "ok")],
		(turn) => (turn % 2 ? "start" : "toggled"),
	);
	expect(turns).toBe(7);
});

test("something new between repeats starts the count afresh", () => {
	expect(play((turn) => [turn % 3 ? exchange("test", "red") : exchange(turn, turn)]).turns).toBe(300);
});
