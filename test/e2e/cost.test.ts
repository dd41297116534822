import { expect, test } from "vitest";
import { counts } from "../bench/counts.ts";

test.concurrent.each(counts)("$name meets its target", async ({ measure, target }) => {
	const [value, baseline] = await measure();
	expect(target.isMet(value, baseline), `${value} beside ${baseline} is not ${target.text(String)}`).toBe(true);
});
