import { present } from "../../machines/decide.ts";
import { isInFlight, isModelsTurn } from "../../machines/state.ts";
import { Host } from "../../src/host/host.ts";
import { textOf } from "../support/script.ts";
import { freshFold } from "./branch.ts";

let latestHost;
// oxlint-disable-next-line typescript/unbound-method
const { subscribe } = Host.prototype;
Host.prototype.subscribe = function (listener) {
	// oxlint-disable-next-line typescript/no-this-alias
	if (!this.isClosed) latestHost = this;
	return subscribe.call(this, listener);
};

/** Only for knowing when to stop waiting: background jobs cannot be seen from outside. */
export const isWaymarkAtRest = () => latestHost?.isAtRest ?? true;

/** What an onlooker can tell from pi's events and the session, without asking Waymark. */
export class Witness {
	/** Work was recorded as under way, and the session has not been left since. */
	isLive = false;
	/** The user spoke in this run, and the run has not since been a plan's that stopped. */
	isChatting = false;
	entries = 0;
	#session;
	#onEntry;
	#watched = new WeakSet();

	/** `onEntry` gets the fold before and after each journal entry, and its events, as it is written. */
	constructor(onEntry) {
		this.#onEntry = onEntry;
	}

	get fold() {
		return freshFold(this.#session.getBranch());
	}

	get state() {
		return present(this.fold, this.isLive);
	}

	extension = (pi) => {
		const leave = () => {
			this.isLive = false;
		};
		pi.on("session_start", (_event, { sessionManager }) => {
			leave();
			this.#watch(sessionManager);
		});
		pi.on("session_before_tree", leave);
		pi.on("session_tree", leave);
		pi.on("message_start", ({ message }) => {
			if (message.role === "user") this.isChatting ||= textOf(message.content).startsWith("User:");
		});
		pi.on("agent_settled", () => {
			this.isChatting = false;
		});
	};

	#watch(session) {
		this.#session = session;
		if (this.#watched.has(session)) return;
		this.#watched.add(session);
		const append = session.appendCustomEntry.bind(session);
		session.appendCustomEntry = (customType, data) => {
			if (customType !== "waymark") return append(customType, data);
			const before = this.fold;
			const id = append(customType, data);
			const after = this.fold;
			if (this.isLive && isModelsTurn(before.state) && !isInFlight(after.state)) this.isChatting = false;
			this.isLive = isInFlight(after.state);
			this.entries++;
			this.#onEntry(before, after, data.events);
			return id;
		};
	}
}
