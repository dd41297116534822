import * as fc from "fast-check";
import { failure } from "./inputs.ts";

export const rarely = fc.integer({ min: 0, max: 5 }).map((value) => value === 3);

export const providerFailure = fc
	.record({ kind: fc.constantFrom("busy", "other", "other", "credentials"), afterSuccess: rarely })
	.map(({ kind, afterSuccess }) => failure(kind, { afterSuccess }));

/**
 * Turns a table of moves into random histories. A move's `play` changes the world, or gives one input to send, or
 * yields several. `suits` names the phases in which it means most. It is tried in all the others too, less often.
 */
export function game(table) {
	const move = fc.oneof(
		...Object.entries(table).map(([name, { weight = 1, args = {} }]) => ({
			weight,
			arbitrary: fc.record({ name: fc.constant(name), args: fc.record(args), anywhere: rarely }),
		})),
	);

	/** Plays the moves in order, and yields what came of each input, or nothing for a move that sent none. */
	function* play(world, moves) {
		for (const { name, args, anywhere } of moves) {
			const { suits, play } = table[name];
			if (suits && !suits.includes(world.phase) && !anywhere) continue;
			const played = play(world, args);
			for (const input of played?.[Symbol.iterator] ? played : [played]) {
				yield input && world.send(input);
			}
		}
	}

	return { histories: (maxLength) => fc.array(move, { maxLength, size: "max" }), play };
}
