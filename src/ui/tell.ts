import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { plainText } from "../text.ts";

export type Level = "info" | "warning" | "error";

/** A line for the user: a notice in the UI, else standard error. A display that fails must not stop a plan. */
export function tell(ctx: ExtensionContext, text: string, level: Level): void {
	try {
		if (ctx.hasUI) ctx.ui.notify(plainText(text), level);
		else process.stderr.write(`${plainText(text)}\n`);
	} catch {
		// There is nowhere left to say it.
	}
}
