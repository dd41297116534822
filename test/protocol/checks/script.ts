// A script stands in for a DML program: a list of goals `{ways, rollback?, optional?, judges?}`. Each way is a list of
// effects, and the ways are tried in order. An effect is a step, a command, a `pi_check` or an audit. A goal that
// `judges` calls `pi_reject` on a step whose summary is `POOR`.

export const POOR = "It is poor.";

export const step = (name, more) => ({ kind: "step", name, checks: [], ...more });
export const goal = (...effects) => ({ ways: [effects] });

export const scriptOf = (session) => JSON.parse(session.state.execution.context.program.source || "[]");
export const effectsIn = (script) => script.flatMap(({ ways }) => ways.flat());
export const commandsIn = (script) =>
	effectsIn(script).flatMap(({ checks = [] }) => checks.map(({ command }) => command));

/** Two steps with the same terms are the same work, whatever their titles. */
export const termsOf = ({ name, checks, counts = false, bash = false }) => JSON.stringify([name, checks, counts, bash]);

function* attempt(way, { rollback, judges }, relied) {
	const checkpoint = rollback ? yield { kind: "checkpoint" } : undefined;
	const passed = [];
	for (const effect of way) {
		const { ok, value, index } = yield effect;
		const isRejected = judges && (value?.summary ?? value) === POOR;
		if (isRejected) yield { kind: "reject" };
		if (ok && !isRejected) passed.push(index);
		else {
			if (checkpoint?.ok) yield { kind: "rollback", checkpoint: checkpoint.index };
			return false;
		}
	}
	relied.push(...passed);
	return true;
}

function* run(script) {
	const relied = [];
	for (const { ways, optional, ...terms } of script) {
		let isMet = false;
		for (const way of ways) isMet ||= yield* attempt(way, terms, relied);
		if (!isMet && !optional) return { ending: "failed" };
	}
	return { ending: "answered", relied };
}

/** Replays the journal. Gives the next request, or the ending and the effects on whose success it relies. */
export function replay(session) {
	const { effects } = session.state.execution.context.program;
	const engine = run(scriptOf(session));
	let next = engine.next();
	for (const [index, { hash, result }] of effects.entries()) {
		if (next.done || hash !== JSON.stringify(next.value)) throw new Error(`Effect ${index} diverges on replay`);
		next = engine.next({ ...result, index });
	}
	return next.done ? next.value : { request: next.value, index: effects.length, hash: JSON.stringify(next.value) };
}

export function taskFor({ request: { name, title = name, checks, counts, bash }, index, hash }) {
	const step = { effect: index, hash, tools: bash ? ["bash"] : [], skills: [], expected: "", context: [] };
	const outputs = counts && { outputs: [{ name: "count", type: "integer" }], wantsDict: true };
	return { subject: title, description: name, checks, step: { ...step, ...outputs } };
}
