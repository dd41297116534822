import { TOOLS } from "./inputs.ts";
import { interrupted, NEW_MODEL, predict } from "./reference.ts";
import { Session } from "./session.ts";

/** A session, the reference model beside it, and the surroundings that moves can change. */
export class World {
	session = new Session();
	tools = TOOLS;
	cheapToRedeclare = true;
	/** Every point in the tree, on any branch, with the model as it stood there. */
	points;
	model;
	#reference;

	constructor(reference = { interrupted, predict, start: NEW_MODEL }) {
		this.#reference = reference;
		this.model = reference.start;
		this.points = [{ branch: [], model: this.model }];
	}

	get phase() {
		return this.model.phase;
	}

	get toolFacts() {
		return { tools: this.tools, cheapToRedeclare: this.cheapToRedeclare };
	}

	/** Gives the input to both, and returns what each made of it. */
	send(input) {
		const before = this.session.copy();
		const outcome = this.session.dispatch(input);
		const { model, work } = this.#reference.predict(this.model, input, outcome.facts);
		this.model = model;
		if (outcome.entry) this.points.push({ branch: this.session.branch, model });
		return { ...outcome, input, before, expectedWork: work };
	}

	open({ branch, model }) {
		this.session.open(branch);
		this.model = this.#reference.interrupted(model);
	}
}
