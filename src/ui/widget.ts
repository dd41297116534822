import type { Theme } from "@earendil-works/pi-coding-agent";
import { type TUI, truncateToWidth } from "@earendil-works/pi-tui";
import type { Host } from "../host/host.ts";
import { type WidgetLine, widgetLines } from "./widget-lines.ts";

const KEY = "waymark";
const TICK_MS = 1000;

/** Keeps the widget current. Drawing reads the state and never changes it, so its errors are dropped. */
export function showWidget(host: Host): void {
	if (!host.ctx.hasUI) return;
	let drawn: string | undefined;
	let current: readonly WidgetLine[] = [];
	let tui: TUI | undefined;
	let ticker: NodeJS.Timeout | undefined;

	const component = (terminal: TUI, theme: Theme) => {
		tui = terminal;
		return {
			render: (width: number) =>
				current.map(({ text, tone }) => truncateToWidth(` ${theme.fg(tone, text)}`, width, "…")),
			invalidate: () => {},
			dispose: () => {
				tui = undefined;
			},
		};
	};
	const draw = (): void => {
		current = widgetLines(host);
		const texts = current.map(({ text }) => text);
		if (texts.join("\n") === (drawn ?? "")) return;
		drawn = texts.join("\n");
		if (texts.length === 0) host.ctx.ui.setWidget(KEY, undefined);
		// RPC forwards only plain lines.
		else if (host.ctx.mode !== "tui") host.ctx.ui.setWidget(KEY, texts);
		else if (tui) tui.requestRender();
		else host.ctx.ui.setWidget(KEY, component);
	};
	const update = (): void => {
		if (host.isLive) ticker ??= setInterval(update, TICK_MS).unref();
		else {
			clearInterval(ticker);
			ticker = undefined;
		}
		try {
			if (!host.isClosed) draw();
		} catch {
			drawn = undefined;
		}
	};
	host.subscribe(update);
}
