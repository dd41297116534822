import type { Edit } from "../../../machines/inputs.ts";
import type { Grants } from "../../../machines/schemas.ts";
import type { Host } from "../../host/host.ts";
import { lines } from "../../text.ts";
import { fitDialog } from "../preview.ts";
import { choose } from "./ask.ts";

const USE_EDITED = "Go on with the edited plan";
const USE_RUNNING = "Go on with the plan as it was";
const WHAT_IS_KEPT =
	"Finished pi steps that it asks for in the same way are kept. Commands and model calls after the first change run again.";

/** If the file of the paused program has been edited, shows the difference and asks. Gives the edit that the user wants. */
export async function reviewEdit(host: Host, grants: Grants, verb: string): Promise<Edit | "undecided" | undefined> {
	const { plan, program } = host.state.execution.context;
	if (plan.kind !== "program") return undefined;
	const signal = host.momentSignal;
	const found = await (await import("../../dml/edits.ts")).findEdit(host, program, signal);
	if (signal.aborted) return "undecided";
	if (!found) return undefined;
	const heading = `${program.path} has been edited.`;
	const body = [...found.shown, WHAT_IS_KEPT];
	if (grants.includes("yes")) {
		host.tell(lines(heading, ...body));
		return found.edit;
	}
	if (!host.ctx.hasUI) {
		const way = `To go on with it, run: pi -c -p "/waymark ${verb} --yes". To go on as before, move the file away.`;
		throw new Error(lines(heading, ...body, way));
	}
	const choice = await choose(host, fitDialog(host, heading, body), [USE_EDITED, USE_RUNNING], { signal });
	if (choice === undefined) return "undecided";
	return choice === USE_EDITED ? found.edit : undefined;
}
