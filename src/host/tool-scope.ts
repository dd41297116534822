import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { lingeringTools, offeredTools, READ_TOOL, withheldTools } from "../../machines/scope.ts";
import type { State } from "../../machines/state.ts";

export interface Reconciliation {
	/** What Waymark took away and now owes. */
	readonly giveBack: readonly string[];
	/** Waymark's tools that exist only while it offers them. */
	readonly onOffer: readonly string[];
	readonly isMidRun: boolean;
	/** The context holds pointers, so the tool that follows them must stay. */
	readonly hasMasks: boolean;
}

/**
 * Makes the active tools what `state` calls for. It starts from the live set and gives back only what Waymark took,
 * so whatever others changed meanwhile stays.
 */
export function reconcileTools(
	pi: ExtensionAPI,
	state: State,
	{ giveBack, onOffer, isMidRun, hasMasks }: Reconciliation,
): void {
	const active = pi.getActiveTools();
	if (isMidRun && lingeringTools(state).some((name) => active.includes(name))) return;
	const taken = new Set([...withheldTools(state), ...onOffer]);
	const wanted = new Set([...[...active, ...giveBack].filter((name) => !taken.has(name)), ...offeredTools(state)]);
	if (hasMasks && onOffer.includes(READ_TOOL)) wanted.add(READ_TOOL);
	if (wanted.size === active.length && active.every((name) => wanted.has(name))) return;
	pi.setActiveTools([...wanted]);
}
