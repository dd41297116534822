import { type ExtensionAPI, getMarkdownTheme } from "@earendil-works/pi-coding-agent";
import { Box, Markdown, Spacer, Text } from "@earendil-works/pi-tui";
import type { JournalEntry } from "../../machines/journal.ts";
import type { Status } from "../../machines/status.ts";
import { GRAPH_ENTRY, JOURNAL_ENTRY, REPORT_ENTRY, RESULT_MESSAGE } from "../host/entry-types.ts";
import { shownPart } from "../prompts/frame.ts";
import { plainText } from "../text.ts";
import { type GraphEntry, graphView } from "./graph/view.ts";

const MAX_COLLAPSED_LINES = 20;

export interface ResultDetails extends Status {
	/** How the plan ended, what it cost and what to do next. */
	readonly standing: string;
}

export function registerTranscriptRenderers(pi: ExtensionAPI): void {
	pi.registerMarkdownTransformer((markdown, { messageType }) => {
		const shown = messageType === "user" ? shownPart(markdown) : undefined;
		return shown === undefined ? markdown : plainText(shown);
	});

	pi.registerEntryRenderer<JournalEntry>(JOURNAL_ENTRY, ({ data }, options, theme) => {
		const events = Array.isArray(data?.events) ? data.events : [];
		const printed = events.flatMap((event) => (event.type === "program.printed" ? event.lines : []));
		if (printed.length === 0) return undefined;
		const hidden = options.expanded ? 0 : Math.max(0, printed.length - MAX_COLLAPSED_LINES);
		const note = `… ${hidden} earlier (${options.keyText("app.tools.expand")} to expand)`;
		const shown = hidden > 0 ? [note, ...printed.slice(hidden)] : printed;
		return new Text(theme.fg("muted", plainText(shown.join("\n"))), 1, 0);
	});

	pi.registerEntryRenderer<string>(REPORT_ENTRY, ({ data }) =>
		data ? new Markdown(plainText(data), 1, 0, getMarkdownTheme()) : undefined,
	);
	pi.registerEntryRenderer<GraphEntry>(
		GRAPH_ENTRY,
		({ data }, options, theme) => data && graphView(data, options, theme),
	);

	pi.registerMessageRenderer<ResultDetails>(RESULT_MESSAGE, ({ details }, { outputPad }, theme) => {
		if (!details?.standing) return undefined;
		const box = new Box(outputPad, 1, (text) => theme.bg("customMessageBg", text));
		if (details.answer) {
			box.addChild(new Markdown(plainText(details.answer), 0, 0, getMarkdownTheme()));
			box.addChild(new Spacer(1));
		}
		box.addChild(
			new Text(theme.fg(details.state === "done" ? "success" : "warning", plainText(details.standing)), 0, 0),
		);
		return box;
	});
}
