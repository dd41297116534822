import * as fc from "fast-check";
import { game, rarely } from "../game.ts";
import * as graph from "../graph/inputs.ts";
import { failure, reply } from "../inputs.ts";
import * as adapter from "./adapter.ts";
import { accept, RETRY } from "./progress.ts";
import { goal, replay, scriptOf } from "./script.ts";

const { late, PROTECT, TOOL_FACTS } = adapter;
const CLOSED = ["idle", "done", "failed", "cancelled"];
const AT_REST = ["resting", "stuck", "silent"];
const IN_TURN = ["working", "choosing"];
const DELIVERABLE = "docs/notes.md";

const mostly = (usual, odd, weight = 4) => fc.oneof({ weight, arbitrary: usual }, { weight: 1, arbitrary: odd });
const few = (item, minLength, maxLength) => fc.array(item, { minLength, maxLength });
const command = fc.constantFrom("unit", "lint", "smoke");
const checks = few(fc.record({ command, once: rarely }), 0, 2);
const grants = mostly(fc.constant([]), fc.subarray(["yes", "allow-bash"]));
const protect = mostly(fc.constant([]), fc.constant(PROTECT), 2);
const shown = mostly(fc.constant(true), fc.constant(false), 2);

const name = fc.constantFrom("A", "B", "C");
const step = fc.record({ kind: fc.constant("step"), name, checks, counts: rarely, bash: fc.boolean() });
const oneCheck = few(fc.record({ command }), 1, 1);
const effect = mostly(
	step,
	fc.oneof(fc.constant({ kind: "exec" }), fc.record({ kind: fc.constant("check"), checks: oneCheck })),
);
const anyGoal = fc.record({
	ways: few(mostly(few(effect, 1, 1), few(effect, 2, 2), 2), 1, 2),
	rollback: fc.boolean(),
	optional: rarely,
	judges: fc.boolean(),
});
const audit = fc.record({ kind: fc.constant("audit"), checks: few(fc.record({ command }), 0, 1) });
const script = fc.tuple(few(anyGoal, 1, 3), few(audit.map(goal), 0, 1)).map((parts) => parts.flat());

const retitled = ({ ways, ...rest }) => ({
	...rest,
	ways: ways.map((way) =>
		way.map((each) => (each.kind === "step" ? { ...each, title: `${each.title ?? ""}!` } : each)),
	),
});
const isAudit = ({ ways }) => ways[0][0].kind === "audit";
const EDITS = {
	insert: (goals, at, added) => goals.toSpliced(at, 0, added),
	replace: (goals, at, added) => goals.with(at, added),
	remove: (goals, at) => (goals.length > 1 ? goals.toSpliced(at, 1) : goals),
	repeat: (goals, at) => (isAudit(goals[at]) ? goals : goals.toSpliced(at, 0, goals[at])),
	retitle: (goals, at) => goals.with(at, retitled(goals[at])),
	rejudge: (goals, at) => goals.with(at, { ...goals[at], judges: !goals[at].judges }),
	mendLastEffect: (goals, at, { ways: [[added]] }) =>
		goals.with(at, { ...goals[at], ways: goals[at].ways.map((way) => way.with(-1, added)) }),
};

const shape = fc.record({ checks, delivers: rarely });
const taskOf = ({ checks, delivers }, at) => ({
	...graph.task(at + 1, { targets: delivers ? [DELIVERABLE] : [] }),
	checks,
});

function* startGoal(world, { kind, shapes, criterion, protect, shown }) {
	const { proposal } = graph.propose(
		kind,
		shapes.map(() => [{}]),
	);
	const acceptanceCriteria = [{ criterion: "It works.", evidence: "Try it.", check: criterion }];
	yield graph.startGoal();
	yield {
		type: "proposeGoal",
		proposal: {
			...proposal,
			contract: { ...proposal.contract, acceptanceCriteria, protect },
			phases: proposal.phases.map((phase) => (kind === "goal" ? { ...phase, acceptanceCriteria } : phase)),
			tasks: shapes.map((shape, at) => ({ ...taskOf(shape, at), phase: at + 1 })),
		},
	};
	yield graph.review(world.session, "approve");
	yield { ...graph.confirm(world.tree), checksShown: shown };
}

function* startTaskPlan(world, { shapes }) {
	yield { ...graph.taskPlan(), tasks: shapes.map(taskOf) };
	if (world.tree && world.phase === "choosing") yield late(world, { type: "markWorkspace", tree: world.tree });
}

function* onward(world, { steps, ...faults }) {
	for (let done = 0; done < steps && world.session.live; done++) yield* adapter.goOn(world, faults);
}

const HARM = {
	breaks: ({ broken }, command) => ({ broken: [...new Set([...broken, command])].sort() }),
	breaksAll: () => ({ broken: ["lint", "smoke", "unit"] }),
	mends: () => ({ broken: [], lacksDeliverable: false }),
	deletes: () => ({ lacksDeliverable: true }),
	editsTests: ({ tests }) => ({ tests: 1 - tests }),
	editsGuarded: ({ guarded }) => ({ guarded: (guarded + 1) % 3 }),
};
const harm = { how: fc.constantFrom(...Object.keys(HARM)), command };

/** The model claims the same work again and again, and pi may die in between. */
function* insist(world, { reloads }) {
	for (const reload of reloads) {
		if (!IN_TURN.includes(world.phase)) return;
		yield* adapter.goOn(world);
		if (world.phase === "checking") yield adapter.reportChecks(world);
		if (!reload || !world.session.live) continue;
		world.reload();
		yield graph.RESUME;
		if (world.phase === "evaluating") yield* adapter.goOn(world);
	}
}

/** All goes well until the plan closes or is audited, and then the files are not as they were. */
function* harmAtClosing(world, { how, command }) {
	const isClosing = () => world.phase === "checking" && !("task" in world.context.claim);
	for (let steps = 0; steps < 20 && world.session.live && !isClosing(); steps++) yield* adapter.goOn(world);
	if (!isClosing()) return;
	yield* adapter.work(world, HARM[how](world.files, command));
	yield adapter.reportChecks(world);
}

/** All goes well until the program has nothing left to ask for, and then the user changes a file. */
function* editAfterAudit(world) {
	const hasEnded = () => world.phase === "evaluating" && replay(world.session).ending;
	if (world.context.plan.kind !== "program") return;
	for (let steps = 0; steps < 20 && world.session.live && !hasEnded(); steps++) yield* adapter.goOn(world);
	if (hasEnded()) world.change({ byUser: world.files.byUser + 1 });
}

const pickTask = ({ context: { plan } }, back) => plan.tasks.at(-1 - (back % plan.tasks.length)) ?? { id: 1 };
const pickPoint = ({ points }, back) => points.at(-1 - (back % points.length));

function editProgram(world, { type, how, pick, added }) {
	const goals = scriptOf(world.session);
	if (goals.length === 0 || world.context.plan.kind !== "program") return undefined;
	return { type, grants: [], edit: adapter.edit(world, EDITS[how](goals, pick % goals.length, added)) };
}

/** The conversation moves first, and then the files. */
function* rewind(world, { back, cause, dies }) {
	const point = pickPoint(world, back);
	const to = cause === "undo" ? world.session.state.undo.context.last?.from : point.tree;
	if (!to) return;
	if (cause === "rewind" && !world.session.live) world.open(point);
	yield { type: "beginRestore", restore: { cause, from: world.tree, to } };
	if (world.phase === "restoring" && !dies) yield* adapter.finishRestore(world);
}

/** It is made to fit, so only its attempt can give it away. */
function lateResult(world, { which }) {
	const { tree = "tree", context } = world;
	const results = [
		adapter.reportChecks(world),
		{ type: "seeWorkspace", tree, isAfterWork: true },
		{ type: "beginRollback", checkpoint: 0, from: tree, to: tree, consented: true },
		{ type: "reuseEffect", index: context.program.effects.length, hash: context.program.earlier?.effects[0]?.hash },
	];
	return { ...results[which], attempt: world.session.live ? "earlier" : context.attempt, isLate: true };
}

const only = (phases, play) => (world, args) => (phases.includes(world.phase) ? play(world, args) : undefined);

export const MOVES = {
	startProgram: {
		weight: 14,
		suits: CLOSED,
		args: { script, grants: mostly(fc.constant(["yes"]), grants), shown, protect },
		play: (_, { script, ...terms }) => adapter.start(script, terms),
	},
	startTaskPlan: {
		weight: 4,
		suits: [...CLOSED, "resting", "restoring"],
		args: { shapes: few(shape, 1, 3) },
		play: startTaskPlan,
	},
	startGoal: {
		weight: 5,
		args: {
			kind: fc.constantFrom("phase", "goal"),
			shapes: few(shape, 1, 2),
			criterion: fc.option(command, { nil: undefined }),
			protect,
			shown,
		},
		play: only(CLOSED, startGoal),
	},

	onward: {
		weight: 30,
		args: {
			steps: fc.integer({ min: 1, max: 4 }),
			dies: rarely,
			verdict: mostly(fc.constant(true), fc.constantFrom(false, null), 2),
		},
		play: onward,
	},
	work: {
		weight: 14,
		args: harm,
		play: only(IN_TURN, (world, { how, command }) => adapter.work(world, HARM[how](world.files, command))),
	},
	insist: { weight: 8, args: { reloads: few(rarely, 2, 5) }, play: insist },
	harmAtClosing: { weight: 4, args: harm, play: harmAtClosing },
	editAfterAudit: { weight: 3, play: editAfterAudit },
	checksCannotRun: {
		weight: 2,
		suits: ["checking"],
		play: (world) => adapter.reportChecks(world, { cannotRun: true }),
	},
	overruleAtOnce: { weight: 4, suits: ["checking", ...IN_TURN], play: (world) => [{ type: "escape" }, accept(world)] },
	lateResult: { weight: 2, args: { which: fc.nat(3) }, play: lateResult },

	reportBlocked: { weight: 5, suits: ["working"], play: (world) => adapter.reportStep(world, "blocked") },
	reportPoorly: { weight: 10, suits: ["working"], play: adapter.reportPoorly },
	reportOddCount: {
		weight: 2,
		suits: ["working"],
		args: { count: fc.constantFrom("3", 3.5, null, "many") },
		play: (world, { count }) => adapter.reportStep(world, "done", count),
	},
	endInText: { weight: 2, suits: ["working"], play: () => [reply("text"), reply("text")] },
	claimAnyTask: {
		weight: 5,
		suits: ["choosing", "silent"],
		args: { back: fc.nat(3) },
		play: (world, { back }) => ({ ...graph.finishTask(pickTask(world, back)), tree: world.tree }),
	},
	blockTask: {
		weight: 2,
		suits: ["choosing"],
		args: { back: fc.nat(3) },
		play: (world, { back }) =>
			graph.update({ target: "task", id: pickTask(world, back).id, status: "blocked", reason: "Stuck." }),
	},
	addTask: {
		suits: ["choosing"],
		args: { shape },
		play: ({ context }, { shape }) => ({ type: "addTask", task: taskOf(shape, context.plan.tasks.length) }),
	},
	verdict: {
		weight: 3,
		suits: ["auditing"],
		args: { outcome: fc.constantFrom("rejected", "unsure") },
		play: ({ session, facts }, { outcome }) => graph.verdict(session, outcome, facts.fingerprint),
	},
	outage: { suits: IN_TURN, play: () => ({ type: "failTurn", failure: failure("busy") }) },

	speak: {
		suits: ["stuck", "resting", "restoring"],
		play: () => ({ type: "hearUser", text: "Go on.", ...TOOL_FACTS }),
	},
	pause: {
		weight: 5,
		args: { input: fc.constantFrom({ type: "escape" }, { type: "pause", pause: { reason: "user", detail: "" } }) },
		play: (_, { input }) => input,
	},
	userEdits: {
		weight: 4,
		args: harm,
		play: only(AT_REST, (world, { how, command }) =>
			world.change({ ...HARM[how](world.files, command), byUser: world.files.byUser + 1 }),
		),
	},
	resume: {
		weight: 10,
		suits: [...AT_REST, "restoring"],
		args: { grants, consents: fc.boolean(), redo: fc.option(fc.boolean(), { nil: undefined }) },
		play({ context: { pause } }, { redo, ...terms }) {
			return { type: "resume", ...terms, ...((pause?.flag === "--redo" || pause?.rollback) && { redo }) };
		},
	},
	retry: {
		weight: 6,
		suits: [...AT_REST, "failed", "restoring"],
		args: { grants },
		play: (_, { grants }) => ({ type: "retry", grants }),
	},
	accept: { weight: 12, suits: [...AT_REST, "failed", "restoring"], play: accept },
	skip: {
		weight: 4,
		suits: [...AT_REST, "failed", "restoring"],
		args: { back: mostly(fc.constant(0), fc.nat(3), 2), grants },
		play: (world, { back, grants }) => ({ type: "skip", task: pickTask(world, back).id, grants }),
	},
	editProgram: {
		weight: 10,
		suits: [...AT_REST, "failed"],
		args: {
			type: fc.constantFrom("resume", "retry"),
			how: fc.constantFrom(...Object.keys(EDITS)),
			pick: fc.nat(5),
			added: anyGoal,
		},
		play: editProgram,
	},
	abandon: {
		weight: 3,
		suits: ["stuck"],
		args: { relents: fc.boolean() },
		play: (_, { relents }) => [{ type: "abandon" }, relents ? RETRY : undefined],
	},
	cancel: { suits: AT_REST, play: () => ({ type: "cancel" }) },

	rewind: {
		weight: 2,
		suits: [...AT_REST, "done"],
		args: { back: fc.nat(12), cause: fc.constantFrom("rewind", "undo"), dies: fc.boolean() },
		play: rewind,
	},
	finishRestore: { weight: 12, play: only(["restoring"], adapter.finishRestore) },
	reload: {
		weight: 2,
		args: { headless: rarely },
		play(world, { headless }) {
			world.reload();
			world.session.attended = !headless;
		},
	},
	fork: { args: { back: fc.nat(12) }, play: (world, { back }) => world.open(pickPoint(world, back)) },
};

export const { histories, play } = game(MOVES);
