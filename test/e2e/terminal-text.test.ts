import { stripVTControlCharacters } from "node:util";
import { visibleWidth } from "@earendil-works/pi-tui";
import { expect, test } from "vitest";
import { startPi } from "../support/in-process.ts";
import { blocked, commit, done, step } from "../support/plans.ts";

const TEXT = `漢字\t👩‍👩‍👧‍👦\n\x1b[2J\x1b]0;title\x07\x9b31m${"かな🙂 ".repeat(60)}`;
const STEERS_TERMINAL = /[^\P{Cc}\n]/u;
const WIDTHS = [20, 21, 22, 23, 40, 41, 79, 80, 133, 199, 200];

test("wide and hostile text from the model and a check fits the widget, and steers no terminal", async () => {
	const pi = await startPi({ files: { output: TEXT } });
	const { extensionRunner } = pi.session;
	const ui = extensionRunner.getUIContext();
	let widget;
	const setWidget = (_key, draw) => {
		widget = draw?.({ terminal: { rows: 40 }, requestRender: () => {} }, ui.theme);
	};
	extensionRunner.setUIContext({ ...ui, setWidget }, "tui");

	const steps = [step("a", { title: TEXT }), step("b", { title: TEXT, checks: ["cat output; false"] })];
	pi.model.reply(commit({ title: TEXT, steps }), done(TEXT), done(TEXT), blocked(TEXT));
	pi.ui.answer("Save and run", "Not now");
	await pi.send("/dc-plan go");
	await expect.poll(() => pi.ui.dialogs).toHaveLength(2);

	for (const width of WIDTHS) {
		const lines = widget.render(width);
		expect(stripVTControlCharacters(lines.join())).toContain("漢字");
		expect(Math.max(...lines.map(visibleWidth)), `at ${width} columns`).toBeLessThanOrEqual(width);
		const withoutColours = lines.join("").replaceAll(/\p{Cc}\[[\d;]*m/gu, "");
		expect(withoutColours).not.toMatch(/\p{Cc}/u);
	}
	const said = [...pi.ui.notices, ...pi.ui.dialogs.map(({ title }) => title)];
	expect(said.join()).toContain("漢字");
	expect(said.filter((text) => STEERS_TERMINAL.test(text))).toEqual([]);
});
