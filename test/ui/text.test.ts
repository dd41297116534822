import { visibleWidth } from "@earendil-works/pi-tui";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { describePlan } from "../../src/ui/plan-text.ts";
import {
	confirm,
	finishTask,
	propose,
	requestAudit,
	review,
	startGoal,
	update,
	verdict,
} from "../protocol/graph/inputs.ts";
import { many, Screen } from "./screen.ts";

const WIDE = ["漢字かな", "한글", "🙂", "👩‍👩‍👧‍👦", "🇯🇵", "❤️", "e\u0301", "word", "x".repeat(150)];
const SPACING = [" ", "\t", "\n", "\r\n", "\r", "\b", "\u202e"];
const ESCAPES = ["\x1b", "\x1b[31m", "\x1b[2J", "\x9b2J", "\x1b]0;title\x07", "\x1b]8;;file:///a\x1b\\"];
const texts = fc
	.array(fc.constantFrom(...WIDE, ...SPACING, ...ESCAPES), { maxLength: 30, size: "max" })
	.map((pieces) => `a${pieces.join("")}`);
const STEERS_TERMINAL = /[\p{Cc}\u202a-\u202e]/u;
const PROSE = [
	"subject",
	"description",
	"objective",
	"request",
	"criterion",
	"evidence",
	"verification",
	"reason",
	"summary",
];

function withText(text, input) {
	return (session) => {
		const plain = typeof input === "function" ? input(session) : input;
		return JSON.parse(JSON.stringify(plain), (key, value) =>
			PROSE.includes(key) && typeof value === "string" ? text : value,
		);
	};
}

test("with any text at any width, no line of any screen is too wide and escape codes are inert", async () => {
	const property = fc.property(texts, fc.integer({ min: 20, max: 200 }), (text, width) => {
		const screen = new Screen();
		screen.host.activity = text;
		const drawn = [];
		const look = () => {
			screen.isExpanded = true;
			drawn.push(...screen.widget(width));
			screen.isExpanded = false;
			drawn.push(...screen.widget(width));
			if (screen.session.status.state !== "done") expect(screen.widget(width).length).toBeLessThanOrEqual(10);
			expect(describePlan(screen.session.state).join("")).not.toMatch(STEERS_TERMINAL);
		};
		const play = (...inputs) => {
			for (const input of inputs) {
				screen.given(withText(text, input));
				look();
			}
		};
		const browse = () => {
			screen.browse().browser.handleInput("\x1b[H");
			for (const key of "\r\x1bj".repeat(4)) {
				drawn.push(...screen.browser.render(width));
				screen.browser.handleInput(key);
			}
			screen.browser.handleInput("\x1b");
		};
		play(startGoal(), propose("goal", [many(2)]), (session) => review(session, "approve", [text]), confirm());
		play(update({ target: "task", id: 1, status: "blocked", reason: text }));
		browse();
		play(update({ target: "task", id: 1, status: "pending" }), finishTask({ id: 1 }), finishTask({ id: 2 }));
		play(requestAudit(1, "a"), (session) => verdict(session, "rejected", "a"), requestAudit(1, "b"));
		screen.given({ type: "pause", pause: { reason: "user", detail: text } });
		look();
		browse();
		expect(drawn.filter((line) => visibleWidth(line) > width || STEERS_TERMINAL.test(line))).toEqual([]);
	});
	await fc.assert(property, { numRuns: 40 });
}, 60_000);
