import type { ExtensionUIDialogOptions } from "@earendil-works/pi-coding-agent";
import type { Host } from "../../host/host.ts";
import { plainText } from "../../text.ts";

interface Options extends Pick<ExtensionUIDialogOptions, "blockedKind"> {
	/** An answer that arrives after this has aborted is about a question that no longer stands, and is dropped. */
	readonly signal: AbortSignal;
}

/** Gives nothing if the user dismisses it. */
export async function choose(
	host: Host,
	title: string,
	choices: string[],
	options: Options,
): Promise<string | undefined> {
	const choice = await host.ctx.ui.select(plainText(title), choices, options);
	return options.signal.aborted ? undefined : choice;
}

export async function confirm(host: Host, question: string, details: string, options: Options): Promise<boolean> {
	return (await host.ctx.ui.confirm(plainText(question), plainText(details), options)) && !options.signal.aborted;
}

/** Gives the trimmed text, which may be empty, or nothing if the user dismisses it. */
export async function askText(host: Host, question: string, options: Options): Promise<string | undefined> {
	const text = await host.ctx.ui.input(question, undefined, options);
	return options.signal.aborted ? undefined : text?.trim();
}
