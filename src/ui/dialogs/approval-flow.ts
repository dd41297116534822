import type { Host } from "../../host/host.ts";
import { errorMessage } from "../../text.ts";
import { describeStanding } from "../standing.ts";
import { choose } from "./ask.ts";

type Choice = () => Promise<void> | void;

/** A draft that waits for the user. A choice that settles the matter changes the state, which ends the dialog. */
export interface Approval {
	preview(): string;
	/** What `--yes` does. */
	approveUnseen: Choice;
	/** In the order shown, the plain yes first. */
	choices(): Readonly<Record<string, Choice>>;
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
		const choices = approval.choices();
		const label = await choose(host, approval.preview(), Object.keys(choices), { signal, blockedKind: "permission" });
		if (signal.aborted) return;
		if (label === undefined) return host.tell(describeStanding(host));
		await attempt(choices[label]);
	}
}
