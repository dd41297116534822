import { expect, test } from "vitest";
import { isSpent, lowerCap } from "../../../machines/budget.ts";
import { engineInput } from "../engine.ts";
import { RESUME, taskPlan } from "../graph/inputs.ts";
import { DC_PLAN, REQUEST, setBudget } from "../handoff/inputs.ts";
import { launch, startProgram } from "../inputs.ts";
import { CANCEL, ESCAPE } from "./controls.ts";
import { standing } from "./notes.ts";
import { RUN_WITH_CHECKS, SAVE, SUBMIT } from "./plans.ts";
import { answerOn, brokenAtClosing } from "./programs.ts";
import { transcript } from "./transcript.ts";
import { ONLY_LOOKS, TEXT } from "./turns.ts";

const OVER = { overBudget: "It has spent its budget." };
const SAVE_AND_RUN = { ...SAVE, run: launch([]) };

/** Sends an input aside, and notes only the budgets that it sets. */
function noteBudgets(t, label, input) {
	const { entry } = t.session.copy().dispatch(input, t.facts);
	t.note(label, () => entry.events.filter(({ type }) => type === "budget.set"));
}

test.each([
	[undefined, false],
	[{ dollars: 1 }, true],
	[{ dollars: 1.01, tokens: 11, milliseconds: 101 }, false],
	[{ dollars: 2, tokens: 10 }, true],
	[{ milliseconds: 100 }, true],
])("a plan has spent its budget once it reaches any one limit: %j", (cap, expected) => {
	expect(isSpent(cap, { dollars: 1, tokens: 10, milliseconds: 100 })).toBe(expected);
});

test("the lower of two caps keeps each limit that either has", () => {
	expect(lowerCap({ dollars: 5, tokens: 9 }, { dollars: 2 })).toEqual({ dollars: 2, tokens: 9 });
	expect(lowerCap({ dollars: 1 }, { dollars: 2, tokens: 9 })).toEqual({ dollars: 1, tokens: 9 });
});

transcript("a budget is for the open plan, or else the next", (t) => {
	t.when(setBudget(5), DC_PLAN, setBudget(7));
});

transcript("the settings' budget goes to each new plan, unless the user gave one or its planning had it", (t) => {
	t.facts = { standingCap: { dollars: 9 } };
	noteBudgets(t, "a new plan", taskPlan());
	noteBudgets(t.aside().given(setBudget(5)), "the user's", taskPlan());
	noteBudgets(t.given(DC_PLAN, SUBMIT), "after its planning", SAVE_AND_RUN);
});

transcript("a plan that had no budget takes the settings' when it goes on", (t) => {
	t.given(taskPlan(), ESCAPE).facts = { lateCap: { dollars: 9 } };
	noteBudgets(t, "resumed", RESUME);
});

transcript("over budget, a planner is neither reminded nor prompted", (t) => {
	t.given(DC_PLAN).facts = OVER;
	t.when(TEXT, RESUME);
});

transcript("over budget, a Task Plan is neither pushed on nor resumed, but a new plan starts", (t) => {
	t.given(taskPlan()).facts = OVER;
	t.either(REQUEST).when(ONLY_LOOKS, RESUME);
	t.given(CANCEL, DC_PLAN).note("a new plan", ({ planning }) => planning.value);
});

transcript("over budget, a step is neither nudged nor taken up again", (t) => {
	t.given(startProgram([{ kind: "step" }]), engineInput).facts = OVER;
	t.when(TEXT, RESUME, engineInput);
});

transcript("over budget, a step is not handed back for repair", (t) => {
	t.given(RUN_WITH_CHECKS, ...brokenAtClosing()).facts = OVER;
	t.given(answerOn()).note("repair", standing);
});
