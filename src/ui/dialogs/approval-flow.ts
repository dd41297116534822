import type { Host } from "../../host/host.ts";
import { errorMessage, plainText } from "../../text.ts";
import { describeStanding } from "../standing.ts";

type Choice = () => Promise<void> | void;

/** A draft that waits for the user. A choice that settles the matter changes the state, which ends the dialog. */
export interface Approval {
	preview(): string;
	/** What `--yes` does. */
	approveUnseen: Choice;
	/** In the order shown, the plain yes first. */
	readonly choices: Readonly<Record<string, Choice>>;
}

/** Asks until a choice takes effect or the user leaves the draft pending. */
export async function runApproval(
	host: Host,
	approval: Approval,
	isGranted: boolean,
	signal: AbortSignal,
): Promise<void> {
	const attempt = async (choice: Choice | undefined): Promise<void> => {
		try {
			await choice?.();
		} catch (error) {
			if (!signal.aborted) host.tell(errorMessage(error), "error");
		}
	};
	if (isGranted || !host.ctx.hasUI) host.tell(approval.preview());
	if (isGranted) await attempt(approval.approveUnseen);
	while (!signal.aborted && host.ctx.hasUI) {
		const label = await host.ctx.ui.select(plainText(approval.preview()), Object.keys(approval.choices), { signal });
		if (signal.aborted) return;
		if (label === undefined) return host.tell(describeStanding(host));
		await attempt(approval.choices[label]);
	}
}
