import type { OutlineStep } from "../../machines/schemas.ts";
import type { Host } from "../host/host.ts";
import { lines, listOrNone } from "../text.ts";
import { formatOutline } from "./format.ts";

const MAX_DIALOG_STEPS = 12;

/** The steps, for a dialog. A terminal dialog cannot scroll, so a long list goes into the transcript above it. */
export function previewSteps(host: Host, outline: readonly OutlineStep[]): string {
	const steps = formatOutline(outline);
	if (host.ctx.mode !== "tui" || steps.length <= MAX_DIALOG_STEPS) return lines(...steps);
	host.tell(lines(...steps));
	const tools = new Set(outline.flatMap((step) => step.tools));
	return `${steps.length} steps, listed above. Tools: ${listOrNone([...tools])}`;
}
