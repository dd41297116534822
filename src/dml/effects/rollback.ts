import { rollbackMustAsk } from "../../../machines/program.ts";
import { plainText } from "../../text.ts";
import { fitDialog } from "../../ui/preview.ts";
import { describeRestored, finishRestore, howToUndo, listRestore, touchedBy } from "../../verify/undo.ts";
import type { RollbackRequest } from "../engine/types.ts";
import type { EffectCall } from "./effect-call.ts";

const LABEL = "with_rollback";
const QUESTION = "Files changed while the plan was not working. Roll them back too? That can be undone.";

/** The two halves of `with_rollback/1`. */
export async function performRollback(call: EffectCall, request: RollbackRequest): Promise<void> {
	const { host, workspace, attempt, signal } = call;
	if (!(await call.untilIdle())) return;
	const tree = await workspace.tree();
	if (signal.aborted) return;
	if (tree) host.dispatch({ type: "seeWorkspace", attempt, tree, isAfterWork: false });
	if (request.kind === "rollback") return rollBack(call, request.checkpoint, tree);
	if (tree) call.settle("checkpoint", LABEL, { ok: true, value: { index: call.effect.index, tree } });
	else call.settle("checkpoint", LABEL, { ok: false, reason: "There are no checkpoints here." });
}

async function rollBack(call: EffectCall, checkpoint: number, from: string | undefined): Promise<void> {
	const { host, workspace, attempt, signal } = call;
	const { program } = host.state.execution.context;
	const keepFiles = (): void => call.settle("rollback", LABEL, { ok: true, value: false });
	const settle = (): Promise<void> => call.settleWork("rollback", LABEL, { ok: true, value: checkpoint });
	if (program.redo === false && program.rollingBackTo === undefined) return keepFiles();
	const { kind, result } = program.effects[checkpoint] ?? {};
	const to = kind === "checkpoint" && result?.ok ? (result.value as { tree: string }).tree : undefined;
	const plan = from && to ? await workspace.checkpoints.planRestore(from, to) : undefined;
	if (signal.aborted) return;
	if (!plan || !from || !to) {
		const detail =
			"The files cannot be rolled back, because a checkpoint is missing. /waymark resume --no-redo goes on without that.";
		return void host.dispatch({ type: "pause", pause: { reason: "blocked", detail } });
	}
	if (touchedBy(plan) === 0) {
		host.dispatch({ type: "beginRollback", attempt, checkpoint, from: undefined, to, consented: false });
		return settle();
	}

	const mustAsk = host.ctx.hasUI && rollbackMustAsk(program, checkpoint) && !program.redo;
	const title = mustAsk && plainText(fitDialog(host, QUESTION, listRestore(plan)));
	const answer = title ? await host.ctx.ui.select(title, ["No", "Yes"], { signal }) : undefined;
	if (answer === "No") return keepFiles();
	if (!signal.aborted)
		host.dispatch({ type: "beginRollback", attempt, checkpoint, from, to, consented: answer === "Yes" });
	const restored = await finishRestore(call);
	if (!restored) return;
	host.tell(`Rolled back. ${describeRestored(restored)}\n${howToUndo(host)}`);
	await settle();
}
