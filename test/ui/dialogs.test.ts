import { expect, onTestFinished, test } from "vitest";
import { fitDialog } from "../../src/ui/preview.ts";

function fitted(body) {
	const { columns, rows } = process.stdout;
	onTestFinished(() => {
		Object.assign(process.stdout, { columns, rows });
	});
	Object.assign(process.stdout, { columns: 40, rows: 24 });
	const told = [];
	return { title: fitDialog({ ctx: { mode: "tui" }, tell: (text) => told.push(text) }, "Run?", [body]), told };
}

test("a text that fits the terminal stays in the dialog", () => {
	expect(fitted("x".repeat(100))).toEqual({ title: `Run?\n${"x".repeat(100)}`, told: [] });
});

test.each([
	["wide characters", "漢".repeat(100)],
	["line breaks", "x\n".repeat(10)],
])("a text that its %s make too tall goes into the transcript", (_why, body) => {
	expect(fitted(body)).toEqual({ title: "Run?\nThe details are listed above.", told: [`Run?\n${body}`] });
});
