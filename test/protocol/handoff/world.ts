import { currentPlanId } from "../../../machines/state.ts";
import { CheckedWorld } from "../checks/world.ts";
import { assertWithinBudget, judgePrewalk } from "./invariants.ts";
import { OFF } from "./reference.ts";

/** Adds prewalk, which follows the branch, and spend and budgets, which are kept by plan over all branches. */
export class CostWorld extends CheckedWorld {
	/** By branch. */
	memories = new WeakMap();
	/** In dollars: what was spent, what the user allowed, and what the journal says that they did. */
	spent = {};
	caps = {};
	recordedCaps = {};
	standingCap;

	get memory() {
		return this.memories.get(this.session.branch) ?? { prewalk: OFF };
	}

	get prewalk() {
		return this.memory.prewalk;
	}

	get planId() {
		return currentPlanId(this.session.state);
	}

	get isPlanning() {
		return this.session.state.planning.hasTag("open");
	}

	get hasOpenRun() {
		return this.session.state.execution.hasTag("open");
	}

	get isOverBudget() {
		return this.spent[this.planId] >= this.recordedCaps[this.planId]?.dollars;
	}

	spend(dollars) {
		this.spent = { ...this.spent, [this.planId]: (this.spent[this.planId] ?? 0) + dollars };
	}

	send(input) {
		const overBudget = this.isOverBudget ? "It has spent its budget." : undefined;
		const outcome = super.send(input, { overBudget, standingCap: this.standingCap });
		if (outcome.refusal) return outcome;
		const memory = { prewalk: judgePrewalk(this, outcome), nextCap: this.#noteCaps(outcome) };
		if (outcome.entry) this.memories.set(this.session.branch, memory);
		assertWithinBudget(this, outcome);
		return outcome;
	}

	/** Gives the budget that waits for the next plan. */
	#noteCaps({ input, before, entry }) {
		for (const { type, plan, cap } of entry?.events ?? []) {
			if (type === "budget.set" && plan) this.recordedCaps = { ...this.recordedCaps, [plan]: cap };
		}
		const { nextCap } = before.memory;
		const isOpen = this.isPlanning || this.hasOpenRun;
		if (input.type === "setBudget" && !isOpen) return input.cap;
		const begins = isOpen && this.planId !== before.planId;
		const cap = begins ? (nextCap ?? this.standingCap) : input.cap;
		if (cap) this.caps = { ...this.caps, [this.planId]: cap };
		return cap ? undefined : nextCap;
	}
}
