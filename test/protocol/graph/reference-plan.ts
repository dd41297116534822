// What may be done to a plan, as plain data and with none of the product's code. An edit changes the plan in place and
// returns how it went. The caller throws the plan away after a refusal.

export const [ILLEGAL, UNCHANGED, CHANGED] = ["illegal", "unchanged", "changed"];

const isBlank = (text) => !text?.trim();
const isDone = ({ status }) => status === "done";
const sorted = (items) => items.toSorted((a, b) => a.localeCompare(b)).join();

const openPhase = (plan) => plan.phases.find((phase) => !isDone(phase));
const isWorkable = (plan, phase) => phase === openPhase(plan) && phase?.status !== "blocked";

/** What an audit would be about now. */
export const auditScope = (plan) => openPhase(plan) ?? plan;

export const isAudited = (plan, scope) => plan.kind === "goal" || (plan.kind === "phase" && scope === plan);

/** All the work of this phase, or of the goal, is claimed, and it is its turn. */
export function isClaimed(plan, scope) {
	if (scope === plan) return plan.phases.every(isDone) && plan.tasks.every(isDone);
	return isWorkable(plan, scope) && plan.tasks.filter(({ phase }) => phase === scope.id).every(isDone);
}

export function hasVerdict({ verdict }, fingerprint) {
	return verdict !== undefined && !verdict.isVoid && verdict.result !== "error" && verdict.fingerprint === fingerprint;
}

export function mayClose(plan, scope, fingerprint) {
	const isApproved = hasVerdict(scope, fingerprint) && scope.verdict.result === "approved";
	return isClaimed(plan, scope) && (isApproved || !isAudited(plan, scope));
}

/** Peels off tasks whose dependencies are all peeled. A cycle or an unknown id leaves some behind. */
export function canBeOrdered(tasks) {
	const peeled = new Set();
	for (let round = 0; round < tasks.length; round++) {
		for (const [at, { blockedBy = [] }] of tasks.entries()) {
			if (blockedBy.every((id) => peeled.has(id))) peeled.add(at + 1);
		}
	}
	return peeled.size === tasks.length;
}

export function isSound(tasks) {
	const isSoundTask = ({ subject, description, deliverables, blockedBy, phase }) =>
		![subject, description].some(isBlank) &&
		new Set(deliverables.map(({ target }) => target)).size === deliverables.length &&
		!blockedBy.some((id) => tasks[id - 1].phase > phase);
	return tasks.length > 0 && canBeOrdered(tasks) && tasks.every(isSoundTask);
}

export function isSoundProposal({ contract, phases, tasks }) {
	const isStaffed = phases.every((_, at) => tasks.some(({ phase }) => phase === at + 1));
	return contract.acceptanceCriteria.length > 0 && isStaffed && isSound(tasks);
}

export function newPlan({ kind = "task", objective, contract, tasks, phases = [] }) {
	const number = (items) => items.map((item, at) => ({ ...item, id: at + 1, status: "pending" }));
	return { kind, objective, contract, tasks: number(tasks), phases: number(phases), edits: 0 };
}

const isSame = (left, right) => left.subject === right.subject && left.description === right.description;

/** Work that the old plan held already is not new. */
export function replacePlan(old, input) {
	const plan = newPlan(input);
	for (const task of plan.tasks) {
		const was = old.tasks.find((other) => isSame(task, other));
		if (was) Object.assign(task, { edits: was.edits, isRepeat: was.isRepeat || isDone(was) });
	}
	return plan;
}

/** Returns how often the scope has been approved with no edit in between. */
export function record(scope, result, fingerprint) {
	const earlier = scope.verdict?.isVoid ? 0 : (scope.verdict?.approvals ?? 0);
	scope.verdict = { result, fingerprint, approvals: result === "approved" ? earlier + 1 : 0 };
	return scope.verdict.approvals;
}

function edited(plan, phase, item) {
	if (item) item.edits = (item.edits ?? 0) + 1;
	const addsCopy = !item && plan.tasks.slice(0, -1).some((task) => isSame(task, plan.tasks.at(-1)));
	plan.churned = addsCopy || item?.isRepeat || (item?.edits > 4 && !isDone(item));
	plan.edits++;
	const finishesTask = plan.tasks.includes(item) && isDone(item);
	for (const scope of [plan, phase]) {
		if (scope?.verdict && (scope.verdict.result !== "rejected" || finishesTask)) scope.verdict.isVoid = true;
	}
	return CHANGED;
}

export function addTask(plan, spec, phaseId) {
	const phase = phaseId ? plan.phases[phaseId - 1] : (openPhase(plan) ?? plan.phases.at(-1));
	if (!phase && plan.kind !== "task") return ILLEGAL;
	if (phase?.status === "done" && updatePhase(plan, { id: phase.id, status: "in_progress" }) === ILLEGAL)
		return ILLEGAL;
	plan.tasks.push({ ...spec, id: plan.tasks.length + 1, phase: phase?.id, status: "pending" });
	return isSound(plan.tasks) ? edited(plan, phase) : ILLEGAL;
}

function isProven({ deliverables }, { evidence, deliverableEvidence = [] }) {
	const targets = (items) => sorted(items.map(({ target }) => target));
	const texts = [evidence, ...deliverableEvidence.map((proof) => proof.evidence)];
	return !texts.some(isBlank) && targets(deliverables) === targets(deliverableEvidence);
}

export function updateTask(plan, update) {
	const was = plan.tasks[update.id - 1];
	if (!was || update.status === "paused") return ILLEGAL;
	const { status = was.status, description = was.description, addBlockedBy = [], removeBlockedBy = [] } = update;
	const blockedBy = [...new Set([...was.blockedBy, ...addBlockedBy]).difference(new Set(removeBlockedBy))];
	const now = { ...was, status, description, blockedBy };
	if (JSON.stringify(now) === JSON.stringify(was) && update.status !== "done") {
		return update.evidence && !update.status ? ILLEGAL : UNCHANGED;
	}
	plan.tasks[update.id - 1] = now;
	if (isDone(was) || !isSound(plan.tasks)) return ILLEGAL;

	const phase = plan.phases[was.phase - 1];
	const isReady = blockedBy.every((id) => isDone(plan.tasks[id - 1]));
	const allowed = {
		pending: true,
		in_progress: isReady,
		blocked: was.status === "blocked" || !isBlank(update.reason),
		done: isReady && was.status !== "blocked" && isProven(was, update),
	};
	const moves = status !== was.status;
	if (!allowed[status] || (moves && !isWorkable(plan, phase))) return ILLEGAL;
	if (moves && phase) phase.status = "in_progress";
	return edited(plan, phase, now);
}

export function updatePhase(plan, update, fingerprint) {
	const phase = plan.phases[update.id - 1];
	if (!phase || update.status === "paused") return ILLEGAL;
	const { status = phase.status, description = phase.description } = update;
	const isReworded = description !== phase.description;
	if (status === phase.status && !isReworded) return UNCHANGED;

	const isAllowed = () => {
		if (isDone(phase)) return status === "in_progress" && plan.verdict?.result === "rejected";
		if (status === "done") return mayClose(plan, phase, fingerprint) && !(isReworded && isAudited(plan, phase));
		if (status === phase.status || phase.status === "blocked") return true;
		return isWorkable(plan, phase) && (status !== "blocked" || !isBlank(update.reason));
	};
	if (isBlank(description) || !isAllowed()) return ILLEGAL;
	Object.assign(phase, { status, description });
	return edited(plan, isDone(phase) ? undefined : phase, phase);
}
