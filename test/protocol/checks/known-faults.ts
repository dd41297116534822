// Histories stay clear of the faults that known-faults.test.ts pins down. Once one is mended, take it out of both.

import { effectsIn, replay } from "./script.ts";

const checkpointAt = ({ program }, index) => program.effects[index].result.value;

const FAULTS = {
	endsOnUndoneStep({ session, context }, { ending }) {
		const { relied = [] } = ending ? replay(session) : {};
		return context.plan.tasks.some(({ isRolledBack, step }) => isRolledBack && relied.includes(step.effect));
	},
	acceptsAnotherClaim: ({ context, ledger }, { type }) => type === "accept" && context.failedRound && !ledger.failed,
	startsInRestore({ phase, session }, { type }) {
		return phase === "restoring" && (type === "startTaskPlan" || session.state.planning.hasTag("open"));
	},
	leavesRollbackUnrecorded({ session, context }, { edit, redo }) {
		const { request } = edit || redo === false ? replay(session) : {};
		const { last } = session.state.undo.context;
		return request?.kind === "rollback" && last?.to === checkpointAt(context, request.checkpoint).tree;
	},
	rollbackForgetsOlderSteps({ context, ledger }, { rolledBackTo }) {
		const isOlder = ({ index, time }) => index === undefined && time <= checkpointAt(context, rolledBackTo).time;
		return rolledBackTo < context.program.earlier?.repeated && ledger.steps.some(isOlder);
	},
	editKeepsCriteria({ context }, { edit }) {
		const hasAudit = edit && effectsIn(JSON.parse(edit.program.source)).some(({ kind }) => kind === "audit");
		return edit && !hasAudit && context.plan.audit?.result === "approved";
	},
	editForgetsIntent: ({ context: { program } }, { edit }) => edit && program.intent?.index > program.effects.length,
	retriesDuringRepair({ context: { plan, claim } }, { type, edit }) {
		const isRepairing = plan.tasks.some(({ isRepair, status }) => isRepair && status === "in_progress");
		return type === "retry" && !edit && isRepairing && claim?.type === "program.ended";
	},
	acceptsBlockedTask({ context: { plan, claim } }, { type }) {
		return type === "accept" && claim?.type === "task.updated" && plan.tasks[claim.task - 1]?.status === "blocked";
	},
};

export const leadsToKnownFault = (world, input) => Object.values(FAULTS).some((leads) => leads(world, input));
