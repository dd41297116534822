import type { Usage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";

export interface Spend {
	dollars: number;
	tokens: number;
	/** Time at work. Pauses and time with pi closed do not count. */
	milliseconds: number;
}

/** Who pays for what comes next on a branch. */
export interface Meter {
	readonly planId: string;
	/** When the running plan was last seen at work. Absent once it has stopped. */
	readonly lastSeen?: number;
}

/** Spend by plan over every branch, read from the usage that pi records anyway. */
export class Ledger {
	readonly #accounts = new Map<string, Spend>();

	of(planId: string): Spend {
		const account = this.#accounts.get(planId) ?? { dollars: 0, tokens: 0, milliseconds: 0 };
		this.#accounts.set(planId, account);
		return account;
	}

	/** Books one of pi's own entries. */
	book(meter: Meter | undefined, entry: SessionEntry): Meter | undefined {
		if (!meter) return undefined;
		const role = entry.type === "message" ? entry.message.role : undefined;
		// One more reply is still the plan's: the one that a pause cuts short, or the model's closing words.
		if (meter.lastSeen === undefined && role !== "assistant") return role === "user" ? undefined : meter;
		const usage = usageOf(entry);
		const account = this.of(meter.planId);
		account.dollars += usage?.cost.total ?? 0;
		account.tokens += usage?.totalTokens ?? 0;
		if (meter.lastSeen === undefined) return undefined;
		return role === "assistant" || role === "toolResult" ? this.clock(meter, entry) : meter;
	}

	/** Counts the time up to an entry that shows the plan at work. */
	clock(meter: Meter, entry: SessionEntry): Meter {
		if (meter.lastSeen === undefined) return meter;
		const now = Date.parse(entry.timestamp);
		this.of(meter.planId).milliseconds += Math.max(0, now - meter.lastSeen);
		return { ...meter, lastSeen: now };
	}
}

function usageOf(entry: SessionEntry): Usage | undefined {
	if (entry.type === "message") return "usage" in entry.message ? entry.message.usage : undefined;
	return "usage" in entry ? entry.usage : undefined;
}
