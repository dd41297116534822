import { expect, test } from "vitest";
import { parseOrKeep, readOutputs } from "../../machines/outputs.ts";

const read = (type, value) => readOutputs([{ name: "value", type }], { value });

test.each([
	["string", "3", "3"],
	["string", 3.5, "3.5"],
	["integer", "3", 3],
	["number", "3.5", 3.5],
	["boolean", "false", false],
	["list", '[1, "2"]', [1, "2"]],
	["list", [1], [1]],
	["object", '{"a": 1}', { a: 1 }],
	[{ list: "integer" }, ["1", 2], [1, 2]],
	[{ list: { list: "string" } }, "[[1]]", [["1"]]],
])("as %j, %j is read as %j", (type, sent, value) => {
	expect(read(type, sent)).toEqual({ value });
});

test.each([
	["string", true, '{"type":"string"}'],
	["integer", 3.7, '{"type":"integer"}'],
	["integer", "9007199254740993", '{"type":"integer"}'],
	["number", null, '{"type":"number"}'],
	["boolean", "yes", '{"type":"boolean"}'],
	["list", "a, b", '{"type":"array","items":{}}'],
	["object", [], '{"type":"object","properties":{},"additionalProperties":true}'],
	[{ list: "integer" }, 1, '{"type":"array","items":{"type":"integer"}}'],
	[{ list: "integer" }, [1.5], '{"type":"array","items":{"type":"integer"}}'],
])("as %j, %j is refused", (type, sent, schema) => {
	expect(read(type, sent)).toBe(`value is missing or wrong. It must fit ${schema}.`);
});

test("text that is not JSON is kept as it is", () => {
	expect(parseOrKeep("[1,")).toBe("[1,");
});

const DECLARED = ["a", "b"].map((name) => ({ name, type: "number" }));

test("the outputs may come as text, and those that are not declared are dropped", () => {
	expect(readOutputs(DECLARED, '{"a": 1, "b": 2, "c": 3}')).toEqual({ a: 1, b: 2 });
});

test("each missing output has its line", () => {
	expect(readOutputs(DECLARED, undefined).split("\n")).toEqual([
		'a is missing or wrong. It must fit {"type":"number"}.',
		'b is missing or wrong. It must fit {"type":"number"}.',
	]);
});
