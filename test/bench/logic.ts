import assert from "node:assert/strict";
import { DEFAULT_DML_CONFIG } from "../../src/dml/config.ts";
import { loadProgram } from "../../src/dml/engine/engine.ts";
import { asDml, solvePlainly } from "./plain-prolog.ts";
import { timesBaseline } from "./targets.ts";
import { interleave, timed } from "./timing.ts";

const NAIVE_REVERSE = `
app([], L, L).
app([H|T], L, [H|R]) :- app(T, L, R).
nrev([], []).
nrev([H|T], R) :- nrev(T, S), app(S, [H], R).
solve(First) :- numlist(1, 100, L), forall(between(1, 400, _), nrev(L, _)), nrev(L, [First|_]).`;

const QUEENS = `
pick(X, [X|T], T).
pick(X, [H|T], [H|R]) :- pick(X, T, R).
safe(_, _, []).
safe(Q, D, [P|Ps]) :- Q =\\= P + D, Q =\\= P - D, E is D + 1, safe(Q, E, Ps).
place([], _).
place(Free, Placed) :- pick(Q, Free, Rest), safe(Q, 1, Placed), place(Rest, [Q|Placed]).
solve(Count) :- numlist(1, 9, Rows), findall(x, place(Rows, []), All), length(All, Count).`;

const row = (name, source, expected) => ({
	name: `DML logic, ${name} / plain swipl-wasm`,
	unit: "ms",
	target: timesBaseline(1.3),
	measure: () =>
		interleave(
			5,
			() => solveAsDml(source, expected),
			async () => (await solvePlainly(source, expected)).solvingMs,
		),
});

export const logic = [row("naive reverse", NAIVE_REVERSE, 100), row("9 queens", QUEENS, 352)];

async function solveAsDml(source, expected) {
	const engine = await loadProgram("bench.dml", asDml(source));
	const { gasLimit } = DEFAULT_DML_CONFIG;
	const options = { args: [], params: {}, memory: [], seed: 1, gasLimit, replay: [], skipOutputs: 0 };
	return timed(async () => {
		const outcome = await engine.run({ ...options, onOutput() {}, onLog() {}, onEffect: () => engine.close() });
		assert.deepEqual(outcome, { kind: "answered", text: `${expected}`, fallback: false });
	});
}
