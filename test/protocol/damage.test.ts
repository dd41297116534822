import * as fc from "fast-check";
import { expect, test } from "vitest";
import { noteLostLine } from "../../machines/journal.ts";
import { offeredTools, withheldTools } from "../../machines/scope.ts";
import { isOpen } from "../../machines/state.ts";
import { histories, play } from "./moves.ts";
import { finish, helpfulInput } from "./progress.ts";
import { Session, store } from "./session.ts";
import { World } from "./world.ts";

const SETTINGS = { seed: Number(process.env.PROTOCOL_SEED ?? 1), numRuns: Number(process.env.PROTOCOL_RUNS ?? 60) };

const rewrite = (change) => (stored, pick) => [store(stored.id, change(JSON.parse(stored.json), pick))];

/** Each gives what stands in the entry's place. */
const FAULTS = {
	drop: () => [],
	duplicate: (stored) => [stored, { ...stored, id: `${stored.id}copy` }],
	newerFormat: rewrite((entry) => ({ ...entry, format: entry.format + 1 })),
	noEvents: rewrite((entry) => ({ ...entry, events: [] })),
	unknownEvent: rewrite((entry) => ({ ...entry, events: [...entry.events, { type: "plan.levitated" }] })),
	impossibleEvent: rewrite((entry) => {
		const forged = { type: "task.reported", task: 99, status: "done", summary: "Forged." };
		return { ...entry, events: [forged] };
	}),
	nullField: rewrite((entry, pick) => replaceField(entry, pick, null)),
	notAnEntry: rewrite((_, pick) => [null, 7, "text", [], {}][pick % 5]),
};

function replaceField(entry, pick, value) {
	// An effect's value may be any JSON, so no change to it is damage.
	const fieldsOf = (owner) =>
		Object.entries(owner)
			.filter(([key]) => key !== "value")
			.flatMap(([key, child]) => [{ owner, key }, ...(child && typeof child === "object" ? fieldsOf(child) : [])]);
	const fields = fieldsOf(entry);
	const { owner, key } = fields[pick % fields.length];
	owner[key] = value;
	return entry;
}

const faults = fc.record({ kind: fc.constantFrom(...Object.keys(FAULTS)), back: fc.nat(40), pick: fc.nat(200) });
const remedies = fc.constantFrom({ type: "resume", grants: [] }, { type: "cancel" });

function soundSession(moves) {
	const world = new World();
	Array.from(play(world, moves));
	fc.pre(world.session.branch.length > 0);
	return world.session;
}

const indexOf = (branch, back) => branch.length - 1 - (back % branch.length);
const statusAfter = (branch) => new Session().open(branch).status;
const startsPlan = ({ json }) => /"(plan|planning)\.started"/.test(json);

function damage(session, { kind, back, pick }) {
	const { branch } = session;
	const at = indexOf(branch, back);
	return session.copy().open(branch.toSpliced(at, 1, ...FAULTS[kind](branch[at], pick)));
}

function doneTasks({ state }) {
	const { plan } = state.execution.context;
	return plan.tasks.filter(({ status }) => status === "done").map(({ id, summary }) => `${plan.id} ${id} ${summary}`);
}

test("damage pauses at the last sound entry and names the first bad one, unless a later plan began", async () => {
	const seen = new Set();
	const property = fc.property(histories(100), faults, (moves, fault) => {
		const sound = soundSession(moves);
		const { branch } = sound;
		const at = indexOf(branch, fault.back);
		const damaged = damage(sound, fault);
		const { status, state } = damaged;
		const firstBad = damaged.branch[at];

		if (branch.slice(at + 1).some(startsPlan) || fault.kind === "duplicate") {
			seen.add("harmless");
			expect(status).toEqual(statusAfter(branch));
		} else if (!firstBad) {
			// A lost last entry cannot be told from a crash just before it.
			expect(status).toEqual(statusAfter(branch.slice(0, at)));
		} else {
			seen.add(fault.kind);
			const { tasks, outputs } = statusAfter(branch.slice(0, at));
			expect(status).toMatchObject({ state: "paused", pauseReason: "journal", answer: "", tasks, outputs });
			expect(status.error).toContain(`entry ${firstBad.id} `);
			expect([withheldTools(state), offeredTools(state)]).toEqual([[], []]);
		}
	});
	await fc.assert(property, { ...SETTINGS, numRuns: 2 * SETTINGS.numRuns });
	expect(seen).toEqual(new Set(["harmless", ...Object.keys(FAULTS).filter((kind) => kind !== "duplicate")]));
});

test("only the user's resume, cancel or new plan writes to a damaged journal", async () => {
	const property = fc.property(histories(80), faults, (moves, fault) => {
		const sound = soundSession(moves);
		const damaged = damage(sound, fault);
		fc.pre(damaged.fold.damage !== undefined);
		const inputs = [
			helpfulInput(sound),
			{ type: "hearUser", text: "Go on.", ...new World().toolFacts },
			{ type: "skip", task: sound.status.tasks.length, grants: [] },
			...["beginRun", "retry", "abandon"].map((type) => ({ type, grants: [] })),
		];
		for (const input of inputs.filter(({ type, run }) => type !== "resume" && !run)) {
			expect(damaged.dispatch(input)).toMatchObject({ entry: undefined, actions: [] });
		}
	});
	await fc.assert(property, SETTINGS);
});

test("after each of several faults nothing is done unreported, and resume or cancel mends the journal", async () => {
	const rounds = fc.array(fc.tuple(faults, remedies), { minLength: 1, maxLength: 3 });
	const property = fc.property(histories(80), rounds, (moves, rounds) => {
		let session = soundSession(moves);
		const replay = new Session();
		const reported = session.branch.flatMap((_, at) => doneTasks(replay.open(session.branch.slice(0, at + 1))));
		for (const [fault, remedy] of rounds) {
			// A line that holds no entry has no fields left to spoil.
			fc.pre(
				session.branch.length > 0 &&
					/^\{"format".*"events":\[/.test(session.branch[indexOf(session.branch, fault.back)].json),
			);
			session = damage(session, fault);
			expect(reported).toEqual(expect.arrayContaining(doneTasks(session)));
			if (!session.fold.damage) continue;

			const kept = doneTasks(session);
			const reopened = session.given(remedy).copy().open(session.branch);
			expect(reopened.fold.damage).toBeUndefined();
			expect(doneTasks(reopened)).toEqual(kept);
			if (remedy.type === "cancel") expect(isOpen(reopened.state)).toBe(false);
		}
		if (!isOpen(session.state)) return;
		expect(statusAfter(finish(session).branch)).toEqual(session.status);
	});
	await fc.assert(property, SETTINGS);
});

test("no value in any field makes the fold throw, and the plan can still be cancelled", async () => {
	const value = fc.oneof(fc.jsonValue(), fc.nat(5), fc.boolean(), fc.constantFrom(undefined, "", "plan.resumed"));
	const property = fc.property(histories(80), faults, value, (moves, { back, pick }, value) => {
		const session = soundSession(moves);
		const at = indexOf(session.branch, back);
		const { id, json } = session.branch[at];
		session.open(session.branch.with(at, store(id, replaceField(JSON.parse(json), pick, value))));
		session.dispatch({ type: "cancel" });
		expect(["idle", "done", "failed", "cancelled"]).toContain(statusAfter(session.branch).state);
	});
	await fc.assert(property, SETTINGS);
});

test("a lost line of chat pauses an open plan, loses none of it, and is not mentioned otherwise", async () => {
	const property = fc.property(histories(80), remedies, (moves, remedy) => {
		const session = soundSession(moves);
		const before = session.open(session.branch).status;
		const wasOpen = isOpen(session.state);
		session.fold = noteLostLine(session.fold, "chat");
		expect(session.status).toMatchObject(wasOpen ? { pauseReason: "journal", tasks: before.tasks } : before);
		if (wasOpen) expect(session.given(remedy).fold.damage).toBeUndefined();
	});
	await fc.assert(property, SETTINGS);
});
