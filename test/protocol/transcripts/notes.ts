// What a transcript notes of the state.

const MARKS = ["isRolledBack", "isRepair", "isAccepted"];
const inBrief = (task) => [task.subject, task.status, ...MARKS.filter((mark) => task[mark])].join(" ");

/** For `t.note`: where a program stands, in one line. */
export function standing({ execution: { value, context } }) {
	const { plan, program, pause } = context;
	const effects = program.effects.map(({ label, result }) => (result.ok ? label : `${label} failed`));
	return [Object.values(value)[0], pause?.reason, plan.tasks.map(inBrief).join(", "), `[${effects.join(", ")}]`]
		.filter(Boolean)
		.join("; ");
}

/** Notes what `select` makes of the state after these inputs, and stays where it was. */
export function after(t, label, inputs, select = standing) {
	t.aside()
		.given(...inputs)
		.note(label, select);
}

export const inContext = (select) => (state) => select(state.execution.context);

export const pauseOf = inContext((context) => context.pause);

/** The pause, or else what the plan is doing. */
export const stage = ({ execution }) => execution.context.pause ?? execution.value.active;
