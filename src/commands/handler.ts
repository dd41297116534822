import type { Services } from "../host/services.ts";

export type Reply =
	/** The plan is on its way, and reports for itself. */
	| { readonly kind: "started" }
	| { readonly kind: "text"; readonly text: string }
	/** A UI has been told already. */
	| { readonly kind: "announced"; readonly text: string };

/** Throws to refuse. */
export type Handler = (services: Services, args: string) => Promise<Reply> | Reply;

export const STARTED: Reply = { kind: "started" };

export function refuseIf(reason: string | false | undefined): void {
	if (reason) throw new Error(reason);
}
