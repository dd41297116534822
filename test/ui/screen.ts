import { getKeybindings } from "@earendil-works/pi-tui";
import { openBrowser } from "../../src/ui/browser.ts";
import { showWidget } from "../../src/ui/widget.ts";
import { confirm, propose, review, startGoal } from "../protocol/graph/inputs.ts";
import { Session } from "../protocol/session.ts";

const KEYS = {
	up: "\x1b[A",
	down: "\x1b[B",
	pageDown: "\x1b[6~",
	home: "\x1b[H",
	end: "\x1b[F",
	enter: "\r",
	esc: "\x1b",
};

/** The real machines and displays, between a stand-in for the host and one for pi's terminal. It draws no colours. */
export class Screen {
	terminal = { rows: 40 };
	theme = { fg: (_tone, text) => text };
	isExpanded = false;
	footer;
	browser;
	#widget;
	#listeners = new Set();
	#handlers = new Map();

	constructor({ session = new Session(), mode = "tui" } = {}) {
		this.session = session;
		const tui = { terminal: this.terminal, requestRender() {} };
		this.ui = {
			getToolsExpanded: () => this.isExpanded,
			setStatus: (_key, text) => {
				this.footer = text;
			},
			setWidget: (_key, content) => {
				this.#widget?.dispose?.();
				this.#widget = typeof content === "function" ? content(tui, this.theme) : content;
			},
			custom: async (factory) => {
				const { promise, resolve } = Promise.withResolvers();
				this.browser = factory(tui, this.theme, getKeybindings(), () => {
					this.browser.dispose();
					this.browser = undefined;
					resolve();
				});
				await promise;
			},
		};
		this.host = {
			pi: { on: (event, handler) => this.#handlers.set(event, handler) },
			ctx: { hasUI: true, mode, ui: this.ui, isIdle: () => true },
			journal: { cursor: session },
			spend: { dollars: 0.25, tokens: 1, milliseconds: 5000, byModel: new Map() },
			isClosed: false,
			get state() {
				return session.state;
			},
			get status() {
				return session.status;
			},
			get isLive() {
				return session.live;
			},
			subscribe: (listener) => {
				this.#listeners.add(listener);
				return () => this.#listeners.delete(listener);
			},
		};
		showWidget(this.host);
		this.refresh();
	}

	refresh() {
		for (const listener of this.#listeners) listener();
	}

	emit(event) {
		this.#handlers.get(event)();
	}

	/** An input may be a function of the session. */
	given(...inputs) {
		for (const input of inputs) {
			this.session.given(typeof input === "function" ? input(this.session) : input);
			this.refresh();
		}
		return this;
	}

	givenGoal(kind, shapes) {
		return this.given(startGoal(), propose(kind, shapes), (session) => review(session, "approve"), confirm());
	}

	widget(width = 100) {
		return this.#widget?.render?.(width) ?? this.#widget ?? [];
	}

	browse() {
		this.closed = openBrowser(this.host);
		return this;
	}

	press(...names) {
		for (const name of names) {
			this.browser.render(100);
			this.browser.handleInput(KEYS[name]);
		}
		return this;
	}

	get page() {
		return this.browser.render(100).join("\n");
	}

	get selection() {
		return /→ +(.*)/.exec(this.page)?.[1];
	}
}

export const many = (count) => Array.from({ length: count }, () => ({}));
