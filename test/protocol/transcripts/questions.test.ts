import { canSkip, holdsQuestion } from "../../../machines/decide-override.ts";
import { PAUSE } from "./controls.ts";
import { after } from "./notes.ts";
import { run } from "./plans.ts";
import { BLOCKED, COUNT, GIVE_UP, step } from "./programs.ts";
import { transcript } from "./transcript.ts";

transcript("a pause holds a question if a step is stuck, or waits for consent to its tools or checks", (t) => {
	after(t, "running", [run(), step("A")], holdsQuestion);
	after(t, "paused by the user", [run(), step("A"), PAUSE], holdsQuestion);
	after(t, "stuck", [run(), step("A"), BLOCKED, GIVE_UP], holdsQuestion);
	after(t, "tools", [run({ grants: [] }), step("A", { tools: ["read"] })], holdsQuestion);
	after(t, "checks", [run(), step("A", { checks: ["unit"] })], holdsQuestion);
});

transcript("skipping is offered only where it would be taken", (t) => {
	const mayGoWithout = (state) => canSkip(state, 1);
	after(t, "a plain step", [run(), step("A"), PAUSE], mayGoWithout);
	after(t, "one with outputs", [run(), step("A", { outputs: COUNT }), PAUSE], mayGoWithout);
});
