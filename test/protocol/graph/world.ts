import { World } from "../world.ts";
import { REFERENCE } from "./reference.ts";

/** Adds a workspace. Like real files, it stays as it is when the session goes back. */
export class GraphWorld extends World {
	hasCheckpoints = true;
	#trees = [0, 0];
	#changes = 0;
	#deliverable = 0;

	constructor() {
		super(REFERENCE);
	}

	get tree() {
		return this.hasCheckpoints ? `tree${this.#trees[0]}` : undefined;
	}

	get fingerprint() {
		return `${this.tree}+${this.#deliverable}`;
	}

	get exactFingerprint() {
		return this.hasCheckpoints ? this.fingerprint : undefined;
	}

	changeFiles(how) {
		if (how === "edit") this.#trees = [++this.#changes, this.#trees[0]];
		if (how === "undo") this.#trees.reverse();
		// An ignored file moves the fingerprint, but not the tree.
		if (how === "deliverable") this.#deliverable++;
	}
}
