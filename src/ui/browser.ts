import type { KeybindingsManager, Theme } from "@earendil-works/pi-coding-agent";
import { type Component, matchesKey, type TUI } from "@earendil-works/pi-tui";
import { isAboutPlanning } from "../../machines/state.ts";
import type { Host } from "../host/host.ts";
import { browserPage, moveBy, type Page, type Place } from "./browser-lines.ts";
import { paint } from "./paint.ts";
import { outlineOf } from "./plan-text.ts";
import { follow, quietly, type Scene, sceneReader } from "./scene.ts";
import { coverWidget } from "./widget.ts";

/** Two rules and the keys, then pi's footer and status line. */
const ROWS_AROUND = 10;
const MIN_ROWS = 6;

/** Resolves when the user closes it, or when its plan is gone. */
export function openBrowser(host: Host): Promise<void> {
	return host.ctx.ui.custom<void>((tui, theme, keys, close) => new Browser(host, { tui, theme, keys, close }));
}

interface Screen {
	readonly tui: TUI;
	readonly theme: Theme;
	readonly keys: KeybindingsManager;
	readonly close: () => void;
}

class Browser implements Component {
	/** In fullscreen mode, the page keys would otherwise scroll the conversation. */
	readonly capturesViewportInput = true;
	readonly #host: Host;
	readonly #screen: Screen;
	readonly #read: () => Scene;
	readonly #unfollow: () => void;
	#scene: Scene;
	#place: Place;
	#pageRows = 1;
	#cache: { size: string; lines: string[] } | undefined;

	constructor(host: Host, screen: Screen) {
		this.#host = host;
		this.#screen = screen;
		this.#read = sceneReader(host);
		this.#scene = this.#read();
		const { current, phases } = outlineOf(this.#scene.state);
		this.#place = { selected: current ?? phases.find(({ status }) => status !== "done") };
		this.#unfollow = follow(host, () => this.#update());
		coverWidget(host, true);
	}

	render(width: number): string[] {
		return quietly(() => this.#render(width)) ?? ["The plan cannot be shown.".slice(0, width)];
	}

	handleInput(data: string): void {
		quietly(() => {
			const next = this.#placeAfter(data);
			if (!next) return this.#screen.close();
			this.#place = next;
			this.#redraw();
		});
	}

	invalidate(): void {
		this.#cache = undefined;
	}

	dispose(): void {
		this.#unfollow();
		coverWidget(this.#host, false);
	}

	/** Gives nothing for the key that closes the browser. */
	#placeAfter(data: string): Place | undefined {
		const { keys } = this.#screen;
		const { selected, scroll } = this.#place;
		const move = (rows: number): Place => moveBy(this.#scene, this.#place, rows);
		if (keys.matches(data, "tui.select.cancel")) return scroll === undefined ? undefined : { selected };
		if (keys.matches(data, "tui.select.confirm")) return { selected, scroll: scroll ?? 0 };
		if (keys.matches(data, "tui.select.up") || matchesKey(data, "k")) return move(-1);
		if (keys.matches(data, "tui.select.down") || matchesKey(data, "j")) return move(1);
		if (keys.matches(data, "tui.select.pageUp")) return move(-this.#pageRows);
		if (keys.matches(data, "tui.select.pageDown")) return move(this.#pageRows);
		if (matchesKey(data, "home")) return move(-Infinity);
		// The end of the details is only found by wrapping all of them, which could stall pi.
		return matchesKey(data, "end") && scroll === undefined ? move(Infinity) : this.#place;
	}

	#update(): void {
		const scene = this.#host.isClosed ? undefined : this.#read();
		if (scene === this.#scene) return;
		if (!scene || isAboutPlanning(scene.state) || scene.state.execution.matches("idle")) return this.#screen.close();
		this.#scene = scene;
		this.#redraw();
	}

	#redraw(): void {
		this.invalidate();
		this.#screen.tui.requestRender();
	}

	#render(width: number): string[] {
		const { tui, theme } = this.#screen;
		const rows = Math.max(MIN_ROWS, tui.terminal.rows - ROWS_AROUND);
		const size = `${width}x${rows}`;
		if (this.#cache?.size === size) return this.#cache.lines;
		const page = browserPage(this.#scene, this.#place, { columns: width - 1, rows });
		this.#place = page.place;
		this.#pageRows = page.pageRows;
		const rule = theme.fg("border", "─".repeat(width));
		const lines = [rule, ...paint([...page.lines, { text: this.#help(page), tone: "dim" }], width, theme), rule];
		this.#cache = { size, lines };
		return lines;
	}

	#help({ place, position }: Page): string {
		const key = (action: "confirm" | "cancel"): string =>
			(this.#screen.keys.getKeys(`tui.select.${action}`)[0] ?? "").replace("escape", "esc");
		const keys =
			place.scroll === undefined
				? ["↑↓", `${key("confirm")} open`, `${key("cancel")} close`]
				: ["↑↓ scroll", `${key("cancel")} back`];
		return [...keys, position].filter(Boolean).join(" · ");
	}
}
