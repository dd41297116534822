import assert from "node:assert/strict";
import { isOpen } from "../../machines/state.ts";
import { engineInput } from "./engine.ts";
import { DRAFT, launch, report, TOOLS } from "./inputs.ts";

const MAX_INPUTS_TO_FINISH = 60;

/** What a willing user, model and engine do next for the open plan. */
export function helpfulInput(
	session,
	{ run = launch([{ kind: "step" }]), tools = TOOLS, cheapToRedeclare = true } = {},
) {
	const { planning, execution } = session.state;
	if (planning.matches("drafting")) return { type: "submitDraft", draft: DRAFT };
	if (planning.matches("waiting")) return { type: "retryPlanning" };
	if (planning.matches("confirming")) return { type: "saveDraft", path: run.program.path, run };
	if (execution.matches({ active: "evaluating" })) return engineInput(session, { tools, cheapToRedeclare });
	if (execution.matches({ active: "working" })) return report("done");
	if (execution.matches({ active: "waiting" })) return { type: "retryProvider", attempt: execution.context.attempt };
	return { type: "resume", grants: [], consents: true };
}

/** Carries the open plan to its end, with no more faults. */
export function finish(session) {
	session.attended = true;
	for (let inputs = 0; isOpen(session.state); inputs++) {
		assert(inputs < MAX_INPUTS_TO_FINISH, `The plan does not finish: ${JSON.stringify(session.status)}`);
		session.given(helpfulInput(session));
	}
	// Neither a failed command nor a step that names a control tool gets a second try.
	const last = session.state.execution.context.program.effects.at(-1);
	const wasDoomed = last?.result.ok === false && last.kind !== "step";
	assert(
		session.status.state === "done" || (wasDoomed && session.status.state === "failed"),
		"The plan did not end done",
	);
	return session;
}
