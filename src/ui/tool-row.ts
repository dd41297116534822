import { contentText } from "@earendil-works/pi-ai";
import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Container, Text, TruncatedText } from "@earendil-works/pi-tui";
import { oneLine, plainText } from "../text.ts";

/** One line for a call, all of it when expanded. */
export function compactRow(
	label: string,
	summarize: (args: object) => string,
): Pick<ToolDefinition, "renderCall" | "renderResult"> {
	const row = (text: string, style: (text: string) => string, expanded: boolean): Text | TruncatedText =>
		expanded ? new Text(style(plainText(text)), 0, 0) : new TruncatedText(style(oneLine(text)), 0, 0);
	return {
		renderCall: (args, theme, { expanded }) =>
			row(summarize(args ?? {}), (text) => `${theme.fg("toolTitle", theme.bold(label))} ${text}`, expanded),
		renderResult: (result, { expanded }, theme, { isError }) => {
			const { note } = (result.details ?? {}) as { note?: string };
			// The reason for a refusal is written for the model, so it shows only on request.
			if (isError)
				return row(
					expanded ? contentText(result.content) : (note ?? "not accepted"),
					(text) => theme.fg("error", text),
					expanded,
				);
			return note ? row(note, (text) => theme.fg("muted", text), expanded) : new Container();
		},
	};
}
