import { closeSync, existsSync, fsyncSync, openSync } from "node:fs";
import type { ExtensionAPI, ExtensionContext, SessionEntry, SessionManager } from "@earendil-works/pi-coding-agent";
import type { Event } from "../../machines/events.ts";
import { type JournalEntry, readEntry } from "../../machines/journal.ts";
import { advance, type Cursor, readTree } from "./cursor.ts";
import { isJournalEntry, JOURNAL_ENTRY } from "./entry-types.ts";
import { Ledger, type Spend, workedUntil } from "./ledger.ts";

interface Reading {
	leafId: string | null;
	cursor: Cursor;
	readonly ledger: Ledger;
}

/** None, unless it is a sound entry of ours. */
export function eventsOf(entry: SessionEntry): readonly Event[] {
	const read = isJournalEntry(entry) ? readEntry(entry.data) : "";
	return typeof read === "string" ? [] : read.events;
}

/** The journal in pi's session. The only thing kept in memory is its reading, cached by leaf. */
export class Journal {
	readonly #pi: ExtensionAPI;
	readonly #session: ExtensionContext["sessionManager"];
	#cache: Reading | undefined;

	constructor(pi: ExtensionAPI, session: ExtensionContext["sessionManager"]) {
		this.#pi = pi;
		this.#session = session;
	}

	get cursor(): Cursor {
		return this.#read().cursor;
	}

	#read(): Reading {
		const leafId = this.#session.getLeafId();
		const added = this.#entriesSinceCache(leafId);
		if (this.#cache && added) {
			for (const entry of added) this.#cache.cursor = advance(this.#cache.cursor, entry, this.#cache.ledger);
			this.#cache.leafId = leafId;
		} else {
			const ledger = new Ledger();
			this.#cache = { leafId, ledger, cursor: readTree(this.#session.getEntries(), leafId, ledger) };
		}
		return this.#cache;
	}

	/** Call after moving in the tree: walking forward to an old entry would book its spend twice. */
	forgetReading(): void {
		this.#cache = undefined;
	}

	spend(planId: string, now: number | undefined): Spend {
		const { cursor, ledger } = this.#read();
		const { meter } = cursor;
		const booked = ledger.of(planId);
		const unbooked = now !== undefined && meter ? workedUntil(meter, now) : 0;
		return { ...booked, milliseconds: booked.milliseconds + unbooked };
	}

	append(entry: JournalEntry): void {
		// pi keeps the object itself, so only a copy through JSON reads the same after a restart.
		const checked = readEntry(JSON.parse(JSON.stringify(entry)));
		if (typeof checked === "string") throw new Error(`Refused to write a journal entry that ${checked}.`);
		this.#pi.appendEntry(JOURNAL_ENTRY, checked);
	}

	/** pi never calls fsync, so a power cut could otherwise undo a finished step. */
	sync(): void {
		const file = this.#session.getSessionFile();
		if (!file || !existsSync(file)) return;
		const descriptor = openSync(file, "r+");
		try {
			fsyncSync(descriptor);
		} finally {
			closeSync(descriptor);
		}
	}

	/**
	 * pi writes no session file until it holds a user or assistant message, and a command is neither. Recording the
	 * command as the user's message, which it is, makes the journal durable from its first entry and costs no request.
	 * The session manager that extensions get is the real one, typed as read-only.
	 */
	ensureOnDisk(command: string): void {
		const file = this.#session.getSessionFile();
		if (!file || existsSync(file)) return;
		const content = [{ type: "text" as const, text: command }];
		(this.#session as SessionManager).appendMessage({ role: "user", content, timestamp: Date.now() });
	}

	#entriesSinceCache(leafId: string | null): SessionEntry[] | undefined {
		if (!this.#cache) return undefined;
		const added: SessionEntry[] = [];
		for (let id = leafId; id !== this.#cache.leafId; ) {
			const entry = id === null ? undefined : this.#session.getEntry(id);
			if (!entry) return undefined;
			added.push(entry);
			id = entry.parentId;
		}
		return added.reverse();
	}
}
