import type { Theme } from "@earendil-works/pi-coding-agent";
import type { Component, TUI } from "@earendil-works/pi-tui";
import { isOpen, type State } from "../../machines/state.ts";
import { lifecycle } from "../../machines/status.ts";
import type { Host } from "../host/host.ts";
import { modelName } from "./format.ts";
import { paint } from "./paint.ts";
import { follow, quietly, type Scene, sceneReader } from "./scene.ts";
import { widgetLines } from "./widget-lines.ts";

const KEY = "waymark";
const COMPLETION_MS = 10_000;
/** Left for the editor, the footer and the end of the conversation. */
const ROWS_FOR_PI = 14;
/** An RPC client has no size that we could know. */
const RPC_ROOM = { columns: 10_000, rows: 10, isExpanded: false };
const FOOTER_WORDS: Partial<Record<ReturnType<typeof lifecycle>, string>> = {
	planning: "starting",
	running: "active",
	paused: "paused",
	done: "done",
};

const covered = new WeakSet<Host>();

/** The browser shows all that the widget does, and needs its rows. */
export function coverWidget(host: Host, isCovered: boolean): void {
	if (isCovered) covered.add(host);
	else covered.delete(host);
}

/** Keeps the widget and the footer current. */
export function showWidget(host: Host): void {
	if (!host.ctx.hasUI) return;
	const widget = new Widget(host);
	follow(host, () => widget.update());
	host.pi.on("ui_prompt_start", () => widget.noteDialog(true));
	host.pi.on("ui_prompt_end", () => widget.noteDialog(false));
}

class Widget {
	readonly #host: Host;
	readonly #read: () => Scene;
	/** The last reading, and the part of it that is on show. */
	#seen: Scene | undefined;
	#shown: Scene | undefined;
	#wasLive = false;
	#hasDialog = false;
	#completion: NodeJS.Timeout | undefined;
	#tui: TUI | undefined;
	#sentLines = "";
	#sentFooter: string | undefined;

	constructor(host: Host) {
		this.#host = host;
		this.#read = sceneReader(host);
	}

	update(): void {
		if (this.#host.isClosed) return this.#endCompletion();
		const scene = this.#read();
		if (scene === this.#seen) return;
		this.#watchForCompletion(scene.state);
		this.#seen = scene;
		this.#wasLive = this.#host.isLive;
		this.#draw();
	}

	noteDialog(isOpen: boolean): void {
		this.#hasDialog = isOpen;
		this.#draw();
	}

	#watchForCompletion(state: State): void {
		if (lifecycle(state) !== "done") return this.#endCompletion();
		const before = this.#seen?.state.execution;
		const wasOpen = before?.hasTag("open") && before.context.plan.id === state.execution.context.plan.id;
		// A move in the tree can also lead from an open plan to a finished one, but nothing is running then.
		if (!wasOpen || (!this.#wasLive && this.#host.ctx.isIdle())) return;
		this.#completion = setTimeout(() => {
			this.#endCompletion();
			this.#draw();
		}, COMPLETION_MS).unref();
	}

	#endCompletion(): void {
		clearTimeout(this.#completion);
		this.#completion = undefined;
	}

	#draw(): void {
		if (this.#host.isClosed) return;
		const seen = this.#seen;
		const scene = seen && (isOpen(seen.state) || this.#completion) ? seen : undefined;
		// While a dialog has the keyboard, no command can be typed.
		this.#shown = scene && this.#hasDialog ? { ...scene, hint: undefined } : scene;
		quietly(() => (this.#host.ctx.mode === "tui" ? this.#drawComponent() : this.#sendLines()));
		quietly(() => this.#sendFooter());
	}

	#sendFooter(): void {
		const word = this.#shown && FOOTER_WORDS[lifecycle(this.#shown.state)];
		const { handoff } = this.#host.state;
		const target = modelName(handoff.context.terms?.target.model ?? "");
		const prewalk = handoff.matches("armed")
			? `armed for ${target}`
			: handoff.matches({ handedOver: "escalated" }) && "escalated";
		const footer =
			[word && `${KEY}: ${word}`, prewalk && `prewalk: ${prewalk}`].filter(Boolean).join(" · ") || undefined;
		if (footer !== this.#sentFooter) this.#host.ctx.ui.setStatus(KEY, footer);
		this.#sentFooter = footer;
	}

	/** RPC forwards only plain lines. There, a program's widget ends with its run. */
	#sendLines(): void {
		const scene = this.#shown;
		const isOver = scene && !isOpen(scene.state) && scene.state.execution.context.plan.kind === "program";
		const texts = scene && !isOver ? widgetLines(scene, RPC_ROOM).map(({ text }) => text) : undefined;
		const joined = texts?.join("\n") ?? "";
		if (joined !== this.#sentLines) this.#host.ctx.ui.setWidget(KEY, texts);
		this.#sentLines = joined;
	}

	#drawComponent(): void {
		const { ui } = this.#host.ctx;
		if (this.#shown && this.#tui) this.#tui.requestRender();
		else if (this.#shown) ui.setWidget(KEY, (tui, theme) => this.#component(tui, theme));
		else if (this.#tui) ui.setWidget(KEY, undefined);
	}

	#component(tui: TUI, theme: Theme): Component & { dispose(): void } {
		this.#tui = tui;
		let cache: { scene: Scene; layout: string; lines: string[] } | undefined;
		const render = (width: number): string[] => {
			const scene = this.#shown;
			if (!scene || this.#host.isClosed || covered.has(this.#host)) return [];
			// Ctrl+O raises no event, but pi draws again after it.
			const isExpanded = this.#host.ctx.ui.getToolsExpanded();
			const room = { columns: width - 1, rows: tui.terminal.rows - ROWS_FOR_PI, isExpanded };
			const layout = Object.values(room).join();
			if (cache?.scene !== scene || cache.layout !== layout) {
				cache = { scene, layout, lines: paint(widgetLines(scene, room), width, theme) };
			}
			return cache.lines;
		};
		return {
			render: (width) => quietly(() => render(width)) ?? [],
			invalidate: () => {
				cache = undefined;
			},
			dispose: () => {
				this.#tui = undefined;
				if (!this.#shown) return;
				// pi has reset its UI, as it does after a reload, and dropped the footer too.
				this.#sentFooter = undefined;
				setImmediate(() => this.#draw());
			},
		};
	}
}
