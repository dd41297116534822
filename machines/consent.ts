import type { Event } from "./events.ts";
import type { Execution } from "./execution-context.ts";
import type { Intent } from "./schemas.ts";

/**
 * What the user must be asked before a program's next command or write. `redo`: it was begun before and never settled,
 * so it may have taken effect. No grant covers that.
 */
export function consentNeeded(
	{ plan, program }: Execution,
	needs: Intent["needs"],
): "grant" | "redo" | "declined" | undefined {
	if (program.intent?.index !== program.effects.length) return plan.grants.includes(needs) ? undefined : "grant";
	if (program.redo === undefined) return "redo";
	return program.redo ? undefined : "declined";
}

export function beginEffect(context: Execution, intent: Intent, consented: boolean): Event[] | string {
	const question = consentNeeded(context, intent.needs);
	if (question === "declined") return "The user chose not to repeat it.";
	if (!question || consented) return [{ type: "effect.began", intent }];
	const pause =
		question === "redo"
			? {
					flag: "--redo",
					detail: `This was interrupted and may have taken effect (--no-redo fails it instead): ${intent.label}`,
				}
			: { flag: `--${intent.needs}`, detail: `The program needs your approval for: ${intent.label}` };
	return [{ type: "plan.paused", pause: { reason: "approval", ...pause } }];
}
