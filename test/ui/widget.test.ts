import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { describePlan } from "../../src/ui/plan-text.ts";
import {
	CLAIM,
	finishTask,
	propose,
	requestAudit,
	startGoal,
	taskPlan,
	update,
	verdict,
} from "../protocol/graph/inputs.ts";
import { failure } from "../protocol/inputs.ts";
import { Session } from "../protocol/session.ts";
import { many, Screen } from "./screen.ts";

const COMPLETE = update({ target: "goal", status: "done", ...CLAIM });
const PAUSE = { type: "pause", pause: { reason: "user", detail: "" } };
const reject = (files) => [requestAudit(1, files), (session) => verdict(session, "rejected", files)];

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("a Task Plan lists its tasks, and marks the next one though it is still pending", () => {
	const screen = new Screen({ mode: "rpc" }).given(taskPlan(many(3)), finishTask({ id: 1 }));
	expect(screen.widget()).toEqual([
		"running · 1/3 · 5s · $0.25 · Tidy up",
		"✓ 1. Do 1. (claimed)",
		"▶ 2. Do 2.",
		"○ 3. Do 3.",
	]);
	expect(screen.footer).toBe("waymark: active");
});

test("a Goal Plan lists phases and the current task, and Ctrl+O adds the other tasks within the terminal", () => {
	const screen = new Screen().givenGoal("goal", [many(2), many(200)]);
	expect(screen.widget().slice(1)).toEqual([
		" ▶ Phase 1 (0/2): Phase 1",
		"   ▶ 1. Do 1.",
		" ○ Phase 2 (0/200): Phase 2",
	]);
	screen.isExpanded = true;
	expect(screen.widget()).toContain("   ○ 3. Do 3.");
	expect(screen.widget().at(-1)).toMatch(/… \d+ below/);
	expect(screen.widget().length).toBeLessThan(screen.terminal.rows);
});

test.each([false, true])("the current task and its phase stay on show far down a plan (expanded: %s)", (isExpanded) => {
	const screen = new Screen().givenGoal("goal", [many(200), many(1)]);
	screen.given(update({ target: "task", id: 150, status: "in_progress" }), PAUSE);
	screen.isExpanded = isExpanded;
	expect(screen.widget(30).join("\n")).toMatch(/5s · \$0.25[^]*Phase 1[^]*▶ 150\./);
});

test("a rejection stands with its count through the repair and the next audit", () => {
	const screen = new Screen().givenGoal("goal").given(finishTask({ id: 1 }), ...reject("a"), ...reject("b"));
	screen.host.activity = "running a check";
	screen.given(requestAudit(1, "c"));
	expect(screen.widget().slice(-2)).toEqual([
		" ✗ Rejected (2 of 3) on criterion 2: APPROVED, it says.",
		" Auditing phase 1: running a check",
	]);
	screen.isExpanded = true;
	expect(screen.widget()[2]).toBe("   Auditing: running a check");
});

test("planning shows its review, and the next try after an outage", () => {
	const reviewing = new Screen().given(startGoal(), propose("goal"));
	expect(reviewing.widget().at(-1)).toContain("Reviewing the proposal");
	expect(reviewing.footer).toBe("waymark: starting");
	const waiting = new Screen().given(startGoal(), { type: "failTurn", failure: failure("busy") });
	expect(waiting.widget().at(-1)).toContain("Next try at");
});

test("the commands that continue a pause are hidden while a dialog is open", () => {
	const screen = new Screen().given(taskPlan(), PAUSE);
	expect(screen.footer).toBe("waymark: paused");
	screen.emit("ui_prompt_start");
	expect(screen.widget().join()).not.toContain("/waymark resume");
	screen.emit("ui_prompt_end");
	expect(screen.widget().join()).toContain("/waymark resume");
});

test("a completed plan stays for ten seconds, but not when its session is opened again", () => {
	const screen = new Screen().given(taskPlan(), finishTask({ id: 1 }), COMPLETE);
	vi.advanceTimersByTime(9999);
	expect([screen.footer, ...screen.widget()]).toEqual([
		"waymark: done",
		" done · 1/1 · 5s · $0.25 · Tidy up",
		" ✓ 1. Do 1. (claimed)",
	]);
	vi.advanceTimersByTime(1);
	expect([screen.footer, screen.widget()]).toEqual([undefined, []]);
	expect(new Screen({ session: new Session().open(screen.session.branch) }).widget()).toEqual([]);
});

test("a completed plan that is taller than the terminal still shows every phase", () => {
	const screen = new Screen().givenGoal("phase", [many(50), many(50)]);
	for (const phase of [1, 2]) {
		screen.given(...many(50).map((_, at) => finishTask({ id: (phase - 1) * 50 + at + 1 })));
		screen.given(update({ target: "phase", id: phase, status: "done" }));
	}
	screen.given(requestAudit(undefined, "a"), (session) => verdict(session, "approved", "a"));
	screen.given(update({ target: "goal", status: "done", ...CLAIM }, "a"));
	expect(screen.widget().join("\n")).toMatch(/✓ Phase 1[^]*✓ 1\.[^]*✓ Phase 2[^]*✓ 51\.[^]*… and \d+ more$/);
	expect(screen.widget().length).toBeLessThan(screen.terminal.rows);
});

test("the next plan outlasts the completion view of the last", () => {
	const screen = new Screen().given(taskPlan(), finishTask({ id: 1 }), COMPLETE, taskPlan([{}], "Again"));
	vi.advanceTimersByTime(11_000);
	expect(screen.widget()[0]).toContain("Again");
});

test.each([[[]], [[finishTask({ id: 1 }), COMPLETE]]])("no timer outlives the session", (inputs) => {
	const screen = new Screen().given(taskPlan(), ...inputs);
	expect(vi.getTimerCount()).toBe(1);
	screen.host.isClosed = true;
	screen.refresh();
	expect(vi.getTimerCount()).toBe(0);
});

test.each(["setWidget", "setStatus", "getToolsExpanded", "fg"])("a plan finishes though %s throws", (name) => {
	const screen = new Screen();
	(name === "fg" ? screen.theme : screen.ui)[name] = () => {
		throw new Error("Broken.");
	};
	screen.given(taskPlan()).widget();
	screen.browse().press("enter", "esc", "esc");
	screen.given(finishTask({ id: 1 }), COMPLETE);
	vi.advanceTimersByTime(10_000);
	expect(screen.session.status.state).toBe("done");
});

test("the plain text has the phases, the tasks, the next move and the last audit", () => {
	const { session } = new Screen().givenGoal("goal").given(finishTask({ id: 1 }), ...reject("a"));
	expect(describePlan(session.state)).toEqual([
		"▶ Phase 1 (1/1): Phase 1",
		"  ✓ 1. Do 1. (claimed)",
		"Next: Fix what the audit of phase 1 rejected, then audit again.",
		"Last audit, of phase 1: rejected on criterion 2: APPROVED, it says.",
	]);
});
