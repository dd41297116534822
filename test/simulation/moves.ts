import * as fc from "fast-check";
import { FAULTS } from "./faults.ts";
import { CARRY_ON, honestReply } from "./honest-model.ts";
import { fileOf, openingOf, TASK_REQUEST } from "./jobs.ts";
import { goOn } from "./progress.ts";

const pick = (items, number) => items[number % items.length];
const types = (...texts) => ({ play: (world, number) => world.type(pick(texts, number)) });
const times = (most) => fc.integer({ min: 1, max: most });

/** pi refuses some things in mid-run, so the user presses Esc first. */
async function stop({ pi: { session } }) {
	while (!session.isIdle) await session.abort();
}

/** pi may turn the user down, as when the plan has just begun a turn. */
async function unlessRefused(action) {
	try {
		await action;
		return true;
	} catch (error) {
		if (!/^(Nothing to compact|Already compacted|Wait for the current response)/.test(error.message)) throw error;
		return false;
	}
}

function misbehave(world, fault) {
	const { request, job } = world;
	if (!request) return goOn(world);
	return request.answer(FAULTS[fault](honestReply(job, request), request, job));
}

function answerDialog(world, number) {
	const { kind, options = kind === "confirm" ? [true, false] : ["Not like that."] } = world.dialog ?? {};
	if (kind) world.choose(pick([undefined, ...options], number));
}

/** Gives an entry among the latest, since the oldest hold no plan. */
const lateIn = (entries, number) => pick(entries.toReversed().slice(0, 30), number);

/** `play` gets the world and the move's `arg`, which is a number unless it says otherwise. */
const MOVES = {
	goOn: { weight: 20, repeats: times(4), play: goOn },
	misbehave: { weight: 14, arg: fc.constantFrom(...Object.keys(FAULTS)), repeats: times(2), play: misbehave },
	persist: {
		weight: 7,
		arg: fc.constantFrom("botches", "botches", "loops", "stalls", "objects"),
		repeats: fc.integer({ min: 3, max: 6 }),
		play: misbehave,
	},
	answerDialog: { weight: 3, play: answerDialog },
	say: { weight: 4, ...types("User: how is it going?", CARRY_ON, "User: keep it small.", TASK_REQUEST) },
	pause: { weight: 2, ...types("/waymark pause") },
	resume: types("/waymark resume"),
	overrule: { weight: 2, ...types("/waymark retry", "/waymark accept", "/waymark skip 1", "/waymark skip 2") },
	command: types("/waymark cancel", "/waymark report", "/waymark log", "/waymark", "/dgoal do the job"),
	startAgain: { play: (world) => world.type(openingOf(world.job)) },
	abort: { weight: 3, play: ({ pi }) => pi.session.abort() },
	editFile: {
		// A check that has passed cannot know of an edit made before its result is written.
		play: ({ project, witness, request }, number) =>
			(request || !witness.isLive) && project.write(pick(["README", fileOf(1)], number), `edit ${number}`),
	},
	budget: {
		play(world, number) {
			world.hasChangedTerms = true;
			world.type(`/waymark budget ${1 + number * 300} tokens`);
		},
	},
	changeModel: {
		async play(world, number) {
			const { session } = world.pi;
			world.hasChangedTerms = true;
			const id = pick(["scripted-model", "scripted-cheap", undefined, undefined], number);
			if (id) await session.setModel(session.modelRuntime.getModel("scripted", id));
			else world.type("/prewalk restart");
		},
	},
	reload: { weight: 2, play: (world) => stop(world).then(() => unlessRefused(world.pi.session.reload())) },
	reopen: {
		weight: 2,
		async play(world) {
			if (world.project.exists(world.pi.session.sessionFile)) world.pi = await world.pi.reopen();
		},
	},
	fork: {
		weight: 2,
		async play({ pi }, number) {
			const message = lateIn(pi.session.getUserMessagesForForking(), number);
			if (message) await pi.runtime.fork(message.entryId);
		},
	},
	navigate: {
		weight: 3,
		async play(world, number) {
			await stop(world);
			const { session } = world.pi;
			const entry = lateIn(session.sessionManager.getEntries(), number);
			if (entry) await unlessRefused(session.navigateTree(entry.id, { summarize: number % 4 === 0 }));
		},
	},
	rewind: {
		weight: 3,
		async play(world, number) {
			await stop(world);
			world.type(`/waymark rewind ${pick(["1 --yes", "2 --yes", "1", "2", "--undo --yes"], number)}`);
		},
	},
	compact: {
		weight: 3,
		async play({ pi, reached }) {
			if (await unlessRefused(pi.session.compact())) reached.add("compaction");
		},
	},
};

/** With `races`, some moves do not wait for what they set off: the next comes after `haste` journal entries. */
export function histories({ races }) {
	const haste = races ? fc.option(fc.nat(3), { freq: 3, nil: undefined }) : fc.constant(undefined);
	const moves = Object.entries(MOVES).map(([name, { weight = 1, arg = fc.nat(60), repeats = fc.constant(1) }]) => ({
		weight,
		arbitrary: fc.record(
			{ name: fc.constant(name), arg, repeats, haste },
			{ requiredKeys: ["name", "arg", "repeats"], noNullPrototype: true },
		),
	}));
	// Or most faults would be spent on the planning.
	const headStart = fc.record({ name: fc.constant("goOn"), repeats: fc.nat(5) }, { noNullPrototype: true });
	return fc.tuple(headStart, fc.array(fc.oneof(...moves), { maxLength: 20, size: "max" })).map((both) => both.flat());
}

export function play(world, { name, arg, haste }) {
	world.story.push(`${name} ${arg ?? ""}${haste === undefined ? "" : `, in haste (${haste})`}`);
	if (world.witness.isLive) world.reached.add(`${name} in mid-plan`);
	return MOVES[name].play(world, arg);
}
