import { closest, distance } from "fastest-levenshtein";

const MAX_TYPO_DISTANCE = 2;

/** The known name that `name` is likely a slip for. */
export function nearName(name: string, known: readonly string[]): string | undefined {
	const best = known.length > 0 ? closest(name, known) : undefined;
	return best !== undefined && distance(name, best) <= MAX_TYPO_DISTANCE ? best : undefined;
}
