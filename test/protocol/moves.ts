import * as fc from "fast-check";
import { GRANTS } from "../../machines/schemas.ts";
import { engineInput } from "./engine.ts";
import { game, providerFailure, rarely } from "./game.ts";
import { DRAFT, failure, launch, reply, report, TOOLS } from "./inputs.ts";
import { helpfulInput } from "./progress.ts";
import { isRunning, isUnfinished } from "./reference.ts";

const NAMES = TOOLS.map(({ name }) => name);

const grants = fc.subarray([...GRANTS], { maxLength: 2 });
const stepTools = fc.oneof(
	{ weight: 20, arbitrary: fc.subarray(NAMES, { maxLength: 3 }) },
	{ weight: 1, arbitrary: fc.constant(["read", "dc_run"]) },
);
const kind = fc.constantFrom("step", "step", "step", "task", "exec");
const effect = fc.record({ kind, tools: stepTools, prints: fc.boolean(), optional: rarely });
const program = fc.record({
	script: fc.array(effect, { minLength: 1, maxLength: 8 }),
	path: fc.constantFrom("plans/work.dml", "plans/work.dml", "skills/work.dml"),
	grants,
	approved: fc.oneof(fc.constant(NAMES), fc.subarray(NAMES), fc.constant(undefined)),
});

const attemptOf = ({ session }) => session.state.execution.context.attempt;
const whileEvaluating = (play) => (world, args) => (world.model.phase === "evaluating" ? play(world, args) : undefined);

function onward(world, { program }) {
	const run = launch(program.script, program);
	if (!isUnfinished(world.model)) return { type: "startProgram", ...run };
	return helpfulInput(world.session, { run, ...world.toolFacts });
}

/** What an attempt that is over might still deliver. It is made to fit, so only its attempt can give it away. */
function lateResult(world, { back, which }) {
	const { model, points, session } = world;
	const attempts = new Set(points.flatMap((point) => point.model.run?.attempt ?? []));
	if (isRunning(model)) attempts.delete(model.run.attempt);
	const results = [
		engineInput(session, world.toolFacts),
		{ type: "retryProvider" },
		{ type: "failModelCall", failure: failure("busy") },
		{ type: "endProgram", ending: "answered", text: "Too late." },
	];
	return { ...results[which], attempt: [...attempts].at(-1 - (back % attempts.size)) ?? "unknown" };
}

function repeatedResult({ session, model }) {
	const { attempt, program } = session.state.execution.context;
	const effect = program.effects.at(-1);
	const isStepAwaited = ["pending", "in_progress"].includes(model.run.tasks.at(-1)?.status);
	return effect && !isStepAwaited
		? { type: "settleEffect", attempt, index: program.effects.length - 1, effect }
		: undefined;
}

function changeTool(world, { tool, change }) {
	const others = world.tools.filter(({ name }) => name !== tool.name);
	world.tools = change === "missing" ? others : [...others, { ...tool, ...change }];
}

const MOVES = {
	onward: { weight: 14, args: { program }, play: onward },

	startPlanning: {
		weight: 8,
		suits: ["idle", "done", "failed", "cancelled"],
		args: { grants },
		play: (_, { grants }) => ({
			type: "startPlanning",
			request: { request: "Work", hidesEarlierTalk: false, run: false, grants },
		}),
	},
	plannerStops: {
		weight: 20,
		suits: ["drafting"],
		args: { asksQuestion: rarely },
		play: (_, { asksQuestion }) => reply("text", { asksQuestion }),
	},
	submitDraft: { weight: 2, suits: ["confirming"], play: () => ({ type: "submitDraft", draft: DRAFT }) },
	reviseDraft: { weight: 4, suits: ["confirming"], play: () => ({ type: "reviseDraft", feedback: "Shorter." }) },
	saveDraft: { weight: 4, suits: ["confirming"], play: () => ({ type: "saveDraft", path: "plans/work.dml" }) },
	saveAndRun: {
		suits: ["confirming"],
		args: { program },
		play: (_, { program }) => ({ type: "saveDraft", path: program.path, run: launch(program.script, program) }),
	},
	startProgram: {
		suits: [],
		args: { program },
		play: (_, { program }) => ({ type: "startProgram", ...launch(program.script, program) }),
	},

	engineGoesOn: {
		weight: 24,
		suits: ["evaluating"],
		args: { fails: rarely },
		play: whileEvaluating((world, { fails }) =>
			engineInput(world.session, { ...world.toolFacts, ...(fails && { result: { ok: false, reason: "No." } }) }),
		),
	},
	engineBreaks: {
		suits: ["evaluating"],
		args: {
			input: fc.constantFrom(
				{ type: "diverge", index: 0 },
				{ type: "endProgram", ending: "crashed", text: "Oops." },
			),
		},
		play: whileEvaluating((world, { input }) => ({ ...input, attempt: attemptOf(world) })),
	},
	engineDiesOnReplay: {
		weight: 5,
		suits: ["evaluating"],
		play: whileEvaluating((world) =>
			world.model.run.tasks.at(-1)?.status === "in_progress"
				? { type: "endProgram", attempt: attemptOf(world), ending: "crashed", text: "Out of memory." }
				: undefined,
		),
	},
	failModelCall: {
		weight: 3,
		suits: ["evaluating"],
		args: { failure: providerFailure },
		play: whileEvaluating((world, { failure }) =>
			engineInput(world.session).effect?.kind === "task"
				? { type: "failModelCall", attempt: attemptOf(world), failure }
				: undefined,
		),
	},
	repeatedResult: { suits: ["evaluating"], play: whileEvaluating(repeatedResult) },
	lateResult: { weight: 2, args: { back: fc.nat(3), which: fc.nat(3) }, play: lateResult },

	report: {
		weight: 12,
		suits: ["working"],
		args: { status: fc.constantFrom("blocked", "blocked", "done"), blank: rarely, siblingFailed: rarely },
		play: (_, { status, blank, siblingFailed }) =>
			report(status, { ...(blank && { summary: " " }), ...(siblingFailed && { failedSibling: "bash" }) }),
	},
	replyInText: {
		weight: 14,
		suits: ["working"],
		args: { lacksTool: rarely },
		play: (_, { lacksTool }) => reply("text", { couldReport: !lacksTool }),
	},
	replyEmpty: {
		weight: 14,
		suits: ["working"],
		args: { ending: fc.constantFrom("blank", "cut_off") },
		play: (_, { ending }) => reply(ending),
	},
	failTurn: {
		weight: 5,
		suits: ["working", "drafting"],
		args: { failure: providerFailure },
		play: (_, { failure }) => ({ type: "failTurn", failure }),
	},
	retryProvider: { suits: ["waiting"], play: (world) => ({ type: "retryProvider", attempt: attemptOf(world) }) },
	retryPlanning: { weight: 4, suits: ["draftWaiting"], play: () => ({ type: "retryPlanning" }) },
	speak: {
		weight: 7,
		suits: ["working", "waiting", "asking", "stuck"],
		play: (world) => ({ type: "hearUser", text: "Mind the tests.", ...world.toolFacts }),
	},
	otherTurn: { suits: ["paused", "draftPaused"], play: () => ({ type: "beginRun" }) },

	pause: {
		weight: 2,
		args: { reason: fc.constantFrom("user", "interrupted") },
		play: (_, { reason }) => ({ type: "pause", pause: { reason, detail: "" } }),
	},
	resume: {
		weight: 6,
		suits: ["paused", "draftPaused", "stuck", "asking", "confirming"],
		args: { grants, consents: fc.boolean() },
		play: (_, args) => ({ type: "resume", ...args }),
	},
	cancel: { suits: ["paused", "draftPaused", "stuck", "working", "drafting"], play: () => ({ type: "cancel" }) },
	skip: {
		weight: 7,
		suits: ["stuck"],
		play: ({ model }) => ({ type: "skip", task: model.run?.tasks.length ?? 1, grants: [] }),
	},
	abandon: { weight: 3, suits: ["stuck"], play: () => ({ type: "abandon" }) },

	crash: {
		args: { headless: rarely },
		play(world, { headless }) {
			world.open({ branch: world.session.branch, model: world.model });
			world.session.attended = !headless;
		},
	},
	goBack: {
		args: { back: fc.oneof(fc.nat(8), fc.nat(8), fc.nat(200)) },
		play: (world, { back }) => world.open(world.points.at(-1 - (back % world.points.length))),
	},
	changeTool: {
		weight: 2,
		args: {
			tool: fc.constantFrom(...TOOLS),
			change: fc.constantFrom(
				"missing",
				{ schema: "v2" },
				{ schema: "v3" },
				{ availability: "inactive" },
				{ availability: "indirect" },
			),
		},
		play: changeTool,
	},
	restoreTools: { weight: 5, suits: ["paused"], play: (world) => void (world.tools = TOOLS) },
	changeCacheCost: { play: (world) => void (world.cheapToRedeclare = !world.cheapToRedeclare) },
};

export const { histories, play } = game(MOVES);
