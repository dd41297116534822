import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { offeredTools, withheldTools } from "../../machines/scope.ts";
import type { State } from "../../machines/state.ts";

import { OWN_TOOLS } from "../tools/declarations.ts";

/**
 * Makes the active tools what `state` calls for. It starts from the live set and gives back only what Waymark took,
 * so whatever others changed meanwhile stays.
 */
export function reconcileTools(pi: ExtensionAPI, state: State, giveBack: readonly string[]): void {
	const active = pi.getActiveTools();
	const taken = new Set([...withheldTools(state), ...OWN_TOOLS]);
	const wanted = new Set([...[...active, ...giveBack].filter((name) => !taken.has(name)), ...offeredTools(state)]);
	if (wanted.size === active.length && active.every((name) => wanted.has(name))) return;
	pi.setActiveTools([...wanted]);
}
