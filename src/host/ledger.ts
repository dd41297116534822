import type { Usage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Cap } from "../../machines/schemas.ts";
import { changesSubject } from "./entry-types.ts";

/** pi does not record which model wrote a summary, or worked inside a tool. */
const UNNAMED_MODEL = "tools and summaries";

export interface Cost {
	dollars: number;
	tokens: number;
}

export interface Spend extends Cost {
	/** By `provider/id`. It adds up to `dollars` and `tokens`. */
	byModel: ReadonlyMap<string, Readonly<Cost>>;
	/** Time at work. Pauses, waits for a provider and time with pi closed do not count. */
	milliseconds: number;
	/** The budget last set for the plan, on any branch. */
	cap?: Cap;
}

/** Who pays for what comes next on a branch. */
export interface Meter {
	readonly planId: string;
	/** When the running plan was last seen at work. Absent once it has stopped. */
	readonly lastSeen?: number;
	readonly isWaiting?: boolean;
	/** The model has closed the plan, and has neither given its answer nor heard from the user since. */
	readonly isEpilogue?: boolean;
}

/** Replies that no plan has paid for, newest first. */
export interface Unbilled {
	readonly entry: SessionEntry;
	readonly earlier: Unbilled | undefined;
}

/** Spend by plan over every branch, read from the usage that pi records anyway. */
export class Ledger {
	readonly #accounts = new Map<string, Spend>();

	of(planId: string): Spend {
		const account = this.#accounts.get(planId) ?? { dollars: 0, tokens: 0, milliseconds: 0, byModel: new Map() };
		this.#accounts.set(planId, account);
		return account;
	}

	/** Books one of pi's own entries. */
	book(meter: Meter | undefined, entry: SessionEntry): Meter | undefined {
		if (!meter) return undefined;
		const role = entry.type === "message" ? entry.message.role : undefined;
		// One more reply is still the plan's: the one that a pause cuts short.
		if (meter.lastSeen === undefined && !meter.isEpilogue && role !== "assistant")
			return changesSubject(entry) ? undefined : meter;
		const usage = usageOf(entry);
		if (usage) charge(this.of(meter.planId), modelOf(entry), usage);
		if (meter.lastSeen === undefined) return meter.isEpilogue && !endsEpilogue(entry) ? meter : undefined;
		return role === "assistant" || role === "toolResult" ? this.clock(meter, entry) : meter;
	}

	/** A Task Plan pays for the requests since the user's message, which explored and wrote it. */
	backdate(planId: string, unbilled: Unbilled | undefined): void {
		for (let link = unbilled; link; link = link.earlier) {
			const usage = usageOf(link.entry);
			if (usage) charge(this.of(planId), modelOf(link.entry), usage);
		}
	}

	/** A plan that the model starts in an epilogue shares the bill and the budget, or closing would buy a fresh one. */
	share(planId: string, earlierId: string): void {
		this.#accounts.set(planId, this.of(earlierId));
	}

	/** Counts the time up to an entry that shows the plan at work. */
	clock(meter: Meter, entry: SessionEntry): Meter {
		if (meter.lastSeen === undefined) return meter;
		const now = Date.parse(entry.timestamp);
		this.of(meter.planId).milliseconds += workedUntil(meter, now);
		return { ...meter, lastSeen: now };
	}
}

export function workedUntil({ lastSeen, isWaiting }: Meter, now: number): number {
	return lastSeen === undefined || isWaiting ? 0 : Math.max(0, now - lastSeen);
}

/** pi may try again after an error. */
function endsEpilogue(entry: SessionEntry): boolean {
	if (entry.type !== "message") return false;
	const { message } = entry;
	return message.role === "assistant" ? !["toolUse", "error"].includes(message.stopReason) : message.role === "user";
}

function charge(account: Spend, model: string, { cost, totalTokens }: Usage): void {
	if (cost.total === 0 && totalTokens === 0) return;
	const { dollars = 0, tokens = 0 } = account.byModel.get(model) ?? {};
	account.dollars += cost.total;
	account.tokens += totalTokens;
	// A new map, so that a copy of the account taken earlier still adds up.
	account.byModel = new Map(account.byModel).set(model, {
		dollars: dollars + cost.total,
		tokens: tokens + totalTokens,
	});
}

function modelOf(entry: SessionEntry): string {
	const source = entry.type === "message" ? entry.message : entry;
	return "provider" in source && "model" in source ? `${source.provider}/${source.model}` : UNNAMED_MODEL;
}

function usageOf(entry: SessionEntry): Usage | undefined {
	if (entry.type === "message") return "usage" in entry.message ? entry.message.usage : undefined;
	return "usage" in entry ? entry.usage : undefined;
}
